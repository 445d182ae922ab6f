import numpy as np
import pytest

from workbench.notebook import agree, mark

CASES = {"Both count": ([1, 2], 3), "<b>": ([0, 5], 5)}


@pytest.mark.parametrize(
    ("ours", "verdict"),
    [
        ([1, 2], "agrees exactly"),
        ([1, 2.0001], "agrees, to within 0.0001"),
        ([1, 2.5], "differs, by up to 0.5"),
        ([1, np.nan], "differs"),
        ([1], "shape is (1,) here"),
    ],
)
def test_agree(ours, verdict, shown):
    agree(ours, [1, 2])
    assert verdict in shown[0].data


@pytest.mark.parametrize(
    ("function", "verdict"),
    [
        (np.sum, "Right in all 2 cases"),
        (lambda values: None, "returns nothing yet"),
        (np.max, "Both count: max([1, 2]) should be 3, and is 2."),
        (np.cumsum, "&lt;b&gt;: cumsum([0, 5]) should be 5, and is [0, 5]"),
        (lambda values: values[2], "raised IndexError"),
    ],
)
def test_mark(function, verdict, shown):
    mark(function, CASES)
    assert verdict in shown[0].data
