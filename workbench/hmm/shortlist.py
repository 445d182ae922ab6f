"""Quicker scoring of many states: each frame's unlikely ones keep a single Gaussian's score."""

from dataclasses import dataclass

import numpy as np

from workbench.hmm.mixtures import BLOCK, Mixtures, exponentiate, powers_of
from workbench.hmm.model import FrameScorer
from workbench.jit import jit
from workbench.search.decoder import STATES


@dataclass(frozen=True, eq=False)
class _Shortlisted:
    """Scores silence and each frame's ``length`` likeliest states by their whole mixtures.

    The work for a frame then hardly grows with the model.
    """

    mixtures: Mixtures
    merged: Mixtures
    length: int

    def log_likelihoods(self, values: np.ndarray, states: np.ndarray | None = None) -> np.ndarray:
        """(frames, states) float32. States that are asked for by number are all exact."""
        if states is not None:
            return self.mixtures.log_likelihoods(values, states)
        scores = np.empty((len(self.merged), len(values)), np.float32)
        for first in range(0, len(values), BLOCK):
            powers = powers_of(values, np.arange(first, min(first + BLOCK, len(values))))
            rough = powers @ self.merged.coefficients.T
            least = np.partition(rough, -self.length, axis=1)[:, -self.length].copy()
            table = rough.T.copy()
            chosen = table >= least
            chosen[:STATES] = True
            model = self.mixtures.coefficients, self.mixtures.offsets
            score_chosen(table, chosen, np.arange(len(table)), powers, *model)
            scores[:, first : first + BLOCK] = table
        return scores.T


def shortlisted(scorer: FrameScorer, length: int) -> FrameScorer:
    """A rough scorer in place of this one, if that would be quicker."""
    if isinstance(scorer, Mixtures) and len(scorer.sizes) > 3 * length:
        return _Shortlisted(scorer, scorer.merged(), length)
    return scorer


@jit
def score_chosen(
    scores: np.ndarray,
    chosen: np.ndarray,
    states: np.ndarray,
    powers: np.ndarray,
    coefficients: np.ndarray,
    offsets: np.ndarray,
) -> None:
    """Put exact log likelihoods in the ``chosen`` places of a (states, frames) table."""
    frames, gathered = np.empty(len(powers), np.int64), np.empty_like(powers)
    sizes = np.diff(offsets)
    for row, state in enumerate(states):
        count = 0
        for frame in range(len(powers)):
            frames[count] = frame
            count += chosen[row, frame]
        if not count:
            continue
        for i in range(count):
            source, target = powers[frames[i]], gathered[i]
            for j in range(len(source)):
                target[j] = source[j]
        gaussians = coefficients[offsets[state] : offsets[state + 1]] @ gathered[:count].T
        peaks, sums = exponentiate(gaussians, sizes[state : state + 1])
        for i in range(count):
            scores[row, frames[i]] = peaks[0, i] + np.log(sums[0, i])
