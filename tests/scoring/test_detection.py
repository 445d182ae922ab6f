import numpy as np
import pytest
from scipy.stats import norm

from workbench.scoring.detection import equal_error_rate


@pytest.mark.parametrize(
    ("targets", "others", "expected"),
    [
        ([0, 0], [0] * 50, 50),
        ([2, 3], [0, 1], 0),
        ([0, 1], [2, 3], 100),
        ([0, 2, 3, 4], [-3, -2, -1, 1], 25),
        ([0, 1], [0, 0, 0], 100 / 3),  # accepting a third of the ties
        ([], [0, 1], np.nan),
        ([0, 1], [], np.nan),
    ],
)
def test_cases_worked_by_hand(targets, others, expected):
    in_class = np.arange(len(targets) + len(others)) < len(targets)
    found = equal_error_rate(np.append(targets, others), in_class)
    assert found == pytest.approx(expected, nan_ok=True)


def test_two_gaussians():
    in_class = np.arange(100_000) < 20_000
    distances = np.random.default_rng(0).normal(np.where(in_class, 1, -1))
    assert equal_error_rate(distances, in_class) == pytest.approx(100 * norm.cdf(-1), abs=0.5)
