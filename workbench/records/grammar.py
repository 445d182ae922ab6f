"""Finite-state grammars."""

from dataclasses import dataclass

import numpy as np

from workbench.records.corpus import Words
from workbench.records.lattice import NULL


@dataclass(frozen=True, eq=False)
class Grammar:
    """Word arcs and null links from state 0 to the highest state, as one array per field.

    Only its paths can be recognised. A null link leads to a higher state, so they form no cycle.
    """

    vocabulary: Words
    source: np.ndarray
    target: np.ndarray
    word: np.ndarray
    """Places in the vocabulary, or ``NULL``."""
    language: np.ndarray
    """Log probability."""

    def __post_init__(self) -> None:
        # A saved one is searched by compiled loops, which check no bounds.
        null = self.word == NULL
        sound = (self.source[null] < self.target[null]).all() and self.target.min() > 0
        if not (sound and 0 <= self.source.min() <= self.source.max() < self.target.max()):
            raise ValueError("a grammar's states are out of order")
