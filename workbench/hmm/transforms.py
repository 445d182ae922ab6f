"""Linear feature transforms: LDA, MLLT and per-speaker fMLLR (Gales, 1998 and 1999)."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.frontend.context import splice
from workbench.hmm.mixtures import Mixtures
from workbench.hmm.model import AcousticModel, Labels, Tying
from workbench.jit import jit
from workbench.parallel import parallel_map
from workbench.records.frames import Activity, Frames

_MOST_FRAMES = 100_000  # plenty for one global transform
_SWEEPS = 30
# A speaker's statistics are joined by frames that ask for no change. A second or two of speech
# needs more of them, because a transform could then fit its wrong words.
_PRIOR_FRAMES, _SHORT_PRIOR_FRAMES, _SHORT_FRAMES = 70, 400, 200


def lda(frames: Frames, labels: Labels, tying: Tying, outputs: int = 40) -> np.ndarray:
    """The projection of spliced frames that best separates the states."""
    rows, states = _thinned(*labels.without_silence().frame_states(tying))
    spliced = splice(frames, rows).astype(np.float64)
    spliced -= spliced.mean(axis=0)
    counts = np.bincount(states)[:, None]
    sums = np.transpose([np.bincount(states, column) for column in spliced.T])
    between = sums.T @ (sums / np.maximum(counts, 1)) / len(rows)
    within = spliced.T @ spliced / len(rows) - between
    ridge = 1e-4 * np.diag(within) + 1e-8  # features that bring their own deltas are collinear
    whitening = np.linalg.inv(np.linalg.cholesky(within + np.diag(ridge))).T
    directions = np.linalg.eigh(whitening.T @ between @ whitening)[1]
    return whitening @ directions[:, ::-1][:, :outputs]


def mllt(
    mixtures: Mixtures, values: np.ndarray, rows: np.ndarray, states: np.ndarray
) -> np.ndarray:
    """The square matrix A under which diagonal Gaussians fit ``values @ A.T`` best."""
    rows, states = _thinned(rows, states)
    gaussians = mixtures.best_gaussians(values, rows, states)
    scatter = weighted_scatter(
        values[rows] - mixtures.means[gaussians], 1 / mixtures.variances[gaussians]
    )
    diagonals = np.einsum("ijj->ij", scatter)[:, None] + 1e-6
    scatter += np.eye(len(scatter)) * diagonals * len(scatter) / len(rows)
    return RowObjective(len(rows), np.zeros(scatter.shape[:2]), scatter).maximise()


@dataclass(frozen=True, eq=False)
class RowObjective:
    """``count * log|det A| + Σ w·linear[i] - ½ w·quadratic[i]·w`` over the rows w of [A b].

    This is the auxiliary function of fMLLR and, with no linear term and no b, of MLLT.
    """

    count: float
    linear: np.ndarray
    quadratic: np.ndarray

    def __call__(self, transform: np.ndarray) -> float:
        volume = np.linalg.slogdet(transform[:, : len(transform)])[1]
        spread = np.einsum("ij,ijk,ik", transform, self.quadratic, transform)
        return self.count * volume + (transform * self.linear).sum() - spread / 2

    def maximise(self, sweeps: int = _SWEEPS) -> np.ndarray:
        """Start from no change, and solve for each row in turn."""
        transform = np.eye(*self.linear.shape)
        inverses = np.linalg.inv(self.quadratic)
        alone = np.einsum("ijk,ik->ij", inverses, self.linear)
        _update_rows(transform, np.eye(len(transform)), inverses, alone, float(self.count), sweeps)
        return transform


def speaker_objective(
    mixtures: Mixtures, values: np.ndarray, gaussians: np.ndarray
) -> RowObjective:
    """The fMLLR objective for frames that these Gaussians are taken to have produced."""
    extended = np.column_stack([values, np.ones(len(values))])
    precisions = 1 / mixtures.variances[gaussians]
    linear = (mixtures.means[gaussians] * precisions).T @ extended
    return RowObjective(len(values), linear, weighted_scatter(extended, precisions))


def adapt(
    model: AcousticModel[Mixtures], frames: Frames, labels: Labels, adapted: Frames | None = None
) -> Frames:
    """Each speaker's frames under their own fMLLR transform."""
    return transformed(frames, speaker_transforms(model, frames, labels, adapted))


def speaker_transforms(
    model: AcousticModel[Mixtures], frames: Frames, labels: Labels, adapted: Frames | None = None
) -> np.ndarray:
    """(speakers, dimensions, dimensions + 1): fMLLR's [A b], from each speaker's speech alone.

    ``adapted`` has the frames under earlier transforms, and so better matched to Gaussians.
    """
    mixtures, gaussians = model.scorer, spoken_gaussians(model, adapted or frames, labels)
    prior = _objective_of_no_change(mixtures)

    def of_speaker(speaker_rows: np.ndarray) -> np.ndarray:
        spoken = speaker_rows[gaussians[speaker_rows] >= 0]
        objective = speaker_objective(mixtures, frames.values[spoken], gaussians[spoken])
        weight = _PRIOR_FRAMES + _SHORT_PRIOR_FRAMES / (1 + len(spoken) / _SHORT_FRAMES)
        smoothed = RowObjective(
            objective.count + weight,
            objective.linear + weight * prior.linear,
            objective.quadratic + weight * prior.quadratic,
        )
        return smoothed.maximise()

    return np.array(parallel_map(of_speaker, frames.rows_by_speaker(), local=True), np.float32)


def transformed(frames: Frames, transforms: np.ndarray | None) -> Frames:
    """Each speaker's frames under their own of these transforms, if there are any."""
    if transforms is None:
        return frames
    values = np.empty_like(frames.values)
    for rows, transform in zip(frames.rows_by_speaker(), transforms, strict=True):
        values[rows] = frames.values[rows] @ transform[:, :-1].T + transform[:, -1]
    return frames.with_values(values)


def spoken_gaussians(model: AcousticModel[Mixtures], frames: Frames, labels: Labels) -> np.ndarray:
    """The likeliest Gaussian of each frame's state, or -1 for a frame that is not adapted to."""
    # Quiet frames in a guess's words may be background, which must not be made to sound like them.
    spoken = replace(labels.without_silence(), skipped=frames.activity != Activity.SPEECH)
    rows, states = spoken.frame_states(model.tying)
    gaussians = np.full(len(frames.values), -1)
    gaussians[rows] = model.scorer.best_gaussians(frames.values, rows, states)
    return gaussians


def _objective_of_no_change(mixtures: Mixtures) -> RowObjective:
    """The expected statistics of one frame drawn from the model itself."""
    shares = mixtures.weights[:, None] / len(mixtures.sizes) / mixtures.variances
    extended = np.column_stack([mixtures.means, np.ones(len(mixtures))])
    quadratic = weighted_scatter(extended, shares)
    diagonal = np.arange(len(quadratic))
    quadratic[:, diagonal, diagonal] += shares.T @ mixtures.variances
    return RowObjective(1, (shares * mixtures.means).T @ extended, quadratic)


def _thinned(rows: np.ndarray, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    step = 1 + len(rows) // _MOST_FRAMES
    return rows[::step], states[::step]


def weighted_scatter(vectors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each column i of the weights, the sum over t of ``weights[t, i] * outer(v[t], v[t])``."""
    width = vectors.shape[1]
    first, second = np.tril_indices(width)
    packed = np.zeros((len(first), weights.shape[1]))
    for start in range(0, len(vectors), 256):
        block = slice(start, start + 256)
        products = _pair_products(np.ascontiguousarray(vectors[block].T, np.float32))
        packed += products @ weights[block].astype(np.float32)
    scatter = np.empty((weights.shape[1], width, width))
    scatter[:, first, second] = scatter[:, second, first] = packed.T
    return scatter


@jit
def _pair_products(columns: np.ndarray) -> np.ndarray:
    width, length = columns.shape
    products = np.empty((width * (width + 1) // 2, length), np.float32)
    for i in range(width):
        for j in range(i + 1):
            for t in range(length):
                products[i * (i + 1) // 2 + j, t] = columns[i, t] * columns[j, t]
    return products


@jit
def _update_rows(
    transform: np.ndarray,
    cofactors: np.ndarray,
    inverses: np.ndarray,
    alone: np.ndarray,
    count: float,
    sweeps: int,
) -> None:
    """``cofactors`` is A's inverse, transposed. It follows each new row by a rank-one step."""
    size, width = transform.shape
    pulled = np.empty(width)
    for step in range(sweeps * size):
        i = step % size
        for j in range(width):
            pulled[j] = _dot(inverses[i, j], cofactors[i])
        square, cross = _dot(pulled, cofactors[i]), _dot(alone[i], cofactors[i])
        # The positive root keeps the determinant positive.
        root = (np.sqrt(cross * cross + 4 * square * count) - cross) / (2 * square)
        for j in range(width):
            transform[i, j] = root * pulled[j] + alone[i, j]
        for j in range(size):
            cofactors[i, j] /= root * square + cross
        for other in range(size):
            if other != i:
                overlap = _dot(transform[i], cofactors[other])
                for j in range(size):
                    cofactors[other, j] -= overlap * cofactors[i, j]


@jit
def _dot(longer: np.ndarray, shorter: np.ndarray) -> float:
    total = 0.0
    for j in range(len(shorter)):
        total += longer[j] * shorter[j]
    return total
