"""Segment features of your own in the place of the averaged parts.

workbench run --set segment_features=examples/own_features.py:trajectory
"""

import numpy as np


def trajectory(frames: np.ndarray, start: int, end: int) -> np.ndarray:
    """Each feature's level, slope and bend over ``frames[start:end]``, and the log duration.

    ``frames`` is the whole utterance, scaled. A segment may be as short as one frame, and every
    segment must give the same number of values.
    """
    length = end - start
    cosines = np.cos(np.pi * np.outer(range(3), np.arange(length) + 0.5) / length)
    return np.append(cosines @ frames[start:end] / length, np.log(length))
