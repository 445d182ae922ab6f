"""The training set's phone lattices, and the statistics that one pass over them collects."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields

import numpy as np

from workbench.arrays import offsets_of
from workbench.discriminative.criteria import arc_accuracies, expected_accuracy, mutual_information
from workbench.discriminative.network import Unigram, phone_network
from workbench.discriminative.segments import Occupancy, Segments
from workbench.hmm.mixtures import Mixtures
from workbench.hmm.model import AcousticModel, Tying, contexts_of
from workbench.parallel import parallel_map
from workbench.records.frames import Frames
from workbench.records.hypothesis import Hypothesis
from workbench.records.lattice import NULL, Lattice
from workbench.search.decoder import Beams, Weights, decode
from workbench.search.graph import Graph, sharing_models, with_contexts
from workbench.search.paths import best_path, prune

BEAMS = Beams(search=12.0, lattice=12.0)
_ARCS_PER_FRAME = 8
_BATCH = 100  # utterances


def searcher(model: AcousticModel, network: Graph) -> Callable[[np.ndarray], Lattice | None]:
    """A function that searches the network, given an utterance's log likelihoods."""
    graph = with_contexts(network, right=model.tying.uses_context)
    graph = sharing_models(graph, model.tying.of_arcs(graph))
    arc_states = model.tying.of_arcs(graph)
    return lambda scores: decode(graph, arc_states, scores, model.transitions, Weights(), BEAMS)


def phone_lattices(
    model: AcousticModel, unigram: Unigram, frames: Frames, references: Sequence[Hypothesis]
) -> list[Lattice]:
    """Decode the phone network. A lattice that has lost its reference's phones gets them back."""
    search = searcher(model, phone_network(unigram))

    def lattice_of(job: tuple[np.ndarray, Hypothesis]) -> Lattice:
        values, reference = job
        lattice = search(model.scorer.log_likelihoods(values))
        if lattice is None:
            return _path(reference, unigram)
        most_arcs = _ARCS_PER_FRAME * len(values)
        lattice = prune(lattice, Weights().of_arcs(lattice), most_arcs=most_arcs)[0]
        differs = ~arc_accuracies(lattice, reference.segments).agrees
        if len(best_path(lattice, np.where(differs, -np.inf, 0))):
            return lattice
        return _side_by_side(_path(reference, unigram), lattice)

    return parallel_map(lattice_of, zip(frames, references, strict=True))


@dataclass(frozen=True, eq=False)
class Statistics:
    """What a pass collects. Sums are each Gaussian's, of (1, x, x²)."""

    ml: np.ndarray
    sums: dict[str, np.ndarray]
    """By criterion: the numerator's sums and the denominator's."""
    objectives: dict[str, float]
    """MMI's and MPFE's for a frame, and MPE's for a reference phone."""


class Batch:
    """Some utterances' lattices end to end, so that one forward-backward serves them all."""

    def __init__(
        self,
        tying: Tying,
        frames: Frames,
        lattices: Sequence[Lattice],
        references: Sequence[Hypothesis],
    ) -> None:
        self.lattice = lattice = _end_to_end(lattices, frames.offsets)
        shifts = zip(references, frames.offsets, strict=False)
        reference = np.concatenate(
            [path.segments + np.array([0, at, at, 0]) for path, at in shifts]
        )
        self.accuracy = arc_accuracies(lattice, reference)
        self.sizes = {"mmi": len(frames.values), "mpe": len(reference), "mpfe": len(frames.values)}
        self.spoken = np.flatnonzero(lattice.phone != NULL)
        spoken = lattice.take(self.spoken)
        contexts = np.column_stack([spoken.left, spoken.phone, spoken.right])
        times = np.column_stack([spoken.starts, spoken.ends])
        self.segments = Segments(frames.values, tying, contexts, times)

    def weigh(
        self, model: AcousticModel[Mixtures], criteria: Sequence[str], scale: float, boost: float
    ) -> tuple[dict[str, float], dict[str, np.ndarray], np.ndarray]:
        """The objectives and arc weights of ML, MMI and ``criteria``, and the state boundaries."""
        lattice, accuracy = self.lattice, self.accuracy
        acoustic, bounds = self.segments.align(model)
        scores = lattice.language.copy()
        scores[self.spoken] += scale * acoustic
        objectives, weights = {}, {}
        boosted = scores + boost * accuracy.wrong_frames
        objectives["mmi"], weights["mmi"], ml = mutual_information(
            lattice, boosted, accuracy.agrees
        )
        for name, accuracies in (("mpe", accuracy.phone_accuracy), ("mpfe", accuracy.right_frames)):
            if name in criteria:
                objectives[name], weights[name] = expected_accuracy(lattice, scores, accuracies)
        return objectives, {"ml": ml, **weights}, bounds


def batches(
    tying: Tying, frames: Frames, lattices: Sequence[Lattice], references: Sequence[Hypothesis]
) -> list[Batch]:
    def batch(first: int) -> Batch:
        span = slice(first, first + _BATCH)
        return Batch(tying, frames.take(range(len(frames))[span]), lattices[span], references[span])

    return parallel_map(batch, range(0, len(frames), _BATCH))


def collect(
    model: AcousticModel[Mixtures],
    training: Sequence[Batch],
    criteria: Sequence[str],
    scale: float,
    boost: float,
) -> Statistics:
    """One pass for ML, MMI and the other ``criteria`` together."""

    def visit(batch: Batch) -> tuple[dict[str, float], Occupancy]:
        objectives, weights, bounds = batch.weigh(model, criteria, scale, boost)
        of_phones = np.array([kind[batch.spoken] for kind in weights.values()])
        return objectives, batch.segments.spread(bounds, of_phones)

    visits = parallel_map(visit, training)
    sums = np.zeros(())
    for batch, (_, (rows, states, weights)) in zip(training, visits, strict=True):
        # Weights of opposite sign have cancelled where they met in a frame and state.
        signed = np.concatenate([weights.clip(min=0), -weights[1:].clip(max=0)])
        sums = sums + model.scorer.accumulate(batch.segments.values, rows, states, signed)[0]
    names = list(visits[0][0])
    return Statistics(
        sums[0],
        {name: sums[1 + i :: len(names)] for i, name in enumerate(names)},
        {n: sum(v[n] for v, _ in visits) / sum(b.sizes[n] for b in training) for n in names},
    )


def _path(reference: Hypothesis, unigram: Unigram) -> Lattice:
    nodes = np.arange(len(reference.segments) + 1, dtype=np.int32)
    left, phone, right = contexts_of(reference.phones).T
    acoustic, language = np.zeros((2, len(phone)))
    acoustic[0], language[0] = reference.acoustic, unigram.score(reference)
    times, word = np.append(np.int32(0), reference.ends), np.full_like(phone, NULL)
    return Lattice((), times, nodes[:-1], nodes[1:], phone, left, right, word, acoustic, language)


def _side_by_side(one: Lattice, other: Lattice) -> Lattice:
    inner = len(one.times) - 2
    last = inner + len(other.times) - 1
    numbers = [np.r_[0 : inner + 1, last], np.r_[0, inner + 1 : last + 1]]
    return _joined([one, other], numbers, np.append(one.times[:-1], other.times[1:]))


def _end_to_end(lattices: Sequence[Lattice], first_rows: np.ndarray) -> Lattice:
    firsts = offsets_of(np.array([len(lattice.times) - 1 for lattice in lattices]))
    numbers = [
        at + np.arange(len(lattice.times)) for lattice, at in zip(lattices, firsts, strict=False)
    ]
    times = [lattice.times[:-1] + row for lattice, row in zip(lattices, first_rows, strict=False)]
    return _joined(lattices, numbers, np.concatenate([*times, first_rows[-1:]]))


def _joined(
    lattices: Sequence[Lattice], numbers: Sequence[np.ndarray], times: np.ndarray
) -> Lattice:
    """All the lattices' arcs, with each lattice's nodes given new numbers."""
    arcs = {
        field.name: np.concatenate([getattr(lattice, field.name) for lattice in lattices])
        for field in fields(Lattice)[2:]
    }
    for end in ("source", "target"):
        renamed = [
            new[getattr(lattice, end)] for lattice, new in zip(lattices, numbers, strict=True)
        ]
        arcs[end] = np.concatenate(renamed, dtype=np.int32)
    return Lattice((), times.astype(np.int32), **arcs)
