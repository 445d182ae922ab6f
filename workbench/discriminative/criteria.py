"""The lattice criteria. Each gives its objective, and its slope in every arc's score."""

from typing import NamedTuple

import numpy as np

from workbench.arrays import offsets_of, ranges
from workbench.records.lattice import NULL, Lattice
from workbench.records.lexicon import SILENCE
from workbench.search.paths import forward_backward


class ArcAccuracies(NamedTuple):
    """How each arc of a lattice compares with the reference. Null links score 0."""

    phone_accuracy: np.ndarray
    right_frames: np.ndarray
    wrong_frames: np.ndarray
    agrees: np.ndarray
    """A path whose arcs all agree says the reference's phones, whatever its times and pauses."""


def arc_accuracies(lattice: Lattice, reference: np.ndarray) -> ArcAccuracies:
    """Compare each of a lattice's arcs with the reference alignment.

    Parameters
    ----------
    lattice : Lattice
    reference : ndarray of int, shape (phones, 3 or more)
        Rows of phone, first frame and frame past the last, which leave no gap.

    Returns
    -------
    ArcAccuracies
        Four arrays of shape (arcs,).
    """
    arcs = np.flatnonzero(lattice.phone != NULL)
    phone, start, end = lattice.phone[arcs], lattice.starts[arcs], lattice.ends[arcs]
    said, began, ended = reference.T[:3]
    first = ended.searchsorted(start, "right")
    counts = began.searchsorted(end) - first
    met, arc = ranges(first, counts)
    firsts, same = offsets_of(counts)[:-1], said[met] == phone[arc]
    overlap = np.minimum(end[arc], ended[met]) - np.maximum(start[arc], began[met])
    accuracy = np.maximum.reduceat((1 + same) * overlap / (ended - began)[met] - 1, firsts)
    right = np.add.reduceat(same * overlap, firsts)

    # An arc agrees if it holds the middle of its own phone, and of no other but silence.
    middle = ((began + ended) // 2)[met]
    held = (start[arc] <= middle) & (middle < end[arc]) & (said[met] != SILENCE)
    agrees = np.add.reduceat(held * np.where(same, 1, 2), firsts) == (phone != SILENCE)

    table = np.zeros((4, len(lattice)))
    table[:, arcs] = accuracy, right, end - start - right, ~agrees
    return ArcAccuracies(table[0], table[1], table[2], table[3] == 0)


def mutual_information(
    lattice: Lattice, scores: np.ndarray, agrees: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """The maximum mutual information (MMI) criterion, and its slope in each arc's score.

    Parameters
    ----------
    lattice : Lattice
    scores : ndarray, shape (arcs,)
        Log scores: the scaled acoustic score plus the language score.
    agrees : ndarray of bool, shape (arcs,)
        The numerator's arcs, from ``arc_accuracies``.

    Returns
    -------
    objective : float
        The reference's log posterior.
    weights : ndarray, shape (arcs,)
        Each arc's posterior in the numerator, less that in the denominator.
    numerator : ndarray, shape (arcs,)
        The first of those alone.
    """
    numerator = forward_backward(lattice, np.where(agrees, scores, -np.inf))
    denominator = forward_backward(lattice, scores)
    objective = numerator.log_total - denominator.log_total
    return objective, numerator.arcs - denominator.arcs, numerator.arcs


def expected_accuracy(
    lattice: Lattice, scores: np.ndarray, accuracies: np.ndarray
) -> tuple[float, np.ndarray]:
    """The minimum phone error criterion (MPE or MPFE), and its slope in each arc's score.

    Parameters
    ----------
    lattice : Lattice
    scores : ndarray, shape (arcs,)
        Log scores: the scaled acoustic score plus the language score.
    accuracies : ndarray, shape (arcs,)
        From ``arc_accuracies``: in phones for MPE, or in frames for MPFE.

    Returns
    -------
    objective : float
        The expected accuracy of a path, in the same unit.
    weights : ndarray, shape (arcs,)
        Positive where the paths through an arc are more accurate than that.
    """
    found = forward_backward(lattice, scores, accuracies)
    return found.mean, found.arcs * (found.arc_means - found.mean)
