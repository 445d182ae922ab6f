"""Misses against false alarms, for one class's distances."""

import numpy as np
lazy from sklearn.metrics import roc_curve


def error_tradeoff(distances: np.ndarray, in_class: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False alarms and misses in percent, as the threshold falls. Empty if a class is absent."""
    if in_class.all() or not in_class.any():
        return np.empty(0), np.empty(0)
    # Unlike det_curve, this keeps both ends in every version, and ties need them.
    alarms, hits, _ = roc_curve(in_class, distances)
    return 100 * alarms, 100 * (1 - hits)


def equal_error_rate(distances: np.ndarray, in_class: np.ndarray) -> float:
    """The rate at which misses equal false alarms. Tied distances are split at random.

    Parameters
    ----------
    distances : ndarray, shape (rows,)
        One classifier's outputs, larger for its class.
    in_class : ndarray of bool, shape (rows,)
        Whether each row is of that class.

    Returns
    -------
    float
        In percent. NaN if either side has no rows.

    Examples
    --------
    >>> equal_error_rate(np.zeros(4), np.array([True, False, False, False]))
    50.0
    """
    alarms, misses = error_tradeoff(distances, in_class)
    return float(np.interp(0, alarms - misses, alarms)) if len(alarms) else np.nan
