"""Platt's sigmoid, which turns a machine's distances into probabilities."""

import numpy as np

from workbench.errors import InputError
from workbench.kernels.logistic import fit_logistic

_RIDGE = np.full(2, 1e-9)  # keeps Newton's step defined when all distances are equal


def fit_sigmoid(distances: np.ndarray, in_class: np.ndarray) -> tuple[float, float]:
    """Platt scaling: fit ``P(in class | d) = 1 / (1 + exp(A d + B))`` to held-out distances.

    The targets are not 1 and 0 but Laplace's estimates for the two counts (Platt, 1999), so the
    answer is finite even if the classes are separable or one of them is empty.

    Parameters
    ----------
    distances : ndarray, shape (rows,)
        One classifier's outputs, larger for its class.
    in_class : ndarray of bool, shape (rows,)
        Whether each row is of that class.

    Returns
    -------
    A, B : float
        A is negative for a classifier that is better than chance.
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
    start = np.array([0.0, np.log(targets.sum() / (1 - targets).sum())])
    slope, offset = fit_logistic(design, targets, _RIDGE, start)
    return float(-slope / spread), float(slope * centre / spread - offset)
