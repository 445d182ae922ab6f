"""Rows of a table's Gram matrix, computed when they are first wanted, in bounded memory."""

import numpy as np

from workbench.kernels.kernel import CACHE_ENTRIES, Kernel, blocks
from workbench.parallel import parallel_map

_BATCH = 96  # enough rows for a matrix product to run at full speed


class RowCache:
    """``values[slots[k]]`` is the kernel between row ``k`` and all rows, unless the slot is -1."""

    def __init__(self, rows: np.ndarray, gamma: float, degree: int = 0) -> None:
        self._rows, self._kernel = rows, Kernel(rows, gamma, degree)
        room = max(CACHE_ENTRIES // len(rows), 8)
        self._batch, self._next = min(_BATCH, room // 8), 0
        self.values = np.empty((min(len(rows), room), len(rows)), np.float32)
        self.slots = np.full(len(rows), -1)

    def fill(self) -> None:
        """Compute every row of a small table. The cache then never changes, and can be shared."""
        parallel_map(
            lambda block: self._kernel(self._rows[block], out=self.values[block]),
            blocks(len(self._rows)),
            local=True,
        )
        self.slots = np.arange(len(self._rows))

    def admit(self, *urgencies: np.ndarray) -> None:
        """Compute the absent rows that are most urgent by each measure. The oldest make room."""
        wanted = np.zeros(len(self.slots), bool)
        for urgency in urgencies:
            waiting = np.flatnonzero((self.slots < 0) & (urgency > 0))
            wanted[waiting[largest(urgency[waiting], self._batch)]] = True
        new = np.flatnonzero(wanted)
        if not len(new):
            return
        first = self._next if self._next + len(new) <= len(self.values) else 0
        self._next = first + len(new)
        self.slots[(first <= self.slots) & (self.slots < self._next)] = -1
        self.slots[new] = np.arange(first, self._next)
        self._kernel(self._rows[new], out=self.values[first : self._next])


def largest(values: np.ndarray, count: int) -> np.ndarray:
    """The places of the ``count`` largest values, in rising order of place."""
    if len(values) <= count:
        return np.arange(len(values))
    least = np.partition(values, -count)[-count]
    chosen = values > least
    chosen[np.flatnonzero(values == least)[: count - chosen.sum()]] = True
    return np.flatnonzero(chosen)
