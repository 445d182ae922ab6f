"""One-against-all support vector machines, trained together without a Gram matrix.

Few rows end as support vectors. So each machine is solved on its likeliest candidates, and then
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
from workbench.kernels.tasks import Subsets, Task, split_tasks
from workbench.parallel import parallel_map
from workbench.progress import report

_FEW_ROWS = 2000  # up to here, every row is a candidate from the start
_CHEAP_CHECK = 2_000_000  # kernel values
_ROUGH = 0.3  # the tolerance for a first machine that only has to rank the rows


def train_svms(
    rows: np.ndarray,
    labels: np.ndarray,
    classes: Iterable[Any],
    *,
    gamma: float,
    penalty: float,
    subsets: Subsets | None = None,
) -> KernelExpansion:
    """One SVM for each of ``classes``, trained on all rows or on the rows ``subsets[class]``.

    A class with no rows of its own gets the constant -1, and one with no others the constant 1.
    """
    if not (isinstance(penalty, Real) and 0 < float(penalty) < np.inf):
        raise InputError(f"penalty must be a finite number above 0, not {penalty!r}")
    rows = as_table(rows, gamma)
    duals = [_Dual(task, float(penalty)) for task in split_tasks(rows, labels, classes, subsets)]
    unsolved = [column for column, dual in enumerate(duals) if not dual.is_solved()]
    while unsolved:
        report("Training SVMs", 1 - 0.5 ** max(dual.rounds for dual in duals))
        improved = parallel_map(
            lambda dual: dual.improved(rows, gamma), [duals[c] for c in unsolved]
        )
        for column, dual in zip(unsolved, improved, strict=True):
            duals[column] = dual  # from a cluster, it comes back as a copy
        if doubting := [dual for dual in improved if len(dual.doubtful)]:
            report("Training SVMs", 1 - 0.75 * 0.5 ** (doubting[0].rounds - 1))
            _check(doubting, rows, gamma)
        unsolved = [column for column in unsolved if not duals[column].is_solved()]
    return KernelExpansion.of([dual.machine() for dual in duals], rows, gamma)


class _Dual:
    """One machine's problem and its solution so far, in the terms of the ``smo`` module."""

    def __init__(self, task: Task, penalty: float) -> None:
        self.members, self.penalty = task.members, penalty
        self.signs = np.where(task.in_class, np.float32(1), np.float32(-1))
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
        outside = np.delete(self._violations(), self.candidates)
        return not (self.is_rough or (outside > smo.TOLERANCE).any())

    def improved(self, rows: np.ndarray, gamma: float) -> Self:
        """Solve on new candidates, and note which other rows may now be inside the margin."""
        chosen = self.candidates = self._likeliest() if self.rounds else self._sample()
        self.is_rough = not self.rounds and len(chosen) < len(self.signs)
        weights, residuals = self.weights[chosen], self.residuals[chosen]
        bounds = self.signs[chosen].astype(np.float64) * self.penalty
        tolerance = _ROUGH if self.is_rough else smo.TOLERANCE
        with cache_slots:
            kept = rows[self.members[chosen]]
            bias = smo.solve(kept, gamma, bounds, weights, residuals, tolerance)
        self.drift += self._movement(weights, residuals, bias)
        self.residuals += bias - self.bias  # a row that is not checked keeps its old distance
        self.weights[chosen], self.residuals[chosen], self.drift[chosen] = weights, residuals, 0
        self.bias = bias
        self.doubtful = np.flatnonzero(
            (self.drift > 0) & (self._violations() + self.drift > smo.TOLERANCE)
        )
        self.rounds += 1
        return self

    def refresh(self, distances: np.ndarray) -> None:
        """Take the machine's present distances at the doubtful rows."""
        self.residuals[self.doubtful] = self.signs[self.doubtful] - distances + self.bias
        self.drift[self.doubtful] = 0

    def _movement(self, weights: np.ndarray, residuals: np.ndarray, bias: float) -> float:
        """The most that the candidates' new solution can have changed another row's distance."""
        old_weights, shift = self.weights[self.candidates], bias - self.bias
        changes = self.residuals[self.candidates] - residuals
        # Rows have unit length in the kernel's space, so no kernel sum has moved by more than the
        # machine's normal has there (Cauchy-Schwarz).
        bound = np.sqrt(abs((weights - old_weights) @ changes)) + abs(shift)
        idle, moved = (weights == 0) & (old_weights == 0), np.abs(changes + shift)
        if self.rounds == 0 or idle.sum() < 100 or len(self.signs) * (~idle).sum() < _CHEAP_CHECK:
            return bound
        # That bound is tens of times too wide. Where a check is costly, judge by the candidates
        # instead: the idle ones lie nearer to the margin than the other rows, and move more.
        return min(bound, max(1.5 * moved[idle].max(), 0.5 * moved.max()))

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
        overlap = (np.abs(self.weights) == self.penalty).sum() / max(vectors, 1)
        newcomers = min(3 * violators, 5.5 * vectors + 2 * overlap * violators)
        # The reserve doubles, so even a stubborn problem ends, with every row a candidate.
        size = int(1.1 * vectors + newcomers) + 100 * 2**self.rounds
        current = np.flatnonzero(self.drift == 0)
        urgency = np.where(support, np.inf, violations)[current]
        return current[smo.largest(urgency, size)]

    def _violations(self) -> np.ndarray:
        """How far inside the margin each row is. Outside the candidates all weights are zero."""
        return self.signs * (self.residuals - self.bias)


def _check(duals: list[_Dual], rows: np.ndarray, gamma: float) -> None:
    """Compute the doubtful rows' distances, for all machines at once if that is less work."""
    together = KernelExpansion.of([dual.machine() for dual in duals], rows, gamma)
    wanted = [dual.members[dual.doubtful] for dual in duals]
    asked, places = distinct_rows(wanted, len(rows))

    def alone(dual: _Dual) -> np.ndarray:
        expansion = KernelExpansion.of([dual.machine()], rows, gamma)
        return expansion.distances(rows[dual.members[dual.doubtful]])[:, 0]

    if len(together.vectors) * len(asked) <= together.n_vectors @ [len(own) for own in wanted]:
        table = together.distances(rows[asked])
        distances = [table[places[own], column] for column, own in enumerate(wanted)]
    else:
        distances = parallel_map(alone, duals)
    for dual, own in zip(duals, distances, strict=True):
        dual.refresh(own)
