"""Giving a lattice the scores of an n-gram model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.arrays import doubled
from workbench.jit import jit
from workbench.records.lattice import NULL, Lattice
from workbench.records.ngram import NGram
from workbench.search.decoder import Weights
from workbench.search.language import Automaton, automaton, covering
from workbench.search.paths import prune

# A lattice node paired with a model state, in a chain of the same node's other pairs.
_PAIR = np.dtype([("node", "i4"), ("state", "i4"), ("next", "i4")], align=True)
_COPY = np.dtype(
    [("language", "f8"), ("arc", "i4"), ("source", "i4"), ("target", "i4")], align=True
)
_SPHINX_WEIGHT = 9.5  # of the language model, when PocketSphinx picks a lattice's best path
_FEWEST_ARCS = 2000  # below this, a lattice that has grown is not pruned back


def with_language_model(lattices: Sequence[Lattice], model: NGram) -> list[Lattice]:
    """Another recogniser's lattices with the model's scores, averaged with any that they have.

    They are scaled so that our default weights rank paths as PocketSphinx's do.
    """
    words = tuple(sorted({word for lattice in lattices for word in lattice.words}))
    if not words:
        return list(lattices)
    numbers = {word: number for number, word in enumerate(words)}
    states = automaton(covering(model, words), words, model.order)
    weights, rescored = Weights(), []
    for lattice in lattices:
        renumbered = np.array([*map(numbers.get, lattice.words), NULL], np.int32)[lattice.word]
        share = 0.5 if lattice.language.any() else 1.0
        grown = rescore_language(replace(lattice, words=words, word=renumbered), states, share)
        grown = replace(grown, language=_SPHINX_WEIGHT * weights.acoustic_scale * grown.language)
        most_arcs = max(len(lattice), _FEWEST_ARCS)
        pruned, _ = prune(grown, weights.of_arcs(grown), most_arcs=most_arcs)
        rescored.append(pruned.with_own_words())
    return rescored


def rescore_language(lattice: Lattice, model: Automaton, share: float = 1.0) -> Lattice:
    """The same paths with the model's exact scores. Nodes split where histories differ.

    With a ``share`` under 1, the lattice's own language scores make up the rest.
    """
    final = len(lattice.times) - 1
    arcs = (lattice.source, lattice.target, lattice.word)
    ngrams = (model.keys, model.targets, model.log_probabilities)
    states = (model.backoff_targets, model.backoffs, model.endings)
    pairs, copies = _compose(*arcs, final, model.start, model.words, *ngrams, *states)
    return replace(
        lattice.take(copies["arc"]),
        times=lattice.times[np.append(pairs["node"], final)],
        source=copies["source"].copy(),
        target=np.where(copies["target"] < 0, np.int32(len(pairs)), copies["target"]),
        language=share * copies["language"] + (1 - share) * lattice.language[copies["arc"]],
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
