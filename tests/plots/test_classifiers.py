import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn.calibration import calibration_curve

from workbench.plots.classifiers import equal_error_rate, overlap
from workbench.plots.posteriors import observed

values = st.lists(st.integers(-4, 4), min_size=1, max_size=12)


@given(values, values)
def test_equal_error_rate_against_trying_every_threshold(own, others):
    own, others = np.array(own, float), np.array(others, float)
    best = min(max((own < t).mean(), (others >= t).mean()) for t in np.arange(-4.5, 5))
    in_class = np.arange(len(own) + len(others)) < len(own)
    assert equal_error_rate(np.append(own, others), in_class) == pytest.approx(100 * best)


def test_overlap_of_two_gaussians():
    in_class = np.arange(100_000) < 20_000
    distances = np.random.default_rng(0).normal(np.where(in_class, 1, -1))
    assert overlap(distances, in_class) == pytest.approx(200 * norm.cdf(-1), abs=1)


def test_reliability_against_scikit_learn():
    claimed, chance = np.random.default_rng(0).random((2, 500))
    true, mean = calibration_curve(chance < claimed, claimed, n_bins=8)
    found = observed(claimed, chance < claimed, np.linspace(0, 1, 9))
    np.testing.assert_allclose(found[:2], (mean, true))
