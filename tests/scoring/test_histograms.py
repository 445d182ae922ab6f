import numpy as np
import pytest
from scipy.stats import norm
from sklearn.calibration import calibration_curve

from workbench.scoring.histograms import observed, overlap


def test_overlap_of_two_gaussians():
    in_class = np.arange(100_000) < 20_000
    distances = np.random.default_rng(0).normal(np.where(in_class, 1, -1))
    assert overlap(distances, in_class) == pytest.approx(200 * norm.cdf(-1), abs=1)


def test_reliability_against_scikit_learn():
    claimed, chance = np.random.default_rng(0).random((2, 500))
    true, mean = calibration_curve(chance < claimed, claimed, n_bins=8, strategy="uniform")
    found = observed(claimed, chance < claimed, np.linspace(0, 1, 9))
    np.testing.assert_allclose(found[:2], (mean, true))
