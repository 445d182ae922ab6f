"""Sparse Bayesian logistic regression by the fast sequential algorithm (Tipping and Faul, 2003).

Each basis function's weight has a Gaussian prior of its own variance, and a variance of zero leaves
the function out. Laplace's approximation makes the problem a weighted regression, whose evidence
has a closed-form maximum in any one variance. That depends on two numbers: the function's sparsity
(how much of it the model cannot already express) and its quality (how well it fits the errors).

Two things are added to the original. Variances have a ceiling, without which separable classes
drive the weights up and the posteriors to 0 and 1. And a function must outweigh a small penalty.
"""

from typing import NamedTuple

import numpy as np

from workbench.jit import jit
from workbench.kernels.logistic import fit_logistic, logistic

BIAS_VARIANCE = 1e4
BASIS_PENALTY = 0.3  # in log evidence, as is the next
TOLERANCE = 0.01
MOST_FUNCTIONS = 800
_MOST_APPROXIMATIONS = 100
_MOST_DELETIONS = 2
_UNDAMPED = 8
_SHORTLIST = 32


class Model(NamedTuple):
    """The functions in use, with their priors' variances and their most probable weights."""

    active: np.ndarray
    variances: np.ndarray
    weights: np.ndarray
    bias: float


def maximise_evidence(
    basis: np.ndarray, targets: np.ndarray, counts: np.ndarray, start: Model, ceiling: float
) -> Model:
    """Choose among the rows of the float32 ``basis``, of shape (functions, examples).

    Each example stands for ``counts`` of its kind. No variance exceeds ``ceiling``.
    """
    model, deletions = _refitted(start, basis, targets, counts), np.zeros(len(basis), int)
    for approximations in range(1, _MOST_APPROXIMATIONS):
        probabilities = logistic(model.weights @ basis[model.active] + model.bias)
        errors = counts * (targets - probabilities)
        roots = np.sqrt(counts * probabilities * (1 - probabilities))
        # New variances move the approximation, which may then ask for the old ones back. So a
        # function cannot come and go for ever, and later re-estimates go only part of the way.
        barred, pace = deletions >= _MOST_DELETIONS, min(1, _UNDAMPED / approximations)
        better = _stepped(model, basis, errors, roots, barred, ceiling, pace)
        if better is None:
            break
        deletions[np.setdiff1d(model.active, better.active)] += 1
        model = _refitted(better, basis, targets, counts)
    return model


def _refitted(model: Model, basis: np.ndarray, targets: np.ndarray, counts: np.ndarray) -> Model:
    precisions = 1 / np.append(BIAS_VARIANCE, model.variances)
    start = np.append(model.bias, model.weights)
    weights = fit_logistic(_with_bias(basis[model.active]), targets, precisions, start, counts)
    return model._replace(weights=weights[1:], bias=weights[0])


def _stepped(
    model: Model,
    basis: np.ndarray,
    errors: np.ndarray,
    roots: np.ndarray,
    barred: np.ndarray,
    ceiling: float,
    pace: float,
) -> Model | None:
    """The model after the steps that one approximation recommends, if it recommends any.

    ``roots`` are the square roots of the examples' weights in the regression.
    """
    size, old = len(model.active), np.append(BIAS_VARIANCE, model.variances)
    scaled = _with_bias(basis[model.active]) * roots
    whitened = np.linalg.inv(np.linalg.cholesky(scaled @ scaled.T + np.diag(1 / old))) @ scaled
    merits = _merits(basis, errors, roots, whitened)
    merits[barred], merits[model.active] = -1, -1
    shortlist = np.argsort(-merits, kind="stable")[: _SHORTLIST + size // 2]
    listed = np.concatenate([model.active, shortlist[merits[shortlist] >= 0]])

    design = _with_bias(basis[listed])
    qualities = design @ errors
    design *= roots
    explained = design @ whitened.T
    sparsities = design @ design.T - explained @ explained.T
    new = np.pad(old, (0, len(listed) - size))
    additions = min(1 + size // 4, MOST_FUNCTIONS - size)  # the approximation holds only nearby
    penalty = BASIS_PENALTY * size / (size + 2)  # even two rows can afford a first function
    if not _ascend(sparsities, qualities, new, additions, ceiling, penalty):
        return None
    weights = new * qualities
    kept, staying = np.flatnonzero(new[1:]), np.flatnonzero(new[: size + 1])
    new[staying] = pace * new[staying] + (1 - pace) * old[staying]
    return Model(listed[kept], new[1:][kept], weights[1:][kept], weights[0])


def _merits(
    basis: np.ndarray, errors: np.ndarray, roots: np.ndarray, whitened: np.ndarray
) -> np.ndarray:
    """Squared quality over sparsity for every function. Float32 is enough to rank them."""
    products = (basis @ _flushed(np.vstack([errors, whitened * roots])).T).astype(np.float64)
    norms = _weighted_norms(basis, _flushed(roots))
    sparsities = norms - np.square(products[:, 1:]).sum(axis=1)
    return np.square(products[:, 0]) / np.maximum(sparsities, 1e-6 * norms + 1e-12)


def _flushed(values: np.ndarray) -> np.ndarray:
    """In float32, without the tiny values whose products would be slow denormal numbers."""
    return np.where(np.abs(values) < 1e-12, 0, values).astype(np.float32)


def _with_bias(functions: np.ndarray) -> np.ndarray:
    return np.vstack([np.ones(functions.shape[1]), functions])


@jit
def _weighted_norms(basis: np.ndarray, roots: np.ndarray) -> np.ndarray:
    norms = np.empty(len(basis))
    for function in range(len(basis)):
        total = np.float32(0)
        for k in range(len(roots)):
            scaled = basis[function, k] * roots[k]
            total += scaled * scaled
        norms[function] = total
    return norms


@jit
def _ascend(
    sparsities: np.ndarray,
    qualities: np.ndarray,
    variances: np.ndarray,
    additions: int,
    ceiling: float,
    penalty: float,
) -> int:
    """Add, re-estimate or delete the function that gains most, in place; count the steps.

    ``sparsities`` has those of the functions on its diagonal and their cross terms beside it, so
    all three kinds of step are the same rank-one update. The first function is the bias.
    """
    count = len(variances)
    for steps in range(10 * count):
        best, best_gain, best_variance = 0, TOLERANCE, 0.0
        for k in range(1, count):
            sparsity, quality, old = sparsities[k, k], qualities[k], variances[k]
            if sparsity <= 1e-30 or (old == 0 and additions == 0):
                continue
            peak = min(max(old + (quality**2 - sparsity) / sparsity**2, 0.0), ceiling)
            for new in (0.0, peak):
                growth = max(1 + (new - old) * sparsity, 1e-12)
                gain = (quality**2 * (new - old) / growth - np.log(growth)) / 2
                gain -= penalty * (int(new > 0) - int(old > 0))
                if gain > best_gain:
                    best, best_gain, best_variance = k, gain, new
        if best == 0:
            return steps
        additions -= variances[best] == 0
        change, variances[best] = best_variance - variances[best], best_variance
        column, quality = sparsities[best].copy(), qualities[best]
        rate = change / max(1 + change * column[best], 1e-12)
        for k in range(count):
            qualities[k] -= rate * column[k] * quality
            for other in range(count):
                sparsities[k, other] -= rate * column[k] * column[other]
    return 10 * count
