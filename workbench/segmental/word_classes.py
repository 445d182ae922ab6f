"""A language model of hidden word classes, as one more score for N-best lists.

An n-gram learns little from a few thousand words. An HMM over words finds classes, such as letters
and numbers, whose order is learnt from far less text, and it remembers further back.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from workbench.arrays import offsets_of
from workbench.hmm.alignment import Aligned
from workbench.jit import jit
from workbench.parallel import parallel_map
from workbench.records.corpus import Words
from workbench.records.speech import Speech, TrainingSet
from workbench.segmental.candidates import Candidates
from workbench.segmental.combination import Prior

_CLASSES = 32
_MODELS = 8  # each finds other classes, and their mean predicts better than any one
_ROUNDS = 60
_WORD_PRIOR, _MOVE_PRIOR = 0.02, 0.1


@dataclass(frozen=True, eq=False)
class WordClasses:
    name: ClassVar[str] = "word_class"

    class Settings(NamedTuple):
        seed: int

    words: Words
    """Those of the training text. Two more numbers stand for any other word and for the end."""
    moves: np.ndarray
    """(models, classes + 1, classes). The last row begins a sentence."""
    emissions: np.ndarray
    """(models, words + 2, classes)."""

    @classmethod
    def fit(cls, training: TrainingSet, aligned: Aligned, settings: Settings) -> WordClasses:
        return cls.of_sentences(training.words, len(training.vocabulary), settings.seed)

    def prior(self, acoustic_scale: float) -> Prior:
        return Prior(0.5, 0.2)

    def score(self, speech: Speech, candidates: Candidates) -> np.ndarray:
        """Less the n-gram's score, so that its weight is its share of the language score."""
        sentences = [hypothesis.words for entries in candidates.lists for hypothesis in entries]
        return self.log_probabilities(sentences) - candidates.first_pass.language

    @classmethod
    def of_sentences(cls, sentences: Sequence[Words], vocabulary: int, seed: int) -> WordClasses:
        """Baum-Welch from several random starts, for a recogniser that knows this many words."""
        words = tuple(sorted(set().union(*sentences)))
        tokens, offsets = _numbered(sentences, words)

        def fit_one(number: int) -> tuple[np.ndarray, np.ndarray]:
            random = np.random.default_rng([seed, number])
            moves = (
                random.dirichlet(np.ones(_CLASSES), _CLASSES + 1)
                + np.eye(_CLASSES + 1, _CLASSES) / 2
            )
            emissions = random.gamma(3, size=(len(words) + 2, _CLASSES))
            for finished in range(_ROUNDS + 1):
                moves /= moves.sum(axis=1, keepdims=True)
                emissions /= emissions.sum(axis=0)
                if finished < _ROUNDS:
                    moves, emissions = _counts(tokens, offsets, moves, emissions)
            emissions[len(words)] /= max(1, vocabulary - len(words))
            return moves, emissions

        moves, emissions = zip(*parallel_map(fit_one, range(_MODELS), local=True), strict=True)
        return cls(words, np.array(moves), np.array(emissions))

    def log_probabilities(self, sentences: Sequence[Words]) -> np.ndarray:
        tokens, offsets = _numbered(sentences, self.words)
        models = zip(self.moves, self.emissions, strict=True)
        chances = sum(_forward(tokens, offsets, *model)[1] for model in models) / len(self.moves)
        return np.add.reduceat(np.log(chances), offsets[:-1])


def _numbered(sentences: Sequence[Words], words: Words) -> tuple[np.ndarray, np.ndarray]:
    numbers, other = {word: number for number, word in enumerate(words)}, len(words)
    tokens = [n for s in sentences for n in (*(numbers.get(word, other) for word in s), other + 1)]
    return np.array(tokens), offsets_of(np.array([len(s) + 1 for s in sentences]))


@jit
def _forward(
    tokens: np.ndarray, offsets: np.ndarray, moves: np.ndarray, emissions: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each token, its class given the tokens so far, and its chance given those before it."""
    classes = moves.shape[1]
    beliefs, chances = np.zeros((len(tokens), classes)), np.zeros(len(tokens))
    for sentence in range(len(offsets) - 1):
        for t in range(offsets[sentence], offsets[sentence + 1]):
            belief = beliefs[t]
            if t == offsets[sentence]:
                belief += moves[classes]
            else:
                for i in range(classes):
                    for j in range(classes):
                        belief[j] += beliefs[t - 1, i] * moves[i, j]
            belief *= emissions[tokens[t]]
            chances[t] = belief.sum()
            belief /= chances[t]
    return beliefs, chances


@jit
def _counts(
    tokens: np.ndarray, offsets: np.ndarray, moves: np.ndarray, emissions: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The expected number of each move and each emission, with their priors."""
    beliefs, chances = _forward(tokens, offsets, moves, emissions)
    moved, emitted = np.full(moves.shape, _MOVE_PRIOR), np.full(emissions.shape, _WORD_PRIOR)
    classes = moves.shape[1]
    after, onward = np.empty(classes), np.empty(classes)
    for sentence in range(len(offsets) - 1):
        after[:] = 1.0
        for t in range(offsets[sentence + 1] - 1, offsets[sentence] - 1, -1):
            for j in range(classes):
                emitted[tokens[t], j] += beliefs[t, j] * after[j]
                onward[j] = emissions[tokens[t], j] * after[j] / chances[t]
            if t == offsets[sentence]:
                moved[classes] += beliefs[t] * after
                break
            for i in range(classes):
                total = 0.0
                for j in range(classes):
                    total += moves[i, j] * onward[j]
                    moved[i, j] += beliefs[t - 1, i] * moves[i, j] * onward[j]
                after[i] = total
    return moved, emitted
