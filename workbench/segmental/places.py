"""Timed phones with their places in words, from hypotheses and from lattices alike.

The IY that is the whole word E is longer and clearer than the one that ends EIGHTY. The first pass
cannot tell them apart, so a score that can removes many insertions.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.arrays import offsets_of
from workbench.jit import jit
from workbench.records.corpus import Words
from workbench.records.hypothesis import Hypothesis
from workbench.records.lattice import NULL, Lattice
from workbench.records.lexicon import SILENCE

PLACES = 4
"""Inside a word or in none, at its beginning, at its end, and the whole of it."""


@dataclass(frozen=True, eq=False)
class PlacedPhones:
    """A set's timed phones end to end, with an array of shape (phones,) for each field.

    Attributes
    ----------
    words : tuple of str
        What the numbers in ``word`` stand for.
    phone : ndarray
        Numbers in the lexicon's phone set, where 0 is silence.
    place : ndarray
        1 if the phone begins its word, plus 2 if it ends it.
    word : ndarray
        -1 for silence.
    start, end : ndarray
        The first frame and the frame past the last, from the utterance's start.
    offsets : ndarray, shape (utterances + 1,)
        Where each utterance's phones begin.
    """

    words: Words
    phone: np.ndarray
    place: np.ndarray
    word: np.ndarray
    start: np.ndarray
    end: np.ndarray
    offsets: np.ndarray

    @classmethod
    def of_lists(cls, lists: Sequence[Sequence[Hypothesis]]) -> PlacedPhones:
        hypotheses = [hypothesis for entries in lists for hypothesis in entries]
        numbers: dict[str, int] = {}
        said = [numbers.setdefault(word, len(numbers)) for h in hypotheses for word in h.words]
        sizes = np.array([len(h.segments) for h in hypotheses])
        phone, start, end, position = np.concatenate([h.segments for h in hypotheses]).T
        earlier = offsets_of(np.array([len(h.words) for h in hypotheses]))[:-1].repeat(sizes)
        token = np.where(position >= 0, earlier + position, NULL)
        changes = np.diff(token, prepend=NULL, append=NULL) != 0
        place = (token != NULL) * (changes[:-1] + 2 * changes[1:])
        offsets = offsets_of(sizes)[offsets_of(np.array([len(entries) for entries in lists]))]
        word = np.array([*said, NULL])[token]
        return cls(tuple(numbers), phone, place, word, start, end, offsets)

    @classmethod
    def of_alignments(cls, alignments: Sequence[Hypothesis | None]) -> PlacedPhones:
        return cls.of_lists([[alignment] for alignment in alignments if alignment])

    @classmethod
    def of_lattices(cls, lattices: Sequence[Lattice]) -> PlacedPhones:
        """Of the arcs that are not null links."""
        numbers: dict[str, int] = {}
        tables = []
        for lattice in lattices:
            place, word = _places(
                lattice.source, lattice.target, lattice.phone, lattice.word, len(lattice.times)
            )
            renumbered = np.array(
                [*(numbers.setdefault(w, len(numbers)) for w in lattice.words), NULL]
            )
            table = np.stack([lattice.phone, place, renumbered[word], lattice.starts, lattice.ends])
            tables.append(table[:, lattice.phone != NULL])
        phone, place, word, start, end = np.hstack(tables)
        offsets = offsets_of(np.array([table.shape[1] for table in tables]))
        return cls(tuple(numbers), phone, place, word, start, end, offsets)

    @property
    def utterance(self) -> np.ndarray:
        return np.arange(len(self.offsets) - 1).repeat(np.diff(self.offsets))

    def by_utterance(self) -> Iterator[slice]:
        """Each utterance's part of the arrays."""
        return map(slice, self.offsets[:-1], self.offsets[1:], strict=True)


@jit
def _places(
    source: np.ndarray, target: np.ndarray, phone: np.ndarray, word: np.ndarray, nodes: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each arc's place and word. A word may be announced on a pause or a link before its phones."""
    place, owner = np.zeros(len(source), np.int32), np.full(len(source), NULL, np.int32)
    current, announced = np.full(nodes, NULL), np.zeros(nodes, np.bool_)
    for arc in range(len(source)):
        begins = word[arc] != NULL or announced[source[arc]]
        current[target[arc]] = word[arc] if word[arc] != NULL else current[source[arc]]
        announced[target[arc]] = begins and phone[arc] <= SILENCE
        if phone[arc] > SILENCE:
            place[arc], owner[arc] = begins, current[target[arc]]
    over = np.ones(nodes, np.bool_)
    for arc in range(len(source) - 1, -1, -1):
        if phone[arc] > SILENCE:
            place[arc] += 2 * over[target[arc]]
        pause = phone[arc] == SILENCE or (phone[arc] == NULL and over[target[arc]])
        over[source[arc]] = pause or word[arc] != NULL
    return place, owner
