"""The path through a lattice that has the fewest word errors."""

from collections.abc import Mapping

import numpy as np

from workbench.jit import jit
from workbench.records.corpus import Words
from workbench.records.hypothesis import Hypothesis
from workbench.records.lattice import NULL, Lattice
from workbench.search.paths import hypothesis_of, prune

_MOST_CELLS = 100_000_000  # nodes times reference words; a longer job prunes its lattice first


def oracle_path(
    lattice: Lattice, scores: np.ndarray, reference: Words, same: Mapping[str, str]
) -> Hypothesis:
    """The lattice's nearest word string to the reference, by Levenshtein distance."""
    if len(lattice.times) * (len(reference) + 1) > _MOST_CELLS:
        lattice = prune(lattice, scores, most_arcs=_MOST_CELLS // (len(reference) + 1))[0]
    numbers: dict[str, int] = {}
    heard, said = (
        np.array([*(numbers.setdefault(same.get(w, w), len(numbers)) for w in words), NULL])
        for words in (lattice.words, reference)
    )
    arcs = lattice.source, lattice.target, heard[lattice.word]
    return hypothesis_of(lattice, _nearest(*arcs, said[:-1], len(lattice.times))[::-1])


@jit
def _nearest(
    source: np.ndarray, target: np.ndarray, word: np.ndarray, said: np.ndarray, nodes: int
) -> np.ndarray:
    """Fill in the fewest edits from each node's paths to each prefix, and trace back by arcs."""
    width = len(said) + 1
    edits, row = np.full((nodes, width), 1 << 30, np.int32), np.empty(width, np.int32)
    edits[0] = np.arange(width)
    for arc in range(len(source)):
        _extend(edits[source[arc]], word[arc], said, row)
        best = edits[target[arc]]
        for q in range(width):
            best[q] = min(best[q], row[q])

    path, length, node, q = np.empty(nodes, np.int64), 0, nodes - 1, width - 1
    for arc in range(len(source) - 1, -1, -1):
        if target[arc] != node:
            continue
        before = edits[source[arc]]
        _extend(before, word[arc], said, row)
        if row[q] == edits[node, q]:
            while q and row[q] == row[q - 1] + 1:
                q -= 1
            if row[q] != before[q] + (word[arc] != NULL):
                q -= 1
            path[length], node = arc, source[arc]
            length += 1
    return path[:length]


@jit
def _extend(before: np.ndarray, word: int, said: np.ndarray, row: np.ndarray) -> None:
    """The next row of the edit-distance table, after an arc that may start no word."""
    for q in range(len(row)):
        row[q] = before[q] + (word != NULL)
        if q and word != NULL:
            row[q] = min(row[q], before[q - 1] + (word != said[q - 1]), row[q - 1] + 1)
