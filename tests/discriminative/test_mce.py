import numpy as np
import pytest

from workbench.discriminative import mce
from workbench.discriminative.training import ErrorCriterion
from workbench.records.frames import Frames
from workbench.records.lattice import NULL, Lattice
from workbench.records.ngram import NGram

LOSS = mce.Loss(scale=0.3, alpha=0.7, eta=2.0)


@pytest.fixture
def problem(tiny):
    random = np.random.default_rng(0)
    model = tiny.model(random)
    frames = Frames.join([random.normal(size=(10, 2)) for _ in range(4)], np.zeros(4))
    edges = ([0, 4, 10], [0, 3, 7, 10], [0, 10], [0, 4, 10])
    lists = [
        [tiny.string(random.integers(3, size=len(e) - 1), e, -random.random()) for e in edges[:n]]
        for n in (4, 1, 2, 3)
    ]
    return model, frames, lists, mce.grouped(model.tying, frames, lists, 0)


def by_hand(tiny, model, frames, lists):
    """Each contest's d, and whether the reference loses."""
    found = []
    for values, strings in zip(frames, lists, strict=True):
        reference, *rivals = [
            hypothesis.language
            + LOSS.scale
            * sum(tiny.log_likelihood(model, values[a:b], p) for p, a, b, _ in hypothesis.segments)
            for hypothesis in strings
        ]
        if rivals:
            d = -reference + np.log(np.mean(np.exp(LOSS.eta * np.array(rivals)))) / LOSS.eta
            found.append((d, max(rivals) > reference))
    return np.transpose(found)


def test_the_measure_follows_its_definition(tiny, problem):
    model, frames, lists, groups = problem
    d, wrong = LOSS.survey(model, groups)
    expected, losses = by_hand(tiny, model, frames, lists)
    np.testing.assert_allclose(sorted(d), sorted(expected), atol=1e-3)
    assert wrong == losses.sum()


@pytest.mark.parametrize("columns", [[0], [1, 2], [3, 4]], ids=["weights", "means", "variances"])
def test_the_gradient_equals_finite_differences(tiny, problem, columns):
    model, frames, lists, [strings] = problem
    direction = np.zeros((18, 5))
    direction[:, columns] = np.random.default_rng(1).normal(size=(18, len(columns)))

    def loss(step):
        d = by_hand(tiny, mce.moved(model, step * direction), frames, lists)[0]
        return (1 / (1 + np.exp(-LOSS.alpha * d))).sum()

    gradient = LOSS.gradient(model, strings) * LOSS.alpha * LOSS.scale / 4
    slope = (loss(1e-6) - loss(-1e-6)) / 2e-6
    assert (gradient * direction).sum() == pytest.approx(slope, rel=0.01)


@pytest.mark.parametrize("optimiser", ["gpd", "quickprop"])
def test_an_optimiser_lowers_the_loss_until_it_settles(problem, optimiser):
    model, _, _, groups = problem
    job = (model, groups, LOSS)
    models = mce.gpd(*job, 5.0, 0) if optimiser == "gpd" else mce.quickprop(*job, 0.2)
    criterion = ErrorCriterion(groups, LOSS, models)
    losses = [criterion.measure(model)["mce"]]
    for _ in range(5):
        losses.append(criterion.measure(model := criterion.propose()["mce"])["mce"])
    assert (np.diff(losses) < 0).all()
    criterion.measure(model)
    assert criterion.propose() == {}


def test_with_no_rivals_there_is_nothing_to_train(problem):
    model, frames, lists, _ = problem
    groups = mce.grouped(model.tying, frames, [entries[:1] for entries in lists], 0)
    criterion = ErrorCriterion(groups, LOSS, mce.quickprop(model, groups, LOSS, 1.0))
    assert criterion.measure(model) == {"mce": 0, "wrong": 0}
    assert criterion.propose() == {}


@pytest.mark.parametrize(
    ("before", "gradient", "last", "expected"),
    [
        (-2, 1, 3, -1),  # x²/2 from -2 to 1: straight to the minimum
        (-2, -1, 1, 1 + 0.1),  # still downhill: Newton's step and a gradient step
        (-2, -1.99, 1, 1.75 + 0.199),  # nearly flat: the growth limit
        (-1, -2, 1, 0.2),  # concave: a gradient step alone
        (0, 3, 0, -0.3),  # the first step
    ],
)
def test_quickprop_steps(before, gradient, last, expected):
    step = mce.quickprop_step(*np.array([gradient, before, last], float), 0.1)
    assert step == pytest.approx(expected)


def test_rivals_are_wrong_and_sound_wrong(tiny):
    words, one = ("1", "HOMOPHONE", "RIVAL"), np.ones(3, np.int32)
    phone, word = np.array([[1, 1, 2], [0, 1, 2]], np.int32)
    times, labels = np.array([0, 5]), (phone, NULL * one, NULL * one, word)
    lattice = Lattice(words, times, 0 * one, one, *labels, np.zeros(3), np.zeros(3))
    language = NGram({("1",): -1.0, ("</s>",): -2.0}, {})
    reference, *rivals = mce.competitors(tiny.string([1], [0, 5]), lattice, language)
    assert reference.language == -3
    assert [rival.words for rival in rivals] == [("RIVAL",)]
