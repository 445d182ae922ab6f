"""Sequential minimal optimisation of an SVM's dual, with kernel rows computed in batches.

The unknowns are signed weights with a fixed sum, each between two bounds. A row's residual is its
sign less the kernel sum at that row. At the optimum, no weight that can rise has a larger residual
than one that can fall, and the bias lies between the two groups.
"""

import warnings

import numpy as np

from workbench.jit import jit
from workbench.kernels.row_cache import RowCache

TOLERANCE = 1e-3  # libsvm's
_STEPS_BEFORE_SHRINKING = 1000
_MOST_SHRUNK = 2048
_MOST_STEPS = 10_000_000
_LEAST_CURVATURE = np.float32(1e-6)  # duplicate rows have none
_BARRED = np.float32(1e30)


def solve(
    cache: RowCache,
    bounds: np.ndarray,
    weights: np.ndarray,
    residuals: np.ndarray,
    tolerance: float = TOLERANCE,
) -> float:
    """Optimise ``weights`` and their float32 ``residuals`` in place, and return the bias.

    Each weight lies between 0 and its entry of ``bounds``. Only those whose kernel rows are in the
    cache may move, and the worst violators join it a batch at a time.
    """
    lower, upper, steps = np.minimum(bounds, 0), np.maximum(bounds, 0), 0
    while True:
        rising, falling = _extremes(weights, residuals, lower, upper)
        top, bottom = rising.max(), falling.min()
        gap, bias = float(top - bottom), float(top + bottom) / 2
        if gap <= tolerance:
            return bias
        if steps >= _MOST_STEPS:
            message = "an SVM did not converge; lower the penalty or scale the columns"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
            return bias
        cache.admit(rising - bias, bias - falling)
        goal = max(0.99 * tolerance, gap / 10)  # the next batch would undo finer work
        steps += _optimise(cache.values, cache.slots, weights, residuals, lower, upper, goal)


def _optimise(
    cache: np.ndarray,
    slots: np.ndarray,
    weights: np.ndarray,
    residuals: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    goal: float,
) -> int:
    """``_descend``, shrunk to the weights that can still move if it proves slow."""
    cached, steps = slots >= 0, 0
    while True:
        limit = max(steps, _STEPS_BEFORE_SHRINKING)
        taken = _descend(cache, slots, weights, residuals, lower, upper, goal, limit)
        steps += taken
        if taken < limit or steps >= _MOST_STEPS:
            return steps
        rising, falling = _extremes(weights, residuals, lower, upper)
        top, bottom = rising[cached].max(), falling[cached].min()
        live = np.flatnonzero(cached & ((rising >= bottom) | (falling <= top)))
        # Copying their kernel out pays once the steps so far have cost as much.
        if len(live) <= min(0.8 * len(weights), np.sqrt(3 * steps * len(weights)), _MOST_SHRUNK):
            break
    shrunk, shrunk_slots = _submatrix(cache, slots[live], live), np.arange(len(live))
    moved, bounds = weights[live], (lower[live], upper[live])
    steps += _descend(shrunk, shrunk_slots, moved, residuals[live], *bounds, goal, _MOST_STEPS)
    residuals -= _combination(cache, slots[live], moved - weights[live])
    weights[live] = moved
    return steps


def _extremes(
    weights: np.ndarray, residuals: np.ndarray, lower: np.ndarray, upper: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The residuals of the weights that can rise, and of those that can fall."""
    rising = np.where(weights < upper, residuals, -np.inf)
    falling = np.where(weights > lower, residuals, np.inf)
    return rising, falling


@jit
def _descend(
    cache: np.ndarray,
    slots: np.ndarray,
    weights: np.ndarray,
    residuals: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    goal: float,
    most_steps: int,
) -> int:
    """Move pairs of cached weights until none violates by more than ``goal``; count the steps.

    Pairs are chosen as in libsvm (Fan, Chen and Lin, 2005): the weight that most wants to rise,
    and the partner that gains most with it. Bounds are additive masks, so every loop vectorises.
    """
    count, zero, one = len(weights), np.float32(0), np.float32(1)
    cannot_rise, cannot_fall = np.empty(count, np.float32), np.empty(count, np.float32)
    scores = np.empty(count, np.float32)
    for k in range(count):
        cannot_rise[k] = _BARRED * (slots[k] < 0 or weights[k] >= upper[k])
        cannot_fall[k] = _BARRED * (slots[k] < 0 or weights[k] <= lower[k])
    for steps in range(1, most_steps):
        for k in range(count):
            scores[k] = residuals[k] - cannot_rise[k]
        rising = _argmax(scores)
        top, row = scores[rising], cache[slots[rising]]
        violations = 0
        for k in range(count):
            gap = max(top - residuals[k] - cannot_fall[k], zero)
            violations += int(gap > np.float32(goal))
            scores[k] = gap * gap / max(one - row[k], _LEAST_CURVATURE)
        if violations == 0:
            return steps
        falling = _argmax(scores)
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
        other = cache[slots[falling]]
        for k in range(count):
            residuals[k] -= np.float32(step) * (row[k] - other[k])
    return most_steps


@jit
def _argmax(scores: np.ndarray) -> int:
    """``scores.argmax()``, as a maximum of integers, which vectorises where floats do not."""
    bits = scores.view(np.int32)
    best = np.int64(-(1 << 63))
    for k in range(len(bits)):
        # Floats order as their bits do, once the negative ones are flipped. The place goes below.
        ordered = bits[k] ^ ((bits[k] >> 31) & 0x7FFFFFFF)
        best = max(best, (np.int64(ordered) << 32) + k)
    return int(best & 0xFFFFFFFF)


@jit
def _submatrix(matrix: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    part = np.empty((len(rows), len(columns)), np.float32)
    for row in range(len(rows)):
        whole = matrix[rows[row]]
        for column in range(len(columns)):
            part[row, column] = whole[np.uint64(columns[column])]
    return part


@jit
def _combination(matrix: np.ndarray, rows: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """``factors @ matrix[rows]`` in float64, without the copy."""
    total = np.zeros(matrix.shape[1])
    for row in np.flatnonzero(factors):
        whole, factor = matrix[rows[row]], factors[row]
        for column in range(len(total)):
            total[column] += factor * whole[column]
    return total
