"""Consensus decoding: the word string with the fewest expected errors, and its confidences.

This is the recursion of Xu, Povey, Mangu and Zhu (2011). It aligns the whole lattice to the
present string, lets every slot vote, and repeats until the string stops changing.
"""

from typing import NamedTuple

import numpy as np

from workbench.jit import jit
from workbench.records.corpus import Words
from workbench.records.lattice import NULL, Lattice
from workbench.search.paths import best_path, forward_backward, prune

_MOST_CELLS = 30_000_000
_MOST_ROUNDS = 10
# A word that takes no slot costs slightly more than one that fills a gap, so gaps get the votes.
_UNSLOTTED = 1.0001


class Consensus(NamedTuple):
    words: Words
    confidences: tuple[float, ...]
    """The posterior probability of each word in its slot."""
    expected_errors: float


def consensus(lattice: Lattice, scores: np.ndarray) -> Consensus:
    """Minimum Bayes risk decoding: the word string with the fewest expected errors.

    Parameters
    ----------
    lattice : Lattice
    scores : ndarray, shape (arcs,)
        Log scores, as from ``Weights.of_arcs``.

    Returns
    -------
    Consensus
        The words, a confidence from 0 to 1 for each, and the expected number of word errors.
    """
    string = lattice.word[best_path(lattice, scores)]
    most_arcs = _MOST_CELLS // (2 * np.count_nonzero(string != NULL) + 1)
    lattice, scores = prune(lattice, scores, beam=30.0, most_arcs=int(most_arcs))
    posteriors = forward_backward(lattice, scores).arcs
    shares = posteriors / np.bincount(lattice.target, posteriors)[lattice.target]
    numbers, labels = np.unique(np.concatenate([[NULL], lattice.word]), return_inverse=True)
    winners = numbers.searchsorted(string)  # numbered afresh, with 0 for no word
    for _ in range(_MOST_ROUNDS):
        slots = np.zeros(2 * np.count_nonzero(winners) + 1, np.int64)
        slots[1::2] = winners[winners > 0]
        votes = np.zeros((len(slots), len(numbers)))
        risk = _vote(lattice.source, lattice.target, labels[1:], shares, slots, votes)
        winners = votes.argmax(axis=1)
        if (winners == slots).all():
            break
    words = tuple(lattice.words[number] for number in numbers[winners[winners > 0]])
    return Consensus(words, tuple(votes.max(axis=1)[winners > 0].clip(0, 1).tolist()), risk)


@jit
def _vote(
    source: np.ndarray,
    target: np.ndarray,
    word: np.ndarray,
    shares: np.ndarray,
    slots: np.ndarray,
    votes: np.ndarray,
) -> float:
    nodes, width = target.max() + 1, len(slots) + 1
    # The expected edits between the paths into a node and each prefix of the slots.
    edits, flow = np.zeros((nodes, width)), np.zeros((nodes, width), np.float32)
    row, moves = np.empty(width), np.empty(width, np.int8)
    for q in range(1, width):
        edits[0, q] = edits[0, q - 1] + (slots[q - 1] != 0)
    for arc in range(len(source)):
        _extend(edits[source[arc]], word[arc], slots, row, moves)
        for q in range(width):
            edits[target[arc], q] += shares[arc] * row[q]

    flow[nodes - 1, width - 1] = 1.0
    for arc in range(len(source) - 1, -1, -1):
        _extend(edits[source[arc]], word[arc], slots, row, moves)
        mass = 0.0
        for q in range(width - 1, -1, -1):
            mass += shares[arc] * flow[target[arc], q]
            if moves[q] == _SKIP_SLOT:
                votes[q - 1, 0] += mass
                continue
            if moves[q] == _FILL_SLOT:
                votes[q - 1, word[arc]] += mass
            flow[source[arc], q - (moves[q] == _FILL_SLOT)] += mass
            mass = 0.0
    mass = 0.0
    for q in range(width - 1, 0, -1):
        mass += flow[0, q]
        votes[q - 1, 0] += mass
    return edits[nodes - 1, width - 1]


_FILL_SLOT, _NO_SLOT, _SKIP_SLOT = range(3)


@jit
def _extend(
    before: np.ndarray, word: int, slots: np.ndarray, row: np.ndarray, moves: np.ndarray
) -> None:
    """One row of the edit-distance table, for one more word, and the move behind each cell."""
    for q in range(len(row)):
        row[q], moves[q] = before[q] + (word != 0) * _UNSLOTTED, _NO_SLOT
        if q > 0 and word != 0:
            fill, skip = before[q - 1] + (word != slots[q - 1]), row[q - 1] + (slots[q - 1] != 0)
            if fill <= row[q]:
                row[q], moves[q] = fill, _FILL_SLOT
            if skip < row[q]:
                row[q], moves[q] = skip, _SKIP_SLOT
