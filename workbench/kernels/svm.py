"""One-against-all support vector machines, trained together.

A small table's machines share one Gram matrix. A large table has no room for one, but few of its
rows end as support vectors. So each machine is solved on its likeliest candidates, and then
checked on its other rows, whose violators become candidates in turn. The checks cost the most,
and the machines share many vectors, so they go through the rounds in step and are checked at once.
"""

from collections.abc import Iterable
from numbers import Real
from typing import Any, Self

import numpy as np

from workbench.errors import InputError
from workbench.kernels import smo
from workbench.kernels.expansion import KernelExpansion, Machine, distinct_rows
from workbench.kernels.kernel import as_table, cache_slots
from workbench.kernels.row_cache import RowCache, largest
from workbench.kernels.tasks import Subsets, Task, split_tasks
from workbench.parallel import parallel_map
from workbench.progress import report

_FEW_ROWS = 2000  # up to here, every row is a candidate from the start
_ROUGH = 0.3  # the tolerance for a first machine that only has to rank the rows
_MOST_SHARED = 4096  # rows, whose Gram matrix then takes 64 MB


def train_svms(
    rows: np.ndarray,
    labels: np.ndarray,
    classes: Iterable[Any],
    *,
    gamma: float,
    penalty: float,
    subsets: Subsets | None = None,
    degree: int = 0,
) -> KernelExpansion:
    """Train a support vector machine for each class against the rest.

    A class with no rows gets the constant -1, and one with no others the constant 1.

    Parameters
    ----------
    rows : ndarray, shape (rows, columns)
    labels : ndarray, shape (rows,)
        Each row's class.
    classes : iterable
        Those that get a machine, in the order of the result's columns.
    gamma : float
        In the kernel ``exp(-gamma |x - v|²)``.
    penalty : float
        The cost of a margin violation: libsvm's C.
    subsets : mapping of class to ndarray of int, optional
        The row numbers that a class's machine trains on. By default, all.
    degree : int
        Above 0, the kernel is ``(gamma x . v + 1) ** degree``, normalised to 1 where x is v.

    Returns
    -------
    KernelExpansion
        Its ``distances`` have shape (rows, classes), with the margins at -1 and 1.
    """
    if not (isinstance(penalty, Real) and 0 < float(penalty) < np.inf):
        raise InputError(f"penalty must be a finite number above 0, not {penalty!r}")
    rows = as_table(rows, gamma)
    tasks = split_tasks(rows, labels, classes, subsets)
    duals = [_Dual(task, float(penalty)) for task in tasks]
    if 0 < len(rows) <= _MOST_SHARED and len(duals) > 2 and not subsets:
        cache = RowCache(rows, gamma, degree)
        cache.fill()
        parallel_map(lambda dual: dual.solve_whole(cache), duals, local=True)
    else:
        _solve_in_rounds(duals, rows, gamma, degree)
    return KernelExpansion.of([dual.machine() for dual in duals], rows, gamma, degree)


def _solve_in_rounds(duals: list[_Dual], rows: np.ndarray, gamma: float, degree: int) -> None:
    unsolved = [column for column, dual in enumerate(duals) if not dual.is_solved()]
    while unsolved:
        report(0)
        unsolved.sort(key=lambda column: -np.count_nonzero(duals[column].weights))  # longest first
        improved = parallel_map(
            lambda dual: dual.improved(rows, gamma, degree), [duals[c] for c in unsolved]
        )
        for column, dual in zip(unsolved, improved, strict=True):
            duals[column] = dual  # from a cluster, it comes back as a copy
        if unchecked := [dual for dual in improved if len(dual.doubtful)]:
            _check(unchecked, rows, gamma, degree)
        unsolved = [column for column in unsolved if not duals[column].is_solved()]


class _Dual:
    """One machine's problem and its solution so far, in the terms of the ``smo`` module."""

    def __init__(self, task: Task, penalty: float) -> None:
        self.members = task.members
        self.signs = np.where(task.in_class, np.float32(1), np.float32(-1))
        self.bounds = np.where(task.in_class, penalty, -penalty)
        self.weights = np.zeros(len(self.signs))
        self.bias = 1.0 if task.in_class.any() else -1.0
        self.residuals = self.signs.copy()
        self.drift = np.zeros_like(self.signs)  # the most that each residual is out of date
        self.candidates = self.doubtful = np.empty(0, np.intp)
        self.rounds, self.is_rough = 0, False

    def machine(self) -> Machine:
        support = np.flatnonzero(self.weights)
        return Machine(self.members[support], self.weights[support], self.bias)

    def is_solved(self) -> bool:
        violators = self._violations() > smo.TOLERANCE
        violators[self.candidates] = False
        return not (self.is_rough or violators.any())

    def solve_whole(self, cache: RowCache) -> None:
        if not self.is_solved():
            self.bias = smo.solve(cache, self.bounds, self.weights, self.residuals)

    def improved(self, rows: np.ndarray, gamma: float, degree: int) -> Self:
        """Solve on new candidates, and note which other rows may now be inside the margin."""
        chosen = self.candidates = self._likeliest() if self.rounds else self._sample()
        self.is_rough = not self.rounds and len(chosen) < len(self.signs)
        weights, residuals = self.weights[chosen], self.residuals[chosen]
        tolerance = _ROUGH if self.is_rough else smo.TOLERANCE
        with cache_slots:
            vectors, bounds = rows[self.members[chosen]], self.bounds[chosen]
            self.bias = smo.solve(
                RowCache(vectors, gamma, degree), bounds, weights, residuals, tolerance
            )
        # Rows have unit length in the kernel's space, so no kernel sum has moved by more than the
        # machine's normal has there (Cauchy-Schwarz).
        squared = (weights - self.weights[chosen]) @ (self.residuals[chosen] - residuals)
        self.drift += np.sqrt(abs(squared))
        self.weights[chosen], self.residuals[chosen], self.drift[chosen] = weights, residuals, 0
        within_reach = self._violations() + self.drift > smo.TOLERANCE
        self.doubtful = np.flatnonzero(within_reach & (self.drift > 0))
        self.rounds += 1
        return self

    def refresh(self, distances: np.ndarray) -> None:
        """Take the machine's present distances at the doubtful rows."""
        self.residuals[self.doubtful] = self.signs[self.doubtful] - distances + self.bias
        self.drift[self.doubtful] = 0

    def _sample(self) -> np.ndarray:
        """Enough rows of either side for a rough machine that can rank the rest."""
        count = len(self.signs)
        if count <= _FEW_ROWS:
            return np.arange(count)
        order = np.random.default_rng(0).permutation(count)
        fewer, more = sorted((order[self.signs[order] == sign] for sign in (1, -1)), key=len)
        size = max(1000, count // 20)
        return np.concatenate([fewer[: size // 4], more[:size]])

    def _likeliest(self) -> np.ndarray:
        """The support vectors, the worst violators, and a reserve of rows near the margin."""
        violations, support = self._violations(), self.weights != 0
        violators, vectors = (violations[~support] > smo.TOLERANCE).sum(), support.sum()
        # Most violators only show that the machine is rough, and its worst will mend it. But where
        # the classes overlap, weights reach their bound and violators are there to stay.
        overlap = (self.weights == self.bounds).sum() / max(vectors, 1)
        additions = min(3 * violators, 6 * vectors + 2 * overlap * violators)
        # The reserve doubles, so even a stubborn problem ends, with every row a candidate.
        size = int(1.1 * vectors + additions) + 100 * 2**self.rounds
        current = np.flatnonzero(self.drift == 0)
        return current[largest(np.where(support, np.inf, violations)[current], size)]

    def _violations(self) -> np.ndarray:
        """How far inside the margin each row is. Outside the candidates all weights are zero."""
        return self.signs * (self.residuals - self.bias)


def _check(duals: list[_Dual], rows: np.ndarray, gamma: float, degree: int) -> None:
    """Compute the doubtful rows' distances, for all machines at once if that is less work."""
    machines = [dual.machine() for dual in duals]
    wanted = [dual.members[dual.doubtful] for dual in duals]
    vectors, _ = distinct_rows([machine.support for machine in machines], len(rows))
    asked, places = distinct_rows(wanted, len(rows))
    apart = sum(len(m.support) * len(d.doubtful) for m, d in zip(machines, duals, strict=True))

    def alone(number: int) -> np.ndarray:
        expansion = KernelExpansion.of([machines[number]], rows, gamma, degree)
        return expansion.distances(rows[wanted[number]])[:, 0]

    if len(vectors) * len(asked) <= apart:
        table = KernelExpansion.of(machines, rows, gamma, degree).distances(rows[asked])
        distances = [table[places[doubtful], column] for column, doubtful in enumerate(wanted)]
    else:
        distances = parallel_map(alone, range(len(duals)))
    for dual, column in zip(duals, distances, strict=True):
        dual.refresh(column)
