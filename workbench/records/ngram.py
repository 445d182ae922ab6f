"""Back-off n-gram language models."""

import math
from dataclasses import dataclass
from functools import cached_property

from workbench.records.corpus import Words

SENTENCE_START = "<s>"
SENTENCE_END = "</s>"


@dataclass(frozen=True)
class NGram:
    """What an ARPA file holds, in natural logarithms."""

    log_probabilities: dict[Words, float]
    """Keyed by the history followed by the word."""
    backoffs: dict[Words, float]
    """Keyed by history. One that is absent costs nothing."""

    @cached_property
    def order(self) -> int:
        return max(map(len, self.log_probabilities))

    @cached_property
    def vocabulary(self) -> Words:
        unigrams = {gram[0] for gram in self.log_probabilities if len(gram) == 1}
        return tuple(sorted(unigrams - {SENTENCE_START, SENTENCE_END}))

    def log_probability(self, history: Words, word: str) -> float:
        """Log P(word | history), or minus infinity for a word outside the vocabulary."""
        history = history[max(0, len(history) - self.order + 1) :]
        cost = 0.0
        while (*history, word) not in self.log_probabilities:
            if not history:
                return -math.inf
            cost += self.backoffs.get(history, 0.0)
            history = history[1:]
        return cost + self.log_probabilities[(*history, word)]

    def score(self, words: Words) -> float:
        """The log probability of a whole sentence, its end included."""
        padded = (SENTENCE_START, *words, SENTENCE_END)
        return sum(
            self.log_probability(padded[max(0, i - self.order + 1) : i], padded[i])
            for i in range(1, len(padded))
        )
