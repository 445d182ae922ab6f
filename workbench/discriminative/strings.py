"""N-best lists with fixed phone times, which any model can score again."""

from collections.abc import Sequence

import numpy as np

from workbench.arrays import offsets_of
from workbench.discriminative.segments import Segments
from workbench.hmm.mixtures import Mixtures
from workbench.hmm.model import AcousticModel, Tying, contexts_of
from workbench.records.frames import Frames
from workbench.records.hypothesis import Hypothesis


class Strings:
    """Some utterances' lists, end to end."""

    def __init__(self, tying: Tying, frames: Frames, lists: Sequence[Sequence[Hypothesis]]) -> None:
        strings = [string for entries in lists for string in entries]
        self.frames = len(frames.values)
        self.sizes = np.array([len(entries) for entries in lists])
        self.firsts = offsets_of(self.sizes)[:-1]
        self.language = np.array([string.language for string in strings])
        self._owners = np.arange(len(strings)).repeat([len(string.segments) for string in strings])
        first_rows = frames.offsets[:-1].repeat(self.sizes)[self._owners]
        segments = np.concatenate([string.segments for string in strings])
        times = segments[:, 1:3] + first_rows[:, None]
        contexts = np.concatenate([contexts_of(string.phones) for string in strings])
        self._segments = Segments(frames.values, tying, contexts, times)

    def align(self, model: AcousticModel[Mixtures]) -> tuple[np.ndarray, np.ndarray]:
        """Each string's log likelihood, and the state boundaries that ``accumulate`` needs."""
        acoustic, bounds = self._segments.align(model)
        return np.bincount(self._owners, acoustic, len(self.language)), bounds

    def accumulate(self, mixtures: Mixtures, bounds: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Each Gaussian's sums of (1, x, x²), with a weight for each string."""
        rows, states, net = self._segments.spread(bounds, weights[None, self._owners])
        return mixtures.accumulate(self._segments.values, rows, states, net)[0][0]

    def softmax(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each string's share of its list, and each list's log total."""
        peaks = np.maximum.reduceat(scores, self.firsts)
        shares = np.exp(scores - peaks.repeat(self.sizes))
        totals = np.add.reduceat(shares, self.firsts)
        return shares / totals.repeat(self.sizes), peaks + np.log(totals)
