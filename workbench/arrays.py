"""Small tools for compiled loops, and for ragged data held in flat arrays."""

import numpy as np

from workbench.jit import jit

# Smaller exponentials are worth nothing, and their products would be slow denormal numbers.
_LEAST_EXPONENT = np.float32(-30)
_LOG_2 = np.float32(np.log(2))
_TAYLOR = tuple(np.float32(1 / factorial) for factorial in (720, 120, 24, 6, 2, 1, 1))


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


@jit
def fast_exp(x: np.float32) -> np.float32:
    """``exp(x)`` for x <= 0, as a power of two times a series. NumPy's would not vectorise."""
    exponent = min(max(_LEAST_EXPONENT, x), np.float32(0))
    twos = np.rint(exponent / _LOG_2)
    rest, series = exponent - twos * _LOG_2, np.float32(0)
    for coefficient in _TAYLOR:
        series = series * rest + coefficient
    return series * np.int32((np.int32(twos) + 127) << 23).view(np.float32)
