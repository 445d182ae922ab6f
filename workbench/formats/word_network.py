"""A grammar's arcs, as they are collected and then made ready for a search."""

from graphlib import TopologicalSorter
from itertools import count

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components

from workbench.errors import InputError
from workbench.formats.labels import recognised_words
from workbench.formats.spelling import Spelling
from workbench.formats.words import normalise_words
from workbench.records.grammar import Grammar
from workbench.records.lattice import NULL

MAX_ARCS = 100_000
MAX_SKIPS = 200
"""Null links in a row. The search follows them one step at a time in every frame."""
START, END = 0, 1


class WordNetwork:
    """Paths lead from ``START`` to ``END``."""

    def __init__(self, name: str, spelling: Spelling) -> None:
        self.name, self._spelling = name, spelling
        self._arcs: list[tuple[int, int, str, float]] = []
        self._states = count(END + 1)

    def __len__(self) -> int:
        return len(self._arcs)

    def state(self) -> int:
        return next(self._states)

    def add(self, source: int, target: int, text: str = "", language: float = 0.0) -> None:
        """A path that says the text as a transcript would. Silence and marks are null links."""
        spoken = " ".join(recognised_words(text.split(), self._spelling))
        *others, last = (spoken and normalise_words(spoken, self._spelling)) or [""]
        for word in others:
            self._arcs.append((source, source := self.state(), word, language))
            language = 0.0
        self._arcs.append((source, target, last, language))

    def grammar(self) -> Grammar:
        """Without dead ends, cycles of null links, or the null links that decide nothing."""
        size, arcs = self.state(), self._arcs
        ends = np.array([arc[:2] for arc in arcs], np.int32).reshape(-1, 2).T
        onward, back = _reached(ends, size, START), _reached(ends[::-1], size, END)
        live = onward[ends[0]] & back[ends[1]]
        arcs = [arc for arc, kept in zip(arcs, live, strict=True) if kept]
        if not (vocabulary := tuple(sorted({arc[2] for arc in arcs} - {""}))):
            raise InputError(f"{self.name}: accepts no words. Give each rule a way to end.")
        numbers = {word: number for number, word in enumerate(vocabulary)}
        # Two outer states keep the start and the end apart from whatever they are merged with.
        ends = np.column_stack([ends[:, live], [size, START], [END, size + 1]])
        word = np.array([*(numbers.get(arc[2], NULL) for arc in arcs), NULL, NULL], np.int32)
        language = np.array([*(arc[3] for arc in arcs), 0, 0])
        for side in (None, 0, 1):
            merged = word == NULL
            if side is not None:  # the only way out of a state, or the only way in
                merged &= (language == 0) & (np.bincount(ends[side])[ends[side]] == 1)
            merged[-2:] = False
            connection = "strong" if side is None else "weak"
            ends = connected_components(_graph(ends[:, merged], size + 2), connection=connection)[
                1
            ][ends]
            kept = (word != NULL) | (ends[0] != ends[1])
            ends, word, language = ends[:, kept], word[kept], language[kept]
        source, target = self._in_order(ends, word == NULL)
        return Grammar(vocabulary, source, target, word, language)

    def _in_order(self, ends: np.ndarray, null: np.ndarray) -> np.ndarray:
        """The arcs' states, numbered so that null links lead upward."""
        first, last = ends[0, -2], ends[1, -1]
        before: dict[int, list[int]] = {state: [] for state in np.unique(ends).tolist()}
        for source, target in ends[:, null].T.tolist():
            before[target].append(source)
        depths: dict[int, int] = {}
        for state in TopologicalSorter(before).static_order():
            depths[state] = max((depths[other] + 1 for other in before[state]), default=0)
        if max(depths.values()) > MAX_SKIPS:
            raise InputError(
                f"{self.name}: over {MAX_SKIPS} optional parts follow one another. Use a repeat."
            )
        order = [first, *(state for state in depths if state not in (first, last)), last]
        numbers = np.zeros(ends.max() + 1, np.int32)
        numbers[order] = np.arange(len(order))
        return numbers[ends]


def _graph(ends: np.ndarray, size: int) -> csr_array:
    return csr_array((np.ones(ends.shape[1]), tuple(ends.astype(np.int32))), shape=(size, size))


def _reached(ends: np.ndarray, size: int, origin: int) -> np.ndarray:
    found = breadth_first_order(_graph(ends, size), origin, return_predecessors=False)
    return np.isin(np.arange(size), found)
