import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression

from workbench.errors import InputError
from workbench.kernels.logistic import fit_logistic
from workbench.kernels.sigmoid import fit_sigmoid


class GivenDistances(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def decision_function(self, X):
        return X[:, 0]

    def predict(self, X):
        return X[:, 0] > 0


def posteriors(distances, in_class):
    slope, offset = fit_sigmoid(distances, in_class)
    return expit(-slope * np.asarray(distances) - offset)


@pytest.mark.parametrize(("inside", "gap"), [(500, 1), (20, 2), (300, 30), (300, -1)])
def test_the_sigmoid_is_scikit_learns(inside, gap):
    in_class = np.arange(1000) < inside
    distances = np.random.default_rng(0).normal(size=1000) + gap * in_class
    column = distances[:, None]
    given = FrozenEstimator(GivenDistances().fit(column, in_class))
    expected = CalibratedClassifierCV(given).fit(column, in_class).predict_proba(column)[:, 1]
    np.testing.assert_allclose(posteriors(distances, in_class), expected, atol=1e-4)


@given(st.lists(st.tuples(st.floats(-1e4, 1e4, width=32), st.booleans()), min_size=1))
def test_the_mean_posterior_is_that_of_the_smoothed_targets(pairs):
    distances, in_class = map(np.array, zip(*pairs, strict=True))
    inside, outside = in_class.sum(), (~in_class).sum()
    targets = inside * (inside + 1) / (inside + 2) + outside / (outside + 2)
    assert posteriors(distances, in_class).sum() == pytest.approx(targets, abs=1e-3)


def test_equal_distances_give_no_slope():
    assert fit_sigmoid([-1.0] * 8, [False] * 8) == pytest.approx((0, np.log(9)))
    assert fit_sigmoid([], []) == (0, 0)


@pytest.mark.parametrize("distances", [[1.0], [1.0, np.nan], [[1.0, 2.0]]])
def test_unusable_distances_are_refused(distances):
    with pytest.raises(InputError, match="finite distance"):
        fit_sigmoid(distances, [True, False])


@pytest.mark.parametrize("start", [0.0, 40.0])
def test_logistic_regression_is_scikit_learns_from_any_start(start):
    random = np.random.default_rng(0)
    rows, counts = random.normal(size=(200, 4)), random.uniform(1, 5, 200)
    labels = rows @ [1, -2, 0, 3] > random.logistic(size=200)
    peer = LogisticRegression(alpha=2, fit_intercept=False, tol=1e-10).fit(rows, labels, counts)
    found = fit_logistic(rows.T, labels, np.full(4, 2.0), np.full(4, start), counts)
    np.testing.assert_allclose(found, peer.coef_[0], atol=1e-4)
