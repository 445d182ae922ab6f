"""Measures on binned scores: how far two classes overlap, and how reliable posteriors are."""

import numpy as np


def bins_for(*distances: np.ndarray, count: int = 50) -> np.ndarray:
    """Bin edges that cover all these distances and both margins."""
    every = np.concatenate([*distances, [-1.1, 1.1]])
    return np.linspace(every.min(), every.max(), count + 1)


def shares(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The percentage of the values in each bin."""
    return 100 * np.histogram(values, edges)[0] / max(len(values), 1)


def overlap(distances: np.ndarray, in_class: np.ndarray) -> float:
    """The percentage of area that the two histograms have in common."""
    edges = bins_for(distances)
    return np.minimum(shares(distances[in_class], edges), shares(distances[~in_class], edges)).sum()


def observed(
    values: np.ndarray, in_class: np.ndarray, edges: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each bin that is not empty: its mean value, its share in class, and its count."""
    counts, sums, hits = (
        np.histogram(values, edges, weights=weights)[0]
        for weights in (None, values.astype(float), in_class.astype(float))
    )
    used = counts > 0
    return sums[used] / counts[used], hits[used] / counts[used], counts[used]
