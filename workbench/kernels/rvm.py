"""One-against-all relevance vector machines, trained over working sets.

Rows that a machine gets surely right say little about its weights. So a large task is trained in
rounds, each on the rows in doubt and a weighted sample of the rest, with some of those rows as its
candidate vectors.
"""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from workbench.kernels.evidence import Model, maximise_evidence
from workbench.kernels.expansion import KernelExpansion, Machine
from workbench.kernels.kernel import Kernel, as_table, cache_slots, scale_gamma
from workbench.kernels.logistic import logistic
from workbench.kernels.tasks import Subsets, Task, split_tasks
from workbench.parallel import parallel_map
from workbench.progress import in_turn

_FEW_ROWS = 1500  # up to here, one round sees every row and has every row as a candidate
_CANDIDATES = 1000
_MOST_ROWS = 20_000
_ROUNDS = 4
_REACH, _LEAST_CHANCE = 0.15, 0.02  # a kernel value that counts in full
_DOUBT = 0.01  # a row with this chance of being misclassified is always in the working set


def train_rvms(
    rows: np.ndarray,
    labels: np.ndarray,
    classes: Iterable[Any],
    *,
    gamma: float,
    subsets: Subsets | None = None,
    degree: int = 0,
) -> KernelExpansion:
    """Train a relevance vector machine for each class against the rest.

    A class with no rows, or no others, gets a constant: the log odds of its two counts, each raised
    by one.

    Parameters
    ----------
    rows : ndarray, shape (rows, columns)
    labels : ndarray, shape (rows,)
        Each row's class.
    classes : iterable
        Those that get a machine, in the order of the result's columns.
    gamma : float
        In the kernel ``exp(-gamma |x - v|²)``.
    subsets : mapping of class to ndarray of int, optional
        The row numbers that a class's machine trains on. By default, all.
    degree : int
        Above 0, the kernel is ``(gamma x . v + 1) ** degree``, normalised to 1 where x is v.

    Returns
    -------
    KernelExpansion
        Its ``distances`` are logits, of shape (rows, classes).
    """
    rows = as_table(rows, gamma)
    ceiling = variance_ceiling(rows, gamma)
    learners = [_Learner(task) for task in split_tasks(rows, labels, classes, subsets)]
    for _ in in_turn(range(max((learner.rounds_left for learner in learners), default=0))):
        learners = parallel_map(
            lambda learner: learner.improved(rows, gamma, degree, ceiling), learners
        )
    return KernelExpansion.of([learner.machine() for learner in learners], rows, gamma, degree)


def variance_ceiling(rows: np.ndarray, gamma: float) -> float:
    """The widest prior for a weight: one vector may move its own logit about 10 from the rest."""
    drop = -np.expm1(-2 * gamma / scale_gamma(rows))  # of the kernel, at a typical distance
    return float(10 / max(drop, 0.01)) ** 2


class _Learner:
    """One machine's task and its model so far, whose functions are numbered as the members are."""

    def __init__(self, task: Task) -> None:
        self.members, self.in_class = task
        inside, outside = task.in_class.sum(), (~task.in_class).sum()
        odds = (inside + 1) / (outside + 1)
        self.model = Model(np.empty(0, np.intp), np.empty(0), np.empty(0), np.log(odds))
        self.rounds_left = 1 if len(self.members) <= _FEW_ROWS else _ROUNDS
        if not (inside and outside):
            self.rounds_left = 0

    def machine(self) -> Machine:
        return Machine(self.members[self.model.active], self.model.weights, self.model.bias)

    def improved(self, rows: np.ndarray, gamma: float, degree: int, ceiling: float) -> Self:
        if not self.rounds_left:
            return self
        self.rounds_left -= 1
        if len(self.members) <= _FEW_ROWS:
            examples = candidates = np.arange(len(self.members))
            counts = np.ones(len(examples))
        else:
            examples, counts, candidates = self._working_set(rows, gamma, degree)
        start = self.model._replace(active=np.searchsorted(candidates, self.model.active))
        with cache_slots:
            kernel = Kernel(rows[self.members[examples]], gamma, degree)
            basis = kernel(rows[self.members[candidates]])
            if len(self.members) > _FEW_ROWS:
                kept, stands_for = self._within_reach(basis)
                basis, examples, counts = basis[:, kept], examples[kept], counts[kept] * stands_for
            targets = self.in_class[examples].astype(float)
            model = maximise_evidence(np.ascontiguousarray(basis), targets, counts, start, ceiling)
        self.model = model._replace(active=candidates[model.active])
        return self

    def _within_reach(self, basis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The examples to keep, and how many each stands for.

        Under a sharp kernel most rows are far from every candidate, and inform only the bias.
        """
        chances = np.square(np.abs(basis).max(axis=0) / _REACH).clip(_LEAST_CHANCE, 1)
        if np.median(chances) == 1:
            return np.arange(len(chances)), np.ones(len(chances))
        draws = np.random.default_rng([self.rounds_left, 1]).random(len(chances))
        kept = np.flatnonzero(draws < chances)
        if np.median(chances) == _LEAST_CHANCE and len(self.model.active):
            self.rounds_left = 0  # more rounds would only learn more rows by heart
        return kept, 1 / chances[kept]

    def _working_set(self, rows: np.ndarray, gamma: float, degree: int) -> tuple[np.ndarray, ...]:
        """The examples, how many rows each stands for, and the candidate vectors."""
        machine = KernelExpansion.of([self.machine()], rows, gamma, degree)
        logits = machine.distances(rows[self.members])[:, 0]
        errors = logistic(np.where(self.in_class, -logits, logits))
        draws = 1 - np.random.default_rng(self.rounds_left).random((2, len(errors)))
        if len(self.model.active):
            chances = np.clip(np.sqrt(errors / _DOUBT), 0.01, 1)
            chances *= min(1, _MOST_ROWS / chances.sum())
        else:  # a first look, at as many rows of one side as of the other
            chances = np.clip(errors * _FEW_ROWS / errors.sum(), _FEW_ROWS / 2 / len(errors), 1)
        examples = np.flatnonzero(draws[0] <= chances)
        # Vectors come from the rows in doubt, and from the class's own, which are often few.
        priority = np.sqrt(errors) + 0.3 * self.in_class
        candidates = np.argsort(-priority / draws[1], kind="stable")[:_CANDIDATES]
        return examples, 1 / chances[examples], np.union1d(candidates, self.model.active)
