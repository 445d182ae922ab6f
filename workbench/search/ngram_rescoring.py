"""Giving a lattice the scores of a longer n-gram model."""

from dataclasses import replace

import numpy as np

from workbench.arrays import doubled
from workbench.jit import jit
from workbench.records.lattice import NULL, Lattice
from workbench.search.language import Automaton

# A lattice node paired with a model state, in a chain of the same node's other pairs.
_PAIR = np.dtype([("node", "i4"), ("state", "i4"), ("next", "i4")], align=True)
_COPY = np.dtype(
    [("language", "f8"), ("arc", "i4"), ("source", "i4"), ("target", "i4")], align=True
)


def rescore_language(lattice: Lattice, model: Automaton) -> Lattice:
    """The same paths with the model's exact scores. Nodes split where histories differ."""
    final = len(lattice.times) - 1
    pairs, copies = _compose(
        lattice.source, lattice.target, lattice.word, final, model.start, model.words,
        model.keys, model.targets, model.log_probabilities,
        model.backoff_targets, model.backoffs, model.endings,
    )  # fmt: skip
    return replace(
        lattice.take(copies["arc"]),
        times=lattice.times[np.append(pairs["node"], final)],
        source=copies["source"].copy(),
        target=np.where(copies["target"] < 0, np.int32(len(pairs)), copies["target"]),
        language=copies["language"].copy(),
    )


@jit
def _compose(
    source: np.ndarray,
    target: np.ndarray,
    word: np.ndarray,
    final: int,
    start: int,
    words: int,
    keys: np.ndarray,
    successors: np.ndarray,
    log_probabilities: np.ndarray,
    backoff_targets: np.ndarray,
    backoffs: np.ndarray,
    endings: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    pairs, copies = np.empty(len(source) + 1, _PAIR), np.empty(len(source), _COPY)
    chains = np.full(final + 1, -1)
    pairs[0].node, pairs[0].state, pairs[0].next, chains[0] = 0, start, -1, 0
    n_pairs, n_copies = 1, 0
    for arc in range(len(source)):
        pair = chains[source[arc]]
        while pair >= 0:
            state, language = np.int64(pairs[pair].state), 0.0
            while word[arc] != NULL:
                key = state * words + word[arc]
                low, high = 0, len(keys) - 1
                while low < high:
                    middle = (low + high) // 2
                    low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
                if keys[low] == key:
                    state, language = successors[low], language + log_probabilities[low]
                    break
                if state == 0:
                    language = -np.inf
                    break
                state, language = backoff_targets[state], language + backoffs[state]

            onward = chains[target[arc]]
            while onward >= 0 and pairs[onward].state != state:
                onward = pairs[onward].next
            if target[arc] == final:
                language += endings[state]
            elif onward < 0:
                if n_pairs == len(pairs):
                    pairs = doubled(pairs)
                onward, new = n_pairs, pairs[n_pairs]
                new.node, new.state, new.next = target[arc], state, chains[target[arc]]
                chains[target[arc]] = onward
                n_pairs += 1
            if n_copies == len(copies):
                copies = doubled(copies)
            copy = copies[n_copies]
            copy.language, copy.arc, copy.source, copy.target = language, arc, pair, onward
            n_copies += 1
            pair = pairs[pair].next
    return pairs[:n_pairs], copies[:n_copies]
