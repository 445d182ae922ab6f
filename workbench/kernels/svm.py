"""One-against-all support vector machines, trained over working sets."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.kernels import smo
from workbench.kernels.expansion import KernelExpansion, Machine
from workbench.kernels.kernel import Kernel, as_table
from workbench.kernels.one_against_all import OneAgainstAll, Subsets, Task, split_tasks
from workbench.parallel import parallel_map

_TOLERANCE = 1e-3  # libsvm's
_FIRST = 600
_GROWTH = 1000
_LARGEST = 8000


class SVM(OneAgainstAll):
    """One support vector machine per class, with a radial basis function kernel."""

    def __init__(self, gamma: float | str = "scale", penalty: float = 10.0) -> None:
        self.gamma = gamma
        self.penalty = penalty

    def _train(
        self, rows: np.ndarray, labels: np.ndarray, gamma: float, subsets: Subsets | None
    ) -> KernelExpansion:
        return train_svms(
            rows, labels, self.classes_, gamma=gamma, penalty=self.penalty, subsets=subsets
        )


def train_svms(
    rows: np.ndarray,
    labels: np.ndarray,
    classes: Iterable[Any],
    *,
    gamma: float,
    penalty: float,
    subsets: Subsets | None = None,
) -> KernelExpansion:
    """One SVM for each of ``classes``, against all other rows or those of ``subsets[class]``."""
    if not 0 < penalty < np.inf:
        raise InputError(f"penalty must be a finite number above 0, not {penalty!r}")
    rows = as_table(rows, gamma)
    duals = [_Dual(task, penalty) for task in split_tasks(rows, labels, classes, subsets)]
    unsolved = [dual for dual in duals if 0 < dual.in_class.sum() < len(dual.members)]
    while unsolved:
        unsolved = parallel_map(lambda dual: dual.improve(rows, gamma), unsolved)
        unsolved = [dual for dual in unsolved if len(dual.members) > len(dual.working)]
        if unsolved:
            sums = KernelExpansion.of([d.machine() for d in unsolved], rows, gamma).distances(rows)
            for column, dual in enumerate(unsolved):
                dual.residuals = dual.signs - sums[dual.members, column] + dual.bias
        unsolved = [d for d in unsolved if np.delete(d.violations(), d.working).max() > _TOLERANCE]
    return KernelExpansion.of([dual.machine() for dual in duals], rows, gamma)


class _Dual:
    def __init__(self, task: Task, penalty: float) -> None:
        self.members, self.in_class = task
        self.signs = np.where(task.in_class, 1.0, -1.0)
        self.lower = np.minimum(self.signs * penalty, 0)
        self.upper = np.maximum(self.signs * penalty, 0)
        self.weights = np.zeros(len(self.signs))
        self.residuals = self.signs.copy()
        self.bias = 1.0 if task.in_class.any() else -1.0
        self.working = np.empty(0, np.intp)

    def machine(self) -> Machine:
        support = np.flatnonzero(self.weights)
        return Machine(self.members[support], self.weights[support], self.bias)

    def violations(self) -> np.ndarray:
        pull = self.residuals - self.bias
        return np.maximum(
            np.where(self.weights < self.upper, pull, -np.inf),
            np.where(self.weights > self.lower, -pull, -np.inf),
        )

    def improve(self, rows: np.ndarray, gamma: float) -> "_Dual":
        if len(self.signs) <= 2 * _GROWTH:
            working = np.arange(len(self.signs))
        elif not len(self.working):
            order = np.random.default_rng(0).permutation(len(self.signs))
            inside = self.in_class[order]
            working = np.r_[order[inside][: _FIRST // 3], order[~inside][: _FIRST * 2 // 3]]
        else:
            size = min(2 * np.count_nonzero(self.weights) + _GROWTH, _LARGEST)
            urgency = self.violations() + 1e3 * (self.weights != 0)
            working = np.argsort(-urgency, kind="stable")[:size]
        self.working = working
        vectors = rows[self.members[working]]
        weights, lower, upper = self.weights[working], self.lower[working], self.upper[working]
        residuals = self.residuals[working].astype(np.float32)
        smo.optimise(Kernel(vectors, gamma)(vectors), weights, residuals, lower, upper, _TOLERANCE)
        self.weights[working] = weights
        self.bias = float(residuals[weights < upper].max() + residuals[weights > lower].min()) / 2
        return self
