"""Index arithmetic for ragged data held in flat arrays."""

import numpy as np

from workbench.jit import jit


def ranges(starts: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ranges ``start, ..., start + count - 1`` end to end, and which range each item is from.

    >>> ranges(np.array([5, 0]), np.array([2, 3]))
    (array([5, 6, 0, 1, 2]), array([0, 0, 1, 1, 1]))
    """
    owners = np.arange(len(counts)).repeat(counts)
    return np.arange(len(owners)) + (starts - counts.cumsum() + counts)[owners], owners


def offsets_of(counts: np.ndarray) -> np.ndarray:
    """Where runs of these lengths begin when laid end to end, and where the last one ends."""
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


@jit
def doubled(array: np.ndarray) -> np.ndarray:
    """A copy with twice the room, for compiled loops that cannot know their output's size."""
    larger = np.empty(2 * len(array), array.dtype)
    for i in range(len(array)):
        larger[i] = array[i]
    return larger
