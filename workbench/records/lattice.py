"""Lattices: the paths that a search kept, with their times and scores."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from workbench.records.corpus import Words

NULL = -1
"""In place of the phone of an arc that takes no time, or of the word of an arc that starts none."""

ARC_FIELDS = ("source", "target", "phone", "left", "right", "word", "acoustic", "language")


@dataclass(frozen=True, eq=False)
class Lattice:
    """An acyclic graph whose arcs are phones or null links, held as one array per field.

    Every arc into a node comes before every arc out of it, so one sweep over the arcs is a
    forward pass. Paths run from node 0 to the last node. A word stands on the arc where it
    begins. A word lattice from another recogniser has whole words on arcs with no phone.
    """

    words: Words
    """What the numbers in ``word`` stand for."""
    times: np.ndarray
    """The frame of each node, int32."""
    source: np.ndarray
    target: np.ndarray
    phone: np.ndarray
    left: np.ndarray
    """With ``right``, the neighbouring phones that select the context-dependent model."""
    right: np.ndarray
    word: np.ndarray
    acoustic: np.ndarray
    """Log likelihood, unscaled, float64."""
    language: np.ndarray
    """Log probability, float64."""

    def __len__(self) -> int:
        return len(self.source)

    @property
    def starts(self) -> np.ndarray:
        return self.times[self.source]

    @property
    def ends(self) -> np.ndarray:
        return self.times[self.target]

    def take(self, arcs: np.ndarray) -> Lattice:
        """These arcs alone, on the same nodes."""
        return replace(self, **{name: getattr(self, name)[arcs] for name in ARC_FIELDS})

    def merging(self, same: Mapping[str, str]) -> Lattice:
        """With one word standing for each group that ``same`` maps together."""
        firsts: dict[str, int] = {}
        numbers = [firsts.setdefault(same.get(w, w), n) for n, w in enumerate(self.words)]
        return replace(self, word=np.array([*numbers, NULL], np.int32)[self.word])

    def with_own_words(self) -> Lattice:
        """The same lattice, naming only the words that it holds. It is far smaller to store."""
        used, word = np.unique(np.append(self.word, NULL), return_inverse=True)
        words = tuple(self.words[number] for number in used[1:].tolist())
        return replace(self, words=words, word=word[:-1].astype(np.int32) - 1)
