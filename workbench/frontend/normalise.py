"""Removing each speaker's mean, and optionally their variance, as measured on their speech."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.records.frames import Activity, Frames

# The training set's statistics count for this many frames beside a speaker's own.
PRIOR_FRAMES = 50
_SAMPLE = 100_000
_BELOW_FLOOR = 0.002  # the share of training frames


@dataclass(frozen=True, eq=False)
class Background:
    """The training set's usual silence, which stands in for kinds that it never had."""

    mean: np.ndarray
    deviation: np.ndarray
    floor: float
    """The lowest C0 that the models know."""

    @classmethod
    def fit(cls, cepstra: Frames) -> Background | None:
        """From normalised MFCCs. None if no frame is known to be quiet."""
        quiet = cepstra.values[cepstra.activity == Activity.QUIET]
        if not len(quiet):
            return None
        quiet = quiet[quiet[:, 0] <= np.median(quiet[:, 0])]
        floor = np.quantile(cepstra.sample(_SAMPLE, Activity.QUIET)[:, 0], _BELOW_FLOOR)
        return cls(quiet.mean(axis=0), quiet.std(axis=0) / 2, float(floor))

    def __call__(self, cepstra: Frames) -> Frames:
        rows = np.flatnonzero(
            (cepstra.activity < Activity.QUIET) | (cepstra.values[:, 0] < self.floor)
        )
        # Constant frames would teach a Gaussian that silence has no variance.
        noise = np.random.default_rng(0).normal(self.mean, self.deviation, (256, len(self.mean)))
        starts = cepstra.offsets[cepstra.offsets.searchsorted(rows, side="right") - 1]
        values = cepstra.values.copy()
        values[rows] = noise[(rows - starts) % len(noise)]
        return cepstra.with_values(values)


@dataclass(frozen=True, eq=False)
class SpeakerNormaliser:
    """Per-speaker mean and variance normalisation (CMVN).

    Call it on ``Frames`` to get normalised ones of the same shape. It backs off to the training set
    when a speaker has little speech.

    Parameters
    ----------
    mean : ndarray, shape (dimensions,)
        Of the training speech.
    variance : ndarray, shape (dimensions,), or None
        Of the training speech. None leaves variances as they are.
    least_activity : int
        The lowest ``Activity`` of the frames that are measured.
    background : Background, optional
        What replaces pauses and digital silence.
    """

    mean: np.ndarray
    variance: np.ndarray | None
    least_activity: int = Activity.SPEECH.value
    background: Background | None = None

    @classmethod
    def fit(cls, frames: Frames, *, variance: bool, background: bool = False) -> SpeakerNormaliser:
        """Measure the training set's speech.

        Parameters
        ----------
        frames : Frames
            The training set.
        variance : bool
            Whether to scale as well as centre.
        background : bool
            Whether to learn the background too, which is for cepstra that begin with an energy.
        """
        sample = frames.sample(_SAMPLE, Activity.SPEECH).astype(np.float64)
        plain = cls(sample.mean(axis=0), sample.var(axis=0) + 1e-6 if variance else None)
        return replace(plain, background=Background.fit(plain(frames))) if background else plain

    def __call__(self, frames: Frames) -> Frames:
        values = np.empty_like(frames.values)
        for rows in frames.rows_by_speaker():
            centred = frames.values[rows] - self.mean.astype(np.float32)
            measured = centred[frames.activity[rows] >= self.least_activity]
            count = len(measured) + PRIOR_FRAMES
            shift = measured.sum(axis=0) / count
            if self.variance is None:
                values[rows] = centred - shift
            else:
                spread = np.square(measured - shift).sum(axis=0) + PRIOR_FRAMES * self.variance
                values[rows] = (centred - shift) / np.sqrt(spread / count).astype(np.float32)
        normalised = frames.with_values(values)
        return self.background(normalised) if self.background else normalised
