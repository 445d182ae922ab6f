"""Giving each frame its neighbours. Deltas and LDA are both projections of spliced frames."""

import numpy as np

from workbench.parallel import parallel_map
from workbench.records.frames import Frames

REACH = 4
"""Frames on each side: a window of nine."""
# Wider precomputed features are taken to hold their own deltas, or to need none.
_WIDEST_STATIC = 24


def splice(frames: Frames, rows: np.ndarray, step: int = 1) -> np.ndarray:
    """(rows, 9 * dimensions): each row's window, with its utterance's end frames repeated."""
    utterances = frames.offsets.searchsorted(rows, side="right")[:, None]
    window = rows[:, None] + step * np.arange(-REACH, REACH + 1)
    window = window.clip(frames.offsets[utterances - 1], frames.offsets[utterances] - 1)
    return frames.values.take(window, axis=0).reshape(
        len(rows), window.shape[1] * frames.dimensions
    )


def project(frames: Frames, projection: np.ndarray) -> Frames:
    """Splice each frame with four on either side, and multiply by a matrix.

    Parameters
    ----------
    frames : Frames
        With values of shape (frames, dimensions).
    projection : ndarray, shape (9 * dimensions, outputs)
        From ``delta_projection``, or from LDA.

    Returns
    -------
    Frames
        With values of shape (frames, outputs).
    """
    matrix = projection.astype(np.float32)

    def project_utterance(i: int) -> np.ndarray:
        return splice(frames, np.arange(frames.offsets[i], frames.offsets[i + 1])) @ matrix

    projected = parallel_map(project_utterance, range(len(frames)), local=True)
    return frames.with_values(np.concatenate(projected))


def delta_projection(dimensions: int) -> np.ndarray:
    """The projection that appends deltas and accelerations, by regression over five frames.

    Parameters
    ----------
    dimensions : int
        Of a frame. Features of more than 24 are passed through with no deltas.

    Returns
    -------
    ndarray, shape (9 * dimensions, outputs)
        For ``project``. Statics come first, then deltas, then accelerations.

    Examples
    --------
    >>> delta_projection(13).shape
    (117, 39)
    """
    slope = np.arange(-2, 3) / 10
    static = np.eye(2 * REACH + 1)[REACH]
    filters = [static, np.pad(slope, 2), np.convolve(slope, slope)]
    if dimensions > _WIDEST_STATIC:
        filters = [static]
    return np.kron(np.transpose(filters), np.eye(dimensions))
