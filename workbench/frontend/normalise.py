"""Removing each speaker's mean, and optionally their variance."""

from dataclasses import dataclass

import numpy as np

from workbench.records.frames import Frames

# The training set's statistics count for this many frames beside a speaker's own.
PRIOR_FRAMES = 50


@dataclass(frozen=True, eq=False)
class SpeakerNormaliser:
    """Per-speaker normalisation that backs off to the training set when speech is short."""

    mean: np.ndarray
    variance: np.ndarray | None
    """None leaves variances as they are."""

    @classmethod
    def fit(cls, frames: Frames, *, variance: bool) -> "SpeakerNormaliser":
        sample = _sounding(frames.values[:: 1 + len(frames.values) // 100_000]).astype(np.float64)
        return cls(sample.mean(axis=0), sample.var(axis=0) + 1e-6 if variance else None)

    def __call__(self, frames: Frames) -> Frames:
        values = np.empty_like(frames.values)
        for rows in frames.rows_by_speaker():
            own = frames.values[rows] - self.mean.astype(np.float32)
            heard = _sounding(own)
            count = len(heard) + PRIOR_FRAMES
            shift = heard.sum(axis=0) / count
            if self.variance is None:
                values[rows] = own - shift
            else:
                spread = np.square(heard - shift).sum(axis=0) + PRIOR_FRAMES * self.variance
                values[rows] = (own - shift) / np.sqrt(spread / count).astype(np.float32)
        return frames.with_values(values)


def _sounding(values: np.ndarray) -> np.ndarray:
    """Leave out digital silence, whose frames repeat exactly and say nothing of the speaker."""
    changed = np.ones(len(values), bool)
    changed[1:] = values[1:, 0] != values[:-1, 0]
    return values[changed]
