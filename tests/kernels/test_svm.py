import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.datasets import make_classification, make_moons
from sklearn.metrics.pairwise import polynomial_kernel
from sklearn.svm import SVC

from workbench.errors import InputError
from workbench.kernels import smo, svm
from workbench.kernels.kernel import scale_gamma
from workbench.kernels.svm import train_svms


def table(count, columns=12, classes=3, **shape):
    signal = {"n_informative": min(columns, 8), "n_redundant": 0}
    return make_classification(count, columns, n_classes=classes, random_state=0, **signal, **shape)


def assert_matches_libsvm(rows, labels, classes, gamma=None, penalty=10, subsets=None):
    gamma, probes = gamma or scale_gamma(rows), np.vstack([rows[:200], rows[:200] + 0.1])
    found = train_svms(rows, labels, classes, gamma=gamma, penalty=penalty, subsets=subsets)
    for label, distances in zip(classes, found.distances(probes).T, strict=True):
        members = (subsets or {}).get(label, slice(None))
        peer = SVC(gamma=gamma, C=penalty, tol=1e-5).fit(rows[members], labels[members] == label)
        np.testing.assert_allclose(distances, peer.decision_function(probes), atol=0.01)


@pytest.mark.parametrize(
    ("data", "classes", "settings"),
    [
        pytest.param(table(300), [0, 1, 2], {}, id="one Gram matrix"),
        pytest.param(table(300), [2], {}, id="one class"),
        pytest.param(table(4500, class_sep=2), [0, 1, 2], {}, id="rounds"),
        pytest.param(table(4000, weights=[0.003, 0.5]), [0], {}, id="rare class"),
        pytest.param(table(2500, flip_y=0.5), [1], {}, id="noise"),
        pytest.param(table(60, 2000), [0, 1, 2], {}, id="wide"),
        pytest.param(table(2200), [1], {"gamma": 3}, id="sharp kernel"),
        pytest.param(table(2500), [1], {"gamma": 1e-4, "penalty": 1}, id="flat kernel"),
        pytest.param(table(2500), [1], {"penalty": 0.001}, id="small penalty"),
        pytest.param(make_moons(2500, noise=0.2, random_state=0), [1], {}, id="two columns"),
    ],
)
def test_distances_are_libsvms(data, classes, settings):
    assert_matches_libsvm(*data, classes, **settings)


def test_each_class_trains_on_its_own_subset():
    rows, labels = table(5000, class_sep=2)
    assert_matches_libsvm(rows, labels, [0, 1, 2], subsets={0: np.arange(90), 1: np.arange(2400)})


def test_rows_in_no_class_are_negatives_for_all():
    rows, labels = table(400, classes=4)
    assert_matches_libsvm(rows, labels - 1, [0, 1, 2])


def test_duplicate_rows_may_disagree():
    rows, labels = table(150)
    assert_matches_libsvm(np.vstack([rows] * 3), np.r_[labels, labels, labels[::-1]], [0, 1, 2])


def test_rows_far_from_zero_lose_nothing():
    rows, labels = table(200)
    near, far = (train_svms(rows + at, labels, [1], gamma=0.05, penalty=10) for at in (0, 1e7))
    np.testing.assert_allclose(far.distances(rows + 1e7), near.distances(rows), atol=0.01)


def test_a_cache_that_holds_few_rows_gives_the_same_machine(monkeypatch):
    monkeypatch.setattr("workbench.kernels.row_cache.CACHE_ENTRIES", 500 * 40)
    assert_matches_libsvm(*table(500), [1])


@given(
    seed=st.integers(0, 1000),
    columns=st.integers(1, 6),
    gamma=st.sampled_from([0.01, 0.3, 10]),
    penalty=st.sampled_from([0.1, 10, 300]),
    noise=st.sampled_from([0, 0.002, 0.2]),
)
def test_every_row_meets_the_conditions_for_an_optimum(seed, columns, gamma, penalty, noise):
    random = np.random.default_rng(seed)
    rows = random.standard_t(4, size=(2200, columns))
    labels = (np.sin(rows.sum(axis=1)) > 0.5) ^ (random.random(len(rows)) < noise)
    found = train_svms(rows, labels, [True], gamma=gamma, penalty=penalty)
    vectors, weights = found.vectors.astype(float), found.weights[:, 0].astype(float)
    squares = cdist(rows, vectors, "sqeuclidean")
    margins = (np.exp(-gamma * squares) @ weights + found.biases) * np.where(labels, 1, -1)
    sizes = np.zeros(len(rows))
    sizes[squares.argmin(axis=0)] = weights * np.where(labels, 1, -1)[squares.argmin(axis=0)]
    slack = 0.002 + 2e-7 * np.abs(weights).sum()  # kernel values have single precision
    assert abs(weights.sum()) < slack
    assert 0 <= sizes.min() <= sizes.max() <= np.float32(penalty)
    assert margins[sizes < 0.9999 * penalty].min() > 1 - slack
    assert margins[sizes > 0].max() < 1 + slack


@pytest.mark.parametrize("classes", [[0, 7], [0, 7, 8]])
def test_a_class_with_rows_on_one_side_only_is_a_constant(classes):
    found = train_svms(np.eye(3), np.zeros(3), classes, gamma=1, penalty=1)
    assert found.distances(np.ones((1, 3))).tolist() == [[1, -1, -1][: len(classes)]]
    assert not found.n_vectors.any()


def test_running_out_of_steps_is_not_called_converged(monkeypatch):
    monkeypatch.setattr(smo, "_MOST_STEPS", 5)
    with pytest.warns(RuntimeWarning, match="did not converge"):
        train_svms(*table(200), [0], gamma=0.1, penalty=10)


def test_a_large_table_never_asks_for_its_whole_gram_matrix(monkeypatch):
    sizes, cache = [], svm.RowCache
    monkeypatch.setattr(svm, "RowCache", lambda *call: sizes.append(len(call[0])) or cache(*call))
    train_svms(*table(30_000, class_sep=4, flip_y=0), [0, 1, 2], gamma=0.01, penalty=10)
    assert 0 < max(sizes) < 5000


@pytest.mark.parametrize("penalty", [0, -1, np.inf, np.nan, "10"])
def test_a_bad_penalty_is_refused(penalty):
    with pytest.raises(InputError, match="penalty"):
        train_svms(np.eye(2), [0, 1], [0], gamma=1, penalty=penalty)


@pytest.mark.parametrize(("count", "degree"), [(300, 1), (300, 4), (2500, 3)])
def test_the_polynomial_kernel_gives_libsvms_distances(count, degree):
    rows, labels = table(count)
    gram = polynomial_kernel(rows, degree=degree, gamma=0.1, coef0=1)
    gram /= np.sqrt(np.outer(gram.diagonal(), gram.diagonal()))
    found = train_svms(rows, labels, [0, 1, 2], gamma=0.1, penalty=10, degree=degree)
    peer = SVC(kernel="precomputed", C=10, tol=1e-5).fit(gram, labels == 1)
    np.testing.assert_allclose(found.distances(rows)[:, 1], peer.decision_function(gram), atol=0.02)
