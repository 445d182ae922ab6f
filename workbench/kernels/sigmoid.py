"""Platt's sigmoid, which turns a machine's distances into probabilities."""

import numpy as np

from workbench.errors import InputError

_MOST_STEPS = 100
_RIDGE = 1e-9 * np.eye(2)  # keeps Newton's step defined when all distances are equal


def fit_sigmoid(distances: np.ndarray, in_class: np.ndarray) -> tuple[float, float]:
    """The most likely ``(A, B)`` for ``P(in class | d) = 1 / (1 + exp(A d + B))``.

    The targets are not 1 and 0 but Laplace's estimates for the two counts (Platt, 1999), so the
    answer is finite even if the classes are separable or one of them is empty.
    """
    distances, in_class = np.asarray(distances, np.float64), np.asarray(in_class, bool)
    if distances.ndim != 1 or distances.shape != in_class.shape or not np.isfinite(distances).all():
        raise InputError("a sigmoid needs one finite distance for each in-class flag")
    if not len(distances):
        return 0.0, 0.0
    inside, outside = in_class.sum(), (~in_class).sum()
    targets = np.where(in_class, (inside + 1) / (inside + 2), 1 / (outside + 2))
    centre, spread = distances.mean(), distances.std()
    if spread <= 1e-12 * abs(centre):
        spread = np.inf  # equal distances, but for rounding: the slope is zero
    design = np.stack([(distances - centre) / spread, np.ones_like(distances)])
    slope, offset = _newton(design, targets)
    return float(-slope / spread), float(slope * centre / spread - offset)


def _newton(design: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Logistic regression on the two rows of ``design``, halving any step that overshoots."""
    weights = np.array([0.0, np.log(targets.sum() / (1 - targets).sum())])
    loss, probabilities = log_loss(weights @ design, targets)
    for _ in range(_MOST_STEPS):
        gradient = design @ (targets - probabilities)
        hessian = design * (probabilities * (1 - probabilities)) @ design.T
        step = np.linalg.solve(hessian + _RIDGE, gradient)
        while step @ gradient > 1e-10:
            trial = log_loss((weights + step) @ design, targets)
            if trial[0] < loss:
                break
            step /= 2
        else:
            break
        weights += step
        loss, probabilities = trial
    return weights


def log_loss(logits: np.ndarray, targets: np.ndarray) -> tuple[float, np.ndarray]:
    """The summed cross-entropy of the logits, and the probabilities that they stand for."""
    softplus = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))
    return float((softplus - targets * logits).sum()), np.exp(logits - softplus)
