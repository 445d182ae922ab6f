"""Every criterion against enumeration of the paths, and its statistics against differences."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp, softmax

from workbench.discriminative.criteria import arc_accuracies
from workbench.discriminative.lattices import Batch, collect, phone_lattices
from workbench.discriminative.network import Unigram
from workbench.records.frames import Frames
from workbench.records.lattice import NULL
from workbench.records.lexicon import SILENCE

SCALE, BOOST = 0.3, 0.2
CRITERIA = ("mmi", "mpe", "mpfe")


def utterance(tiny, random):
    reference = tiny.string([1, *random.integers(3, size=2)], [0, 4, 7, 12])
    return (
        random.normal(size=(12, 2)).astype(np.float32),
        tiny.lattice(random, reference),
        reference,
    )


def batch_of(model, utterances):
    values, lattices, references = zip(*utterances, strict=True)
    return Batch(model.tying, Frames.join(values, np.zeros(len(values))), lattices, references)


def by_hand(path, reference):
    """A path's phone accuracy, its right frames, and whether it is the reference."""
    truth = reference.segments[:, :3].tolist()
    accuracy = right = 0
    for phone, start, end in path:
        shared = [len(set(range(start, end)) & set(range(a, b))) for _, a, b in truth]
        pairs = list(zip(truth, shared, strict=True))
        accuracy += max(-1 + (2 if p == phone else 1) * n / (b - a) for (p, a, b), n in pairs)
        right += sum(n for (p, _, _), n in pairs if p == phone)
    said, heard = ([segment for segment in side if segment[0] != SILENCE] for side in (truth, path))
    agrees = len(said) == len(heard) and all(
        p == phone and start <= (a + b) // 2 < end
        for (p, a, b), (phone, start, end) in zip(said, heard, strict=True)
    )
    return accuracy, right, agrees


def enumerated(tiny, model, values, lattice, reference):
    """Each criterion's objective and arc weights, from the list of all paths."""
    arcs = np.column_stack([lattice.phone, lattice.starts, lattice.ends]).tolist()
    acoustic = [0 if p == NULL else tiny.log_likelihood(model, values[a:b], p) for p, a, b in arcs]
    paths = tiny.paths(lattice)
    uses = np.array([np.bincount(path, minlength=len(arcs)) for path in paths])
    scores = uses @ (SCALE * np.array(acoustic) + lattice.language)
    spoken = [[arcs[arc] for arc in path if arcs[arc][0] != NULL] for path in paths]
    accuracy, right, agrees = np.transpose([by_hand(path, reference) for path in spoken])
    boosted = scores + BOOST * (len(values) - right)
    correct = np.where(agrees, boosted, -np.inf)
    found = {
        "mmi": (
            logsumexp(correct) - logsumexp(boosted),
            (softmax(correct) - softmax(boosted)) @ uses,
        )
    }
    for name, worth in (("mpe", accuracy), ("mpfe", right)):
        mean = softmax(scores) @ worth
        found[name] = (mean, (softmax(scores) * (worth - mean)) @ uses)
    return found


@settings(max_examples=15)
@given(st.integers(0, 10_000))
def test_objectives_and_arc_weights_equal_enumeration(tiny, seed):
    random = np.random.default_rng(seed)
    model, utterances = tiny.model(random), [utterance(tiny, random) for _ in range(2)]
    objectives, weights, _ = batch_of(model, utterances).weigh(model, CRITERIA, SCALE, BOOST)
    expected = [enumerated(tiny, model, *utterance) for utterance in utterances]
    for name in CRITERIA:
        assert objectives[name] == pytest.approx(
            sum(result[name][0] for result in expected), abs=1e-3
        )
        each_arc = np.concatenate([result[name][1] for result in expected])
        np.testing.assert_allclose(weights[name], each_arc, atol=1e-3)


def test_statistics_are_the_objectives_slopes(tiny):
    random = np.random.default_rng(1)
    model, utterances = tiny.model(random), [utterance(tiny, random) for _ in range(2)]
    batches = [batch_of(model, [utterance]) for utterance in utterances]
    statistics, mixtures = collect(model, batches, CRITERIA, SCALE, BOOST), model.scorer
    direction = random.normal(size=mixtures.means.shape)

    def objectives(step):
        moved = replace(model, scorer=replace(mixtures, means=mixtures.means + step * direction))
        found = [enumerated(tiny, moved, *utterance) for utterance in utterances]
        return np.array([sum(result[name][0] for result in found) for name in CRITERIA])

    for name, slope in zip(CRITERIA, (objectives(1e-6) - objectives(-1e-6)) / 2e-6, strict=True):
        numerator, denominator = statistics.sums[name]
        net = numerator - denominator
        gradient = SCALE * (net[:, 1:3] - net[:, :1] * mixtures.means) / mixtures.variances
        assert (gradient * direction).sum() == pytest.approx(slope, rel=0.01)
        assert min(numerator[:, 0].min(), denominator[:, 0].min()) >= 0
    assert statistics.ml[:, 0].sum() == pytest.approx(24, abs=0.01)


@pytest.mark.parametrize("unlikely", [-1.0, -500.0])
def test_a_lattice_always_holds_its_reference(tiny, unlikely):
    random = np.random.default_rng(0)
    model, reference = tiny.model(random), tiny.string([1, 2, 1], [0, 4, 7, 12])
    unigram = Unigram({("1", (1,)): -1.0, ("2", (2,)): unlikely}, -2.0)
    frames = Frames.join([random.normal(size=(12, 2))], np.zeros(1))
    [lattice] = phone_lattices(model, unigram, frames, [reference])
    agrees, paths = arc_accuracies(lattice, reference.segments).agrees, tiny.paths(lattice)
    right = [path for path in paths if agrees[path].all()]
    assert 0 < len(right) < len(paths)
    for path in right:
        assert lattice.language[path].sum() == pytest.approx(unlikely - 4, abs=1e-3)
        assert (lattice.ends[path] - lattice.starts[path]).sum() == 12
