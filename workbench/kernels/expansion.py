"""Trained kernel machines as plain arrays: what is stored, and what scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from workbench.errors import InputError
from workbench.kernels.kernel import Kernel, blocks
from workbench.parallel import parallel_map


class Machine(NamedTuple):
    """One class's machine, whose vectors are still row numbers in the training table."""

    support: np.ndarray
    weights: np.ndarray
    bias: float


@dataclass(frozen=True, eq=False)
class KernelExpansion:
    """One machine per class, ``sum(weight * kernel(row, vector)) + bias``, over shared vectors."""

    vectors: np.ndarray  # (vectors, columns)
    weights: np.ndarray  # (vectors, classes), zero where a class does not use a vector
    biases: np.ndarray  # (classes,)
    gamma: float
    degree: int = 0  # of a polynomial kernel, or 0 for the RBF

    @classmethod
    def of(
        cls, machines: Sequence[Machine], rows: np.ndarray, gamma: float, degree: int = 0
    ) -> Self:
        """Join machines trained on one table, keeping a row once however many of them use it."""
        used, places = distinct_rows([machine.support for machine in machines], len(rows))
        weights = np.zeros((len(used), len(machines)), np.float32)
        for column, machine in enumerate(machines):
            weights[places[machine.support], column] = machine.weights
        return cls(
            rows[used], weights, np.array([machine.bias for machine in machines]), gamma, degree
        )

    @property
    def n_vectors(self) -> np.ndarray:
        """How many vectors each class uses."""
        return np.count_nonzero(self.weights, axis=0)

    def distances(self, rows: np.ndarray) -> np.ndarray:
        """Each machine's output, positive on its own class's side, of shape (rows, classes)."""
        rows = np.asarray(rows)
        if rows.shape[1:] != self.vectors.shape[1:]:
            raise InputError(
                f"the machines were trained on rows of {self.vectors.shape[1]} numbers, "
                f"but were given a table of shape {rows.shape}"
            )
        if not np.isfinite(rows).all():
            raise InputError("the rows to be classified hold a value that is not a finite number")
        kernel = Kernel(self.vectors, self.gamma, self.degree)
        parts = [rows[block] for block in blocks(len(rows))] or [rows]
        sums = parallel_map(lambda part: kernel.times(part, self.weights), parts)
        return np.concatenate(sums) + self.biases


def distinct_rows(selections: Sequence[np.ndarray], count: int) -> tuple[np.ndarray, np.ndarray]:
    """The union of selections from ``range(count)``, and each row's place in that union."""
    selected = np.zeros(count, bool)
    for selection in selections:
        selected[selection] = True
    return np.flatnonzero(selected), np.cumsum(selected) - 1
