"""Estimating n-gram models, and laying them out as automata."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.records.corpus import Words
from workbench.records.ngram import SENTENCE_END, SENTENCE_START, NGram

_DISCOUNT = 0.75
_UNKNOWN_WORD = math.log(1e-7)  # about the rarest word of a large vocabulary


def uniform(vocabulary: Sequence[str]) -> NGram:
    """Every word, and the end of the sentence, equally likely."""
    words = [*vocabulary, SENTENCE_END]
    return NGram({(word,): -math.log(len(words)) for word in words}, {})


def estimate(sentences: Iterable[Words], vocabulary: Sequence[str], order: int) -> NGram:
    """Estimate an interpolated Kneser-Ney n-gram model.

    Parameters
    ----------
    sentences : iterable of tuple of str
        Words outside the vocabulary are dropped.
    vocabulary : sequence of str
        Every one gets some probability, seen or not.
    order : int
        2 for bigrams, 3 for trigrams.

    Returns
    -------
    NGram
        In natural logs.
    """
    model = uniform(vocabulary)
    known = {*model.log_probabilities, (SENTENCE_START,)}
    counts: Counter[Words] = Counter()
    for sentence in sentences:
        padded = (SENTENCE_START, *(word for word in sentence if (word,) in known), SENTENCE_END)
        counts.update(padded[max(0, end - order) : end] for end in range(2, len(padded) + 1))
    for length in range(order, 1, -1):  # a shorter n-gram counts the contexts that it continues
        counts.update([gram[1:] for gram in counts if len(gram) == length])
    followers: defaultdict[Words, dict[str, int]] = defaultdict(dict)
    for gram in sorted(counts, key=lambda gram: (len(gram), gram)):
        followers[gram[:-1]][gram[-1]] = counts[gram]

    logs, backoffs = dict(model.log_probabilities), {}
    for history, seen in followers.items():
        total = sum(seen.values())
        spare = _DISCOUNT * len(seen) / total
        if history:
            backoffs[history] = math.log(spare)
        for word in seen if history else [*vocabulary, SENTENCE_END]:
            discounted = max(seen.get(word, 0) - _DISCOUNT, 0) / total
            lower_order = math.exp(logs[(*history[1:], word)])
            logs[(*history, word)] = math.log(discounted + spare * lower_order)
    return NGram(logs, backoffs)


def covering(model: NGram, words: Iterable[str]) -> NGram:
    """The model with a small probability for each of these words that it lacks."""
    floor: dict[Words, float] = {(word,): _UNKNOWN_WORD for word in words}
    return NGram(floor | model.log_probabilities, model.backoffs)


@dataclass(frozen=True, eq=False)
class Automaton:
    """An n-gram model over numbered words, with a state per history. State 0 has no history."""

    start: int
    words: int
    keys: np.ndarray
    """``state * words + word`` for each listed n-gram, sorted."""
    targets: np.ndarray
    log_probabilities: np.ndarray
    backoff_targets: np.ndarray
    backoffs: np.ndarray
    endings: np.ndarray
    """The log probability of the sentence ending in each state."""


def automaton(model: NGram, words: Words, order: int) -> Automaton:
    """The model's n-grams over these words, up to this order."""
    numbers = {word: number for number, word in enumerate(words)}
    spoken = {*numbers, SENTENCE_START, SENTENCE_END}
    grams = [g for g in model.log_probabilities if len(g) <= order and spoken.issuperset(g)]
    weighted = [h for h, cost in model.backoffs.items() if cost and spoken.issuperset(h)]
    histories = {(), *(gram[:-1] for gram in grams)}
    histories.update(h for h in weighted if len(h) < min(order, model.order))
    states = {history: number for number, history in enumerate(sorted(histories))}

    def state_after(history: Words) -> int:
        while history not in states:
            history = history[1:]
        return states[history]

    grams = [gram for gram in grams if gram[-1] in numbers]
    keys = np.array([states[gram[:-1]] * len(words) + numbers[gram[-1]] for gram in grams])
    by_key = keys.argsort()
    # A model that never mentions the end of a sentence charges nothing for it.
    ends = (SENTENCE_END,) in model.log_probabilities
    return Automaton(
        start=state_after((SENTENCE_START,)),
        words=len(words),
        keys=keys[by_key],
        targets=np.array([state_after(gram) for gram in grams])[by_key],
        log_probabilities=np.array([model.log_probabilities[gram] for gram in grams])[by_key],
        backoff_targets=np.array([state_after(history[1:]) for history in states]),
        backoffs=np.array([model.backoffs.get(history, 0.0) for history in states]),
        endings=np.array([model.log_probability(h, SENTENCE_END) if ends else 0.0 for h in states]),
    )
