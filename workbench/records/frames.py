"""The feature vectors of a set of utterances."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from workbench.records.hypothesis import FRAME_SECONDS


class Activity(IntEnum):
    """What a frame holds."""

    PAUSE = 0
    """Far from any speech. It is silence to a search, and nothing is learnt from it."""
    MUTED = 1
    """A short stretch of digital silence, which may lie inside a word."""
    QUIET = 2
    """Near speech: background, or a weak sound."""
    SPEECH = 3


@dataclass(frozen=True, eq=False)
class Frames:
    """Many utterances' frames end to end. Indexing gives one utterance's."""

    values: np.ndarray
    """(frames, dimensions) float32."""
    offsets: np.ndarray
    """Where each utterance begins, and where the last one ends."""
    speakers: np.ndarray
    """A number per utterance. Those with the same one are normalised and adapted together."""
    activity: np.ndarray
    """(frames,) int8: each frame's ``Activity``."""
    period: float = FRAME_SECONDS
    """Seconds from one frame to the next."""

    @classmethod
    def join(
        cls,
        utterances: Sequence[np.ndarray],
        speakers: np.ndarray,
        activity: Sequence[np.ndarray] | None = None,
    ) -> Frames:
        """Without each utterance's ``activity``, every frame counts as speech."""
        offsets = np.cumsum([0, *map(len, utterances)])
        kinds = np.concatenate(activity or [np.full(offsets[-1], Activity.SPEECH, np.int8)])
        return cls(np.concatenate(utterances, dtype=np.float32), offsets, speakers, kinds)

    def __len__(self) -> int:
        return len(self.speakers)

    def __getitem__(self, utterance: int) -> np.ndarray:
        return self.values[self.offsets[utterance] : self.offsets[utterance + 1]]

    def __iter__(self) -> Iterator[np.ndarray]:
        return (self[utterance] for utterance in range(len(self)))

    def __add__(self, others: Frames) -> Frames:
        speakers = np.concatenate([self.speakers, others.speakers + self.speakers.max() + 1])
        return Frames.join([*self, *others], speakers, [self.activity, others.activity])

    @property
    def dimensions(self) -> int:
        return self.values.shape[1]

    def with_values(self, values: np.ndarray) -> Frames:
        return replace(self, values=values)

    def leading(self, dimensions: int) -> Frames:
        """The first so many numbers of each frame."""
        return self.with_values(np.ascontiguousarray(self.values[:, :dimensions]))

    def take(self, utterances: Sequence[int]) -> Frames:
        activity = [self.activity_of(i) for i in utterances]
        return Frames.join([self[i] for i in utterances], self.speakers[list(utterances)], activity)

    def activity_of(self, utterance: int) -> np.ndarray:
        return self.activity[self.offsets[utterance] : self.offsets[utterance + 1]]

    def with_activity(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each utterance's values and activity."""
        return [(self[i], self.activity_of(i)) for i in range(len(self))]

    def sample(self, most: int, least: Activity = Activity.MUTED) -> np.ndarray:
        """Up to ``most`` evenly spaced frames, of those that are at least this active."""
        rows = np.flatnonzero(self.activity >= min(least, self.activity.max(initial=0)))
        return self.values[rows[:: 1 + len(rows) // most]]

    def rows_by_speaker(self) -> list[np.ndarray]:
        """For each speaker, the rows of ``values`` that are theirs."""
        owners = np.repeat(self.speakers, np.diff(self.offsets))
        order = np.argsort(owners, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(owners[order])) + 1)
