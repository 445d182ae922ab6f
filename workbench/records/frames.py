"""The feature vectors of a set of utterances."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True, eq=False)
class Frames:
    """Many utterances' frames end to end. Indexing gives one utterance's."""

    values: np.ndarray
    """(frames, dimensions) float32."""
    offsets: np.ndarray
    """Where each utterance begins, and where the last one ends."""
    speakers: np.ndarray
    """A number per utterance. Those with the same one are normalised and adapted together."""

    @classmethod
    def join(cls, utterances: Sequence[np.ndarray], speakers: np.ndarray) -> "Frames":
        offsets = np.cumsum([0, *map(len, utterances)])
        return cls(np.concatenate(utterances, dtype=np.float32), offsets, speakers)

    def __len__(self) -> int:
        return len(self.speakers)

    def __getitem__(self, utterance: int) -> np.ndarray:
        return self.values[self.offsets[utterance] : self.offsets[utterance + 1]]

    def __iter__(self) -> Iterator[np.ndarray]:
        return (self[utterance] for utterance in range(len(self)))

    def __add__(self, others: "Frames") -> "Frames":
        speakers = np.concatenate([self.speakers, others.speakers + self.speakers.max() + 1])
        return Frames.join([*self, *others], speakers)

    @property
    def dimensions(self) -> int:
        return self.values.shape[1]

    def with_values(self, values: np.ndarray) -> "Frames":
        return replace(self, values=values)

    def take(self, utterances: Sequence[int]) -> "Frames":
        return Frames.join([self[i] for i in utterances], self.speakers[list(utterances)])

    def rows_by_speaker(self) -> list[np.ndarray]:
        """For each speaker, the rows of ``values`` that are theirs."""
        owners = np.repeat(self.speakers, np.diff(self.offsets))
        order = np.argsort(owners, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(owners[order])) + 1)
