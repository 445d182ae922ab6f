"""How long each phone lasts, which an HMM's geometric state durations describe badly."""

from dataclasses import dataclass

import numpy as np

from workbench.hmm.model import Labels
from workbench.records.lexicon import SILENCE

_PRIOR_SEGMENTS = 10


@dataclass(frozen=True, eq=False)
class Durations:
    """A log-normal for each phone before each following phone, backed off to the phone's own."""

    means: np.ndarray
    """(phone, next phone), of the log frame count."""
    variances: np.ndarray

    @classmethod
    def fit(cls, labels: Labels, phones: int) -> "Durations":
        _, phone, right = labels.contexts.T
        logs = np.log(np.maximum(labels.bounds[:, -1] - labels.bounds[:, 0], 1))

        def smoothed(values: np.ndarray) -> np.ndarray:
            counts, sums = np.zeros((2, phones, phones))
            np.add.at(counts, (phone, right), 1)
            np.add.at(sums, (phone, right), values)
            own = sums.sum(axis=1) + _PRIOR_SEGMENTS * values.mean()
            own /= counts.sum(axis=1) + _PRIOR_SEGMENTS
            return (sums + _PRIOR_SEGMENTS * own[:, None]) / (counts + _PRIOR_SEGMENTS)

        means = smoothed(logs)
        return cls(means, smoothed((logs - means[phone, right]) ** 2) + 1e-2)

    def scores(self, phone: np.ndarray, right: np.ndarray, frames: np.ndarray) -> np.ndarray:
        """Log densities, measured from a typical phone's. A pause may have any length."""
        squares = (np.log(frames) - self.means[phone, right]) ** 2 / self.variances[phone, right]
        return np.where(phone == SILENCE, 0, (1 - np.minimum(squares, 16)) / 2)
