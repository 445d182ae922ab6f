"""Quicker realignment: a phone is scored only near where the last alignment had it."""

import numpy as np

from workbench.hmm.mixtures import Mixtures, powers_of
from workbench.hmm.shortlist import score_chosen
from workbench.jit import jit
from workbench.records.hypothesis import Hypothesis
from workbench.records.lattice import NULL
from workbench.records.lexicon import SILENCE
from workbench.search.graph import Graph

REACH = 10
"""How many frames past either of its old ends a phone is scored."""
_OUT_OF_REACH = -1e5  # a log likelihood


def scores_near(
    earlier: Hypothesis,
    mixtures: Mixtures,
    values: np.ndarray,
    graph: Graph,
    states: np.ndarray,
    columns: np.ndarray,
) -> np.ndarray:
    """(frames, states), as from ``log_likelihoods``. ``columns`` has each arc's three states."""
    chosen = np.zeros((len(states), len(values)), bool)
    passed = _words_passed(graph.source, graph.target, graph.word, graph.nodes)
    _mark(chosen, columns, graph.phone, passed[graph.target], earlier.segments)
    scores = np.full(chosen.shape, _OUT_OF_REACH, np.float32)
    powers = powers_of(values, np.arange(len(values)))
    score_chosen(scores, chosen, states, powers, mixtures.coefficients, mixtures.offsets)
    return scores.T


@jit
def _words_passed(
    source: np.ndarray, target: np.ndarray, word: np.ndarray, nodes: int
) -> np.ndarray:
    """How many of a transcript's words have begun by each node of its graph."""
    passed, changed = np.zeros(nodes, np.int64), True
    while changed:
        changed = False
        for arc in range(len(source)):
            count = passed[source[arc]] + (word[arc] != NULL)
            if count > passed[target[arc]]:
                passed[target[arc]], changed = count, True
    return passed


@jit
def _mark(
    chosen: np.ndarray,
    columns: np.ndarray,
    phones: np.ndarray,
    passed: np.ndarray,
    segments: np.ndarray,
) -> None:
    """Choose the frames around each arc's phone in its word, or else around the whole word."""
    spoken = segments[segments[:, 3] >= 0]
    for arc in np.flatnonzero(phones != NULL):
        start, end = 0, chosen.shape[1]  # silence may be anywhere
        word = spoken[np.searchsorted(spoken[:, 3], passed[arc] - 1) :]
        word = word[: np.searchsorted(word[:, 3], passed[arc])]
        if phones[arc] != SILENCE and len(word):
            same = word[word[:, 0] == phones[arc]]
            span = same if len(same) else word
            start, end = max(0, span[0, 1] - REACH), span[-1, 2] + REACH
        for column in columns[arc]:
            chosen[column, start:end] = True
