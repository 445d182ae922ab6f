"""Logistic regression by Newton's method, which fits both Platt's sigmoid and an RVM's weights."""

import numpy as np

_MOST_STEPS = 100


def fit_logistic(
    basis: np.ndarray,
    targets: np.ndarray,
    precisions: np.ndarray,
    start: np.ndarray,
    counts: np.ndarray | float = 1.0,
) -> np.ndarray:
    """The most probable weights for the logits ``weights @ basis``, given (functions, examples).

    Each weight has a Gaussian prior of the given precision, and each example stands for
    ``counts`` of its kind.
    """

    def evaluate(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = weights @ basis
        log_normalisers = softplus(logits)
        loss = (counts * (log_normalisers - targets * logits)).sum() + precisions @ weights**2 / 2
        return loss, np.exp(logits - log_normalisers)

    weights, (loss, probabilities) = start, evaluate(start)
    for _ in range(_MOST_STEPS):
        gradient = basis @ (counts * (targets - probabilities)) - precisions * weights
        scaled = basis * np.sqrt(counts * probabilities * (1 - probabilities))
        step = np.linalg.solve(scaled @ scaled.T + np.diag(precisions), gradient)
        if step @ gradient < 1e-4:  # so near the top that this step all but lands on it
            return weights + step
        while (trial := evaluate(weights + step))[0] > loss:
            step /= 2
        weights, (loss, probabilities) = weights + step, trial
    return weights


def softplus(logits: np.ndarray) -> np.ndarray:
    """``log(1 + exp(logits))`` without overflow, several times faster than ``np.logaddexp``."""
    return np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))


def logistic(logits: np.ndarray) -> np.ndarray:
    """The probabilities that logits stand for."""
    return np.exp(-softplus(-logits))
