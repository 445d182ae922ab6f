import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.special import expit
from sklearn.datasets import make_moons
from sklearn.metrics import log_loss

from workbench.kernels import evidence, rvm
from workbench.kernels.evidence import Model, maximise_evidence
from workbench.kernels.rvm import train_rvms
from workbench.kernels.svm import train_svms

NOTHING = Model(np.empty(0, int), np.empty(0), np.empty(0), 0.0)


def problem(seed, count=70):
    rows, labels = make_moons(count, noise=0.3, random_state=seed)
    return np.exp(-2 * cdist(rows, rows, "sqeuclidean")).astype(np.float32), labels.astype(float)


def slow_evidence(basis, targets, model):
    """The log evidence at any variances, by Laplace's approximation around the model."""
    logits = model.weights @ basis[model.active] + model.bias
    noise = 1 / (expit(logits) * expit(-logits))
    linearised = logits + (targets - expit(logits)) * noise

    def at(variances):
        covariance = np.diag(noise) + evidence.BIAS_VARIANCE + (basis.T * variances) @ basis
        misfit = linearised @ np.linalg.solve(covariance, linearised)
        return -(np.linalg.slogdet(covariance)[1] + misfit) / 2

    return at


@pytest.mark.parametrize("ceiling", [30.0, 1e4])
@pytest.mark.parametrize("seed", range(3))
def test_no_change_to_one_variance_raises_the_evidence(seed, ceiling):
    basis, targets = problem(seed)
    model = maximise_evidence(basis, targets, np.ones(len(targets)), NOTHING, ceiling)
    size, variances = len(model.active), np.zeros(len(basis))
    variances[model.active] = model.variances
    at = slow_evidence(basis, targets, model)
    penalty = evidence.BASIS_PENALTY * size / (size + 2)
    best = at(variances) - penalty * size
    assert 2 <= size <= 12
    assert best > at(0 * variances)
    assert variances.max() <= ceiling * (1 + 1e-12)
    for function in range(len(basis)):
        for variance in (0, *np.geomspace(0.01, ceiling, 12)):
            changed = np.where(np.arange(len(basis)) == function, variance, variances)
            assert at(changed) - penalty * np.count_nonzero(changed) < best + 2 * evidence.TOLERANCE


@given(st.integers(0, 1000))
def test_the_weights_are_the_mode_of_their_posterior(seed):
    basis, targets = problem(seed)
    counts = np.random.default_rng(seed).integers(1, 4, len(targets)).astype(float)
    model = maximise_evidence(basis, targets, counts, NOTHING, 100.0)
    errors = counts * (targets - expit(model.weights @ basis[model.active] + model.bias))
    gradient = basis[model.active] @ errors - model.weights / model.variances
    assert np.abs(gradient).max() < 1e-3
    assert errors.sum() == pytest.approx(model.bias / evidence.BIAS_VARIANCE, abs=1e-3)


def test_a_count_is_as_good_as_repeating_the_example():
    basis, targets = problem(0)
    counts = np.arange(len(targets)) % 3 + 1
    counted = maximise_evidence(basis, targets, counts.astype(float), NOTHING, 100.0)
    repeats = basis.repeat(counts, axis=1), targets.repeat(counts)
    repeated = maximise_evidence(*repeats, np.ones(counts.sum()), NOTHING, 100.0)
    assert counted.active.tolist() == repeated.active.tolist()
    np.testing.assert_allclose(counted.weights, repeated.weights, rtol=1e-4)


@pytest.mark.parametrize(("count", "excess"), [(1200, 0.015), (20_000, 0.003)])
def test_posteriors_approach_the_true_ones(count, excess):
    random = np.random.default_rng(0)
    rows = random.normal(size=(count + 20_000, 3))
    truth = expit(1 - 3 * np.square(rows[:, :2] - 0.5).sum(axis=1) + rows[:, 2])
    labels = np.where(random.random(len(rows)) < truth, 0, -1)
    found = train_rvms(rows[:count], labels[:count], [0], gamma=0.2)
    posteriors, in_class = expit(found.distances(rows[count:])[:, 0]), labels[count:] == 0
    assert log_loss(in_class, posteriors) < log_loss(in_class, truth[count:]) + excess
    assert found.n_vectors[0] < 30


def test_it_is_as_accurate_as_the_svm_with_far_fewer_vectors():
    rows, labels = make_moons(4000, noise=0.3, random_state=0)
    table = rows[:1000], labels[:1000], [1]
    rvm, svm = train_rvms(*table, gamma=1), train_svms(*table, gamma=1, penalty=10)
    errors = [((m.distances(rows[1000:])[:, 0] > 0) != labels[1000:]).mean() for m in (rvm, svm)]
    assert errors[0] < errors[1] + 0.01
    assert rvm.n_vectors[0] < svm.n_vectors[0] / 10


@pytest.mark.parametrize("count", [40, 4000])
def test_rows_that_say_nothing_leave_only_the_bias(count):
    found = train_rvms(np.ones((count, 2)), np.arange(count) % 4, [0], gamma=1)
    assert found.n_vectors.tolist() == [0]
    assert expit(found.distances(np.zeros((1, 2)))) == pytest.approx(0.25, abs=0.02)


def test_a_class_with_rows_on_one_side_only_gets_the_smoothed_odds():
    found = train_rvms(np.eye(3), np.zeros(3), [0, 1, 2], gamma=1, subsets={2: []})
    np.testing.assert_allclose(expit(found.distances(np.ones((1, 3)))), [[0.8, 0.2, 0.5]])


def test_a_subset_is_as_good_as_a_table_of_its_own():
    rows, labels = make_moons(300, noise=0.3, random_state=0)
    whole = train_rvms(rows, labels, [1], gamma=20, subsets={1: np.arange(100, 200)})
    part = train_rvms(rows[100:200], labels[100:200], [1], gamma=20)
    np.testing.assert_allclose(whole.distances(rows), part.distances(rows), atol=0.01)


@given(
    seed=st.integers(0, 1000),
    count=st.integers(1, 60),
    copies=st.sampled_from([1, 2, 40]),
    gamma=st.sampled_from([1e-9, 1e-3, 1, 1e3, 1e6]),
)
def test_any_table_is_fitted_at_least_as_well_as_by_its_base_rate(seed, count, copies, gamma):
    random = np.random.default_rng(seed)
    rows = random.normal(size=(count, 2)).round(1).repeat(copies, axis=0)
    in_class = (rows[:, 0] > 0) ^ (random.random(len(rows)) < random.choice([0, 0.3]))
    posteriors = expit(train_rvms(rows, in_class, [True], gamma=gamma).distances(rows)[:, 0])
    base = np.full(len(in_class), (in_class.sum() + 1) / (len(in_class) + 2))
    losses = [log_loss(in_class, guess, labels=[False, True]) for guess in (posteriors, base)]
    assert losses[0] < losses[1] + 0.01


def test_under_a_sharp_kernel_few_rows_are_worked_on_and_the_bias_counts_them_all(monkeypatch):
    random = np.random.default_rng(0)
    rows, labels = random.normal(size=(6000, 30)), random.random(6000) < 0.03
    sizes, maximise = [], rvm.maximise_evidence
    monkeypatch.setattr(
        rvm, "maximise_evidence", lambda *call: sizes.append(len(call[1])) or maximise(*call)
    )
    thinned = train_rvms(rows, labels, [True], gamma=5)
    assert max(sizes) < 1600
    monkeypatch.setattr(rvm, "_LEAST_CHANCE", 0.99)
    whole = train_rvms(rows, labels, [True], gamma=5)
    assert max(sizes) > 3000 and thinned.biases == pytest.approx(whole.biases, abs=0.5)
