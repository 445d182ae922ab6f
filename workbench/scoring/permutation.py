"""The paired permutation test, which flips the signs of the differences."""

import numpy as np

LEVEL = 0.05
FEWEST_UNITS = 6
"""The least p-value of n units is 2 / 2**n, which is above ``LEVEL`` for five."""


def sign_flip_p_value(differences: np.ndarray) -> float:
    """The exact share of sign patterns whose sum is as far from zero as that of these integers.

    >>> sign_flip_p_value(np.array([0, -4, 0, 0, -1, -3, -3, -6]))
    0.0625
    """
    sizes = np.abs(differences)
    smaller_side = int(sizes.sum() - abs(differences.sum())) // 2
    # The distribution of one side's total, as far as the total that was observed.
    chances = np.zeros(smaller_side + 1)
    chances[0] = 1
    for size in sizes[sizes > 0]:
        chances[size:] += chances[:-size]
        chances /= 2
    return min(1.0, 2 * float(chances.sum()))
