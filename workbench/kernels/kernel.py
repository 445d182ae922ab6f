"""The radial basis function (RBF) and polynomial kernels, as matrix products."""

import threading

import numpy as np

from workbench.arrays import fast_exp
from workbench.errors import InputError
from workbench.jit import jit

CACHE_ENTRIES = 60_000_000
"""The most kernel values that one machine keeps while it is trained: 240 MB."""
cache_slots = threading.BoundedSemaphore(8)
"""Held with each such cache, which keeps their sum within 2 GB on any number of cores."""

# Beyond this value of gamma |x|², float32 would leave a kernel value only four good digits.
_FLOAT32_REACH = 500.0
_SMALL = 2048  # with so few numbers in the vectors, float64 costs nothing
_BLOCK = 512  # a square block of this side stays in the processor's cache


class Kernel:
    """The kernel against a fixed set of vectors.

    With ``degree`` 0 it is the RBF, ``exp(-gamma |x - v|²)``. The exponent is one product,
    ``[x, -gamma |x|², 1] . [2 gamma v, 1, -gamma |v|²]``. Its terms cancel, so they are measured
    from the vectors' mean to keep them small.

    Otherwise it is ``(gamma x . v + 1) ** degree``, normalised so that a row's kernel with itself
    is 1, as the RBF's is. The solver counts on that, and no degree can overflow.
    """

    def __init__(self, vectors: np.ndarray, gamma: float, degree: int = 0) -> None:
        self._gamma, self._degree = gamma, degree
        if degree:
            self._factors = self._row_factors(vectors)
            return
        self._centre = vectors.sum(axis=0) / max(len(vectors), 1)
        centred = vectors - self._centre
        self._precision = _precision(centred, gamma) if centred.size > _SMALL else np.float64
        self._factors = self._with_norms(centred, norm_column=-1)
        self._factors[:, :-2] *= 2 * gamma

    def __call__(self, rows: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """Kernel values in float32, of shape (rows, vectors). ``out`` must be contiguous."""
        if out is None:
            out = np.empty((len(rows), len(self._factors)), np.float32)
        np.matmul(self._row_factors(rows), self._factors.T, out=out)
        _from_products(out.reshape(-1), self._degree)
        return out

    def times(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """``self(rows) @ weights`` in float64, holding only one block of the kernel at a time."""
        weights = np.ascontiguousarray(weights, np.float32)
        totals = np.empty((len(rows), weights.shape[1]))
        for block in blocks(len(rows)):
            factors = self._row_factors(rows[block])
            products = np.empty((min(_BLOCK, len(weights)), len(factors)), np.float32)
            sums = np.zeros((weights.shape[1], len(factors)))
            for part in blocks(len(weights)):
                np.matmul(self._factors[part], factors.T, out=products[: len(weights[part])])
                _accumulate(products, weights[part], sums, self._degree)
            totals[block] = sums.T
        return totals

    def _row_factors(self, rows: np.ndarray) -> np.ndarray:
        if self._degree:
            factors = np.column_stack([np.sqrt(self._gamma) * rows, np.ones(len(rows))])
            return (factors / np.sqrt(_squared_norms(factors))[:, None]).astype(np.float32)
        return self._with_norms(rows - self._centre, norm_column=-2)

    def _with_norms(self, centred: np.ndarray, norm_column: int) -> np.ndarray:
        factors = np.empty((len(centred), centred.shape[1] + 2), self._precision)
        factors[:, :-2], factors[:, -2:] = centred, 1
        factors[:, norm_column] = -self._gamma * _squared_norms(factors[:, :-2])
        return factors


def blocks(count: int) -> list[slice]:
    """Slices that cover ``range(count)``, the same whatever the number of cores."""
    return [slice(first, first + _BLOCK) for first in range(0, count, _BLOCK)]


def as_table(rows: np.ndarray, gamma: float) -> np.ndarray:
    """The rows in float32, unless they lie so far from zero that rounding would blur them."""
    rows = np.asarray(rows)
    if not 0 < gamma < np.inf:
        raise InputError(f"gamma must be a finite number above 0, not {gamma!r}")
    if rows.ndim != 2 or not np.isfinite(rows).all():
        raise InputError("the rows must be a two-dimensional table of finite numbers")
    if rows.dtype == np.float32:
        return rows
    rows = rows.astype(np.float64, copy=False)
    return rows.astype(_precision(rows, gamma), copy=False)


def scale_gamma(rows: np.ndarray) -> float:
    """One over the total variance, which puts a typical pair of rows at ``exp(-2)``."""
    variance = float(np.var(rows, axis=0, dtype=np.float64).sum()) if len(rows) else 0.0
    return 1 / variance if variance > 0 else 1.0


def _precision(rows: np.ndarray, gamma: float) -> type:
    reach = gamma * float(_squared_norms(rows).max(initial=0))
    return np.float32 if reach < _FLOAT32_REACH else np.float64


def _squared_norms(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows)


@jit
def _from_products(values: np.ndarray, degree: int) -> None:
    if degree:
        bases = values.copy()
        for _ in range(degree - 1):
            for k in range(len(values)):
                values[k] *= bases[k]
    else:
        for k in range(len(values)):
            values[k] = fast_exp(values[k])


@jit
def _accumulate(products: np.ndarray, weights: np.ndarray, sums: np.ndarray, degree: int) -> None:
    """``sums += weights.T @ kernel``. Few classes use any one vector, so zeros are many."""
    for vector in range(len(weights)):
        values = products[vector]
        _from_products(values, degree)
        for column in range(len(sums)):
            weight = weights[vector, column]
            if weight != 0:
                for k in range(len(values)):
                    sums[column, k] += weight * values[k]
