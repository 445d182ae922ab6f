"""MLLR: affine transforms of the means for each speaker (Leggetter and Woodland, 1995)."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.hmm.mixtures import Mixtures
from workbench.hmm.model import AcousticModel, FrameScorer, Labels
from workbench.hmm.transforms import spoken_gaussians, weighted_scatter
from workbench.parallel import parallel_map
from workbench.records.frames import Frames
from workbench.search.decoder import STATES

_DEPTH = 3
_FEWEST_FRAMES = 300  # for a class to have a transform of its own
_PRIOR_FRAMES = 1000  # what the transform of the class above counts for


@dataclass(frozen=True, eq=False)
class MovedMixtures:
    """Mixtures as one speaker would have them. The moved means are made only when needed."""

    mixtures: Mixtures
    classes: np.ndarray
    """(Gaussians,): each one's place in ``transforms``."""
    transforms: np.ndarray
    """(classes, dimensions, dimensions + 1)."""

    @property
    def means(self) -> np.ndarray:
        extended, means = _extended(self.mixtures.means), np.empty_like(self.mixtures.means)
        for number, transform in enumerate(self.transforms):
            means[self.classes == number] = extended[self.classes == number] @ transform.T
        return means

    def log_likelihoods(self, values: np.ndarray, states: np.ndarray | None = None) -> np.ndarray:
        return replace(self.mixtures, means=self.means).log_likelihoods(values, states)


def adapt_means(
    model: AcousticModel[Mixtures], frames: Frames, labels: Labels
) -> list[FrameScorer]:
    """For each utterance, the model's mixtures with their means moved toward its speaker."""
    mixtures, gaussians = model.scorer, spoken_gaussians(model, frames, labels)
    leaves = regression_classes(mixtures)

    def of_speaker(rows: np.ndarray) -> FrameScorer:
        rows = rows[gaussians[rows] >= 0]
        return speaker_mixtures(mixtures, leaves, frames.values[rows], gaussians[rows])

    heard = np.unique(frames.speakers[np.diff(frames.offsets) > 0]).tolist()
    moved = parallel_map(of_speaker, frames.rows_by_speaker(), local=True)
    by_speaker = dict(zip(heard, moved, strict=False))
    return [by_speaker.get(speaker, mixtures) for speaker in frames.speakers.tolist()]


def regression_classes(mixtures: Mixtures) -> np.ndarray:
    """Each Gaussian's leaf in a binary tree where node n has the children 2n and 2n + 1.

    A class is halved along its means' widest direction. Silence is in class 0, which never moves.
    """
    nodes = (mixtures.owners >= STATES).astype(int)
    points = mixtures.means / np.sqrt(mixtures.variances.mean(axis=0))
    for node in range(1, 2**_DEPTH):
        if (members := nodes == node).any():
            centred = points[members] - points[members].mean(axis=0)
            widest = np.linalg.eigh(centred.T @ centred)[1][:, -1]
            nodes[members] = 2 * node + (centred @ widest > 0)
    return nodes


def speaker_mixtures(
    mixtures: Mixtures, leaves: np.ndarray, values: np.ndarray, gaussians: np.ndarray
) -> MovedMixtures:
    """Fit a transform for each class that has enough of these frames, from the root down."""
    counts, sums = np.bincount(gaussians, minlength=len(mixtures)), np.zeros_like(mixtures.means)
    np.add.at(sums, gaussians, values)
    width = sums.shape[1]
    transforms, classes = [np.eye(width, width + 1)], np.zeros(len(mixtures), np.uint8)
    for node in range(1, 2 ** (_DEPTH + 1)):
        members = np.flatnonzero(leaves >> (_DEPTH + 1 - node.bit_length()) == node)
        if counts[members].sum() < _FEWEST_FRAMES:
            continue
        above, extended = transforms[classes[members[0]]], _extended(mixtures.means[members])
        prior = _PRIOR_FRAMES * mixtures.weights[members] / mixtures.weights[members].sum()
        precisions = 1 / mixtures.variances[members]
        # Solving for the change from the class above leaves it in force where the data say nothing.
        misses = sums[members] - counts[members, None] * (extended @ above.T)
        scatter = weighted_scatter(extended, (counts[members] + prior)[:, None] * precisions)
        ridge = 1e-4 * np.eye(width + 1) * (np.einsum("ijj->ij", scatter)[:, None] + 1e-6)
        change = np.linalg.solve(scatter + ridge, ((misses * precisions).T @ extended)[..., None])
        classes[members] = len(transforms)
        transforms.append(above + change[..., 0])
    return MovedMixtures(mixtures, classes, np.array(transforms))


def _extended(means: np.ndarray) -> np.ndarray:
    return np.column_stack([means, np.ones(len(means))])
