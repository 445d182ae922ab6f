"""Sequential minimal optimisation of an SVM's dual, over a kernel matrix held in memory.

The unknowns are signed weights, each between its ``lower`` and ``upper`` bound, with a fixed sum.
A row's residual is its sign less the kernel sum at that row. At the optimum, no weight that can
rise has a larger residual than one that can fall, and the bias lies between the two groups.
"""

import numpy as np

from workbench.jit import jit

_LEAST_CURVATURE = np.float32(1e-6)  # duplicate rows have none
_BARRED = np.float32(1e30)


@jit
def optimise(
    gram: np.ndarray,
    weights: np.ndarray,
    residuals: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    tolerance: float,
) -> None:
    """Update ``weights`` and ``residuals`` in place, choosing pairs as libsvm does.

    The choice is Fan, Chen and Lin's (2005): the weight that most wants to rise, and the partner
    that gains most with it. Bounds are kept as additive masks so that every loop vectorises.
    """
    count = len(weights)
    cannot_rise, cannot_fall = np.empty(count, np.float32), np.empty(count, np.float32)
    scores = np.empty(count, np.float32)
    for k in range(count):
        cannot_rise[k] = _BARRED * (weights[k] >= upper[k])
        cannot_fall[k] = _BARRED * (weights[k] <= lower[k])
    zero, one = np.float32(0), np.float32(1)
    for _ in range(10_000 * count):
        for k in range(count):
            scores[k] = residuals[k] - cannot_rise[k]
        rising = _largest(scores)
        top, row = residuals[rising] - cannot_rise[rising], gram[rising]
        violations = 0
        for k in range(count):
            gap = max(top - residuals[k] - cannot_fall[k], zero)
            violations += gap > np.float32(tolerance)
            scores[k] = gap * gap / max(one - row[k], _LEAST_CURVATURE)
        if violations == 0:
            return
        falling = _largest(scores)
        step = min(
            (top - residuals[falling]) / (2 * max(one - row[falling], _LEAST_CURVATURE)),
            upper[rising] - weights[rising],
            weights[falling] - lower[falling],
        )
        weights[rising] += step
        weights[falling] -= step
        for k in (rising, falling):
            cannot_rise[k] = _BARRED * (weights[k] >= upper[k])
            cannot_fall[k] = _BARRED * (weights[k] <= lower[k])
        other = gram[falling]
        for k in range(count):
            residuals[k] -= np.float32(step) * (row[k] - other[k])


@jit
def _largest(scores: np.ndarray) -> int:
    """``scores.argmax()``, as a maximum of integers, which vectorises where floats do not."""
    bits = scores.view(np.int32)
    best = -(1 << 63)
    for k in range(len(bits)):
        # Floats order as their bits do, once the negative ones are flipped. The place goes below.
        ordered = bits[k] ^ ((bits[k] >> 31) & 0x7FFFFFFF)
        best = max(best, (np.int64(ordered) << 32) + k)
    return best & 0xFFFFFFFF
