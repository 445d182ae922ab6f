"""Describing a stretch of frames, however long, by a vector of fixed length."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.records.frames import Frames

SegmentFunction = Callable[[np.ndarray, int, int], np.ndarray]
"""Takes an utterance's scaled frames, a segment's first frame and the frame past its last."""


@dataclass(frozen=True, eq=False)
class MinMaxScaler:
    """Maps each dimension's training range onto [-1, 1]."""

    middle: np.ndarray
    half_range: np.ndarray

    @classmethod
    def fit(cls, frames: Frames) -> MinMaxScaler:
        low, high = frames.values.min(axis=0), frames.values.max(axis=0)
        return cls((low + high) / 2, np.where(high > low, (high - low) / 2, np.float32(1)))

    def __call__(self, frames: Frames) -> Frames:
        return frames.with_values((frames.values - self.middle) / self.half_range)


@dataclass(frozen=True)
class PartMeans:
    """A segment as the means of its parts, then of its surroundings, then its log duration."""

    ratio: tuple[float, ...]
    context: int
    """Frames averaged on each side, or 0 for none."""
    duration: bool

    def edges(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """(segments, parts + 1): where the parts meet, in fractions of frames, context included."""
        shares = np.cumsum([0, *self.ratio]) / sum(self.ratio)
        inner = starts[:, None] + (ends - starts)[:, None] * shares
        if not self.context:
            return inner
        return np.column_stack([starts - self.context, inner, ends + self.context])

    def __call__(self, values: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """(segments, features) float32, for segments of one utterance."""
        edges = self.edges(starts, ends)
        # The running sum is linear within a frame, so it can be read at any fraction of one.
        running = np.zeros((len(values) + 2, values.shape[1]))
        np.cumsum(values, axis=0, out=running[1:-1])
        running[-1] = running[-2]
        inside = edges.clip(0, len(values))
        whole = inside.astype(int)
        below = running[whole]
        integrals = below + (inside - whole)[..., None] * (running[whole + 1] - below)
        means = np.diff(integrals, axis=1) / np.diff(edges)[..., None]
        columns = [means.reshape(len(edges), means.shape[1] * means.shape[2])]
        if self.duration:
            columns.append(np.log(ends - starts)[:, None])
        return np.concatenate(columns, axis=1, dtype=np.float32)


@dataclass(frozen=True)
class OwnFeatures:
    """A user's function of one segment, in the place of ``PartMeans``."""

    function: SegmentFunction

    def __call__(self, values: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        spans = zip(starts.tolist(), ends.tolist(), strict=True)
        return np.array([np.ravel(self.function(values, *span)) for span in spans], np.float32)


@dataclass(frozen=True, eq=False)
class Segments:
    """A table of labelled segments.

    Attributes
    ----------
    rows : ndarray, shape (segments, features)
        float32.
    phones, utterances : ndarray, shape (segments,)
        Each segment's phone number, and its utterance's place in the set.
    starts, ends : ndarray, shape (segments,)
        The first frame and the frame past the last, from the utterance's start.
    """

    rows: np.ndarray
    phones: np.ndarray
    utterances: np.ndarray
    starts: np.ndarray
    ends: np.ndarray

    def __len__(self) -> int:
        return len(self.phones)


def tabulate(
    features: PartMeans | OwnFeatures, frames: Frames, spans: Sequence[np.ndarray]
) -> Segments:
    """Describe each utterance's spans, which are rows of phone, start and end."""
    rows = [features(frames[i], cut[:, 1], cut[:, 2]) for i, cut in enumerate(spans) if len(cut)]
    phones, starts, ends = np.concatenate(spans).T
    utterances = np.arange(len(spans)).repeat([len(cut) for cut in spans])
    return Segments(np.concatenate(rows), phones, utterances, starts, ends)
