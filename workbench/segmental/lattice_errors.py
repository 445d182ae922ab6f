"""Tuning on whole lattices, whose paths are too many to list with their errors."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from workbench.records.corpus import Words
from workbench.records.lattice import NULL, Lattice
from workbench.scoring.edits import count_errors
from workbench.search.paths import best_path

_ROUNDS, _DRAWS = 10, 40
_LEAST_TEMPERATURE = 2.0  # in errors; a smaller difference between two draws is mostly luck


class LatticeErrors:
    """Counts the word errors of some lattices' best paths, given a score for each of their arcs."""

    def __init__(
        self, lattices: Sequence[Lattice], references: Sequence[Words], same: Mapping[str, str]
    ) -> None:
        self._lattices, self._references, self._same = lattices, references, same
        self._known: dict[tuple[int, bytes], int] = {}

    def __call__(self, scores: np.ndarray) -> int:
        total, first = 0, 0
        for place, lattice in enumerate(self._lattices):
            word = lattice.word[best_path(lattice, scores[first : first + len(lattice)])]
            total += self._errors(place, word[word != NULL])
            first += len(lattice)
        return total

    def _errors(self, place: int, numbers: np.ndarray) -> int:
        if (key := (place, numbers.tobytes())) not in self._known:
            words = [self._lattices[place].words[number] for number in numbers.tolist()]
            self._known[key] = int(count_errors(self._references[place], [words], self._same).sum())
        return self._known[key]


def minimise_by_sampling(
    loss: Callable[[np.ndarray], float], lowest: np.ndarray
) -> tuple[np.ndarray, float]:
    """The cross-entropy method, for a loss that moves in steps. Returns a point and its loss.

    Draw from a Gaussian, which starts as the standard one, and fit the next to the better draws.
    Its mean settles in the middle of a broad valley, where the best draw would be a lucky dip.
    """
    random = np.random.default_rng(0)
    mean, covariance = np.zeros(len(lowest)), np.eye(len(lowest))
    for _ in range(_ROUNDS):
        steps = random.normal(size=(_DRAWS // 2, len(mean))) @ np.linalg.cholesky(covariance).T
        draws = np.maximum(mean + np.vstack([steps, -steps]), lowest)
        losses = np.array([loss(draw) for draw in draws])
        losses -= losses.min()
        shares = np.exp(-losses / max(_LEAST_TEMPERATURE, np.quantile(losses, 0.2)))
        shares /= shares.sum()
        # Measured from the old mean, the spread stays wide along the way that the mean is moving.
        covariance = 0.3 * covariance + 0.7 * (shares * (draws - mean).T) @ (draws - mean)
        mean = shares @ draws
    return mean, loss(mean)
