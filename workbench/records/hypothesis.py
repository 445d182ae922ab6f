"""Word strings with their phone times: alignments and the entries of N-best lists."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.records.corpus import Words

FRAME_SECONDS = 0.01


class Interval(NamedTuple):
    """A labelled stretch of time, in seconds."""

    label: str
    start: float
    end: float


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """A word string laid over an utterance's frames. A forced alignment is one too."""

    words: Words
    segments: np.ndarray
    """(phones, 4) int32: phone, first frame, frame past the last, and the position in ``words``
    of the word that the phone belongs to, or -1 for silence between words."""
    acoustic: float = 0.0
    """Log likelihood, unscaled."""
    language: float = 0.0
    """Log probability."""

    @property
    def phones(self) -> np.ndarray:
        return self.segments[:, 0]

    @property
    def starts(self) -> np.ndarray:
        return self.segments[:, 1]

    @property
    def ends(self) -> np.ndarray:
        return self.segments[:, 2]

    @property
    def word_positions(self) -> np.ndarray:
        return self.segments[:, 3]

    def phone_intervals(self, phone_names: tuple[str, ...]) -> list[Interval]:
        return [
            _interval(phone_names[phone], start, end)
            for phone, start, end, _ in self.segments.tolist()
        ]

    def word_intervals(self) -> list[Interval]:
        spans: dict[int, tuple[int, int]] = {}
        for _, start, end, position in self.segments.tolist():
            if position >= 0:
                spans[position] = (spans.get(position, (start,))[0], end)
        return [_interval(self.words[position], *span) for position, span in spans.items()]


def _interval(label: str, start: int, end: int) -> Interval:
    return Interval(label, round(start * FRAME_SECONDS, 2), round(end * FRAME_SECONDS, 2))
