"""The phone network: what may be said under a unigram, with the words dropped."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
lazy import kaldifst

from workbench.records.hypothesis import Hypothesis
from workbench.records.lattice import NULL
from workbench.records.lexicon import SILENCE, Lexicon
from workbench.search.graph import Graph

Spoken = tuple[str, tuple[int, ...]]
"""A word, and the numbers of the phones that it is said with."""


@dataclass(frozen=True)
class Unigram:
    """The log probability of each word together with each of its pronunciations."""

    log_probabilities: dict[Spoken, float]
    ending: float

    @classmethod
    def estimate(cls, lexicon: Lexicon, alignments: Iterable[Hypothesis]) -> Unigram:
        """Over the words that were said. Each of their pronunciations starts with a count of 1."""
        sentences = [_spoken(alignment) for alignment in alignments]
        counts = Counter(spoken for sentence in sentences for spoken in sentence)
        for word in {word for word, _ in counts}:
            for phones in lexicon.pronunciations[word]:
                counts[word, tuple(lexicon.phone_numbers[phone] for phone in phones)] += 1
        total = counts.total() + len(sentences)
        logs = {spoken: math.log(counts[spoken] / total) for spoken in sorted(counts)}
        return cls(logs, math.log(len(sentences) / total))

    def score(self, alignment: Hypothesis) -> float:
        return sum(map(self.log_probabilities.__getitem__, _spoken(alignment)), self.ending)


def phone_network(unigram: Unigram) -> Graph:
    """A determinised, minimised loop over the pronunciations, with optional silence between."""
    # Labels from `marker` up stand for no sound. Each word ends in one, and homophones in
    # different ones: without them, determinising NO, OWN and OH would never end.
    marker = 1 + max([SILENCE, *(p for _, phones in unigram.log_probabilities for p in phones)])
    after_word, before_word, final = range(3)
    arcs = [
        (after_word, before_word, SILENCE, 0.0),
        (after_word, before_word, marker, 0.0),
        (before_word, final, marker, unigram.ending),
    ]
    homophones: Counter[tuple[int, ...]] = Counter()
    for (_, phones), log_probability in unigram.log_probabilities.items():
        if not phones:  # an alignment gives a word that is pronounced as silence no phones
            continue
        state = before_word
        for phone in phones:
            arcs.append((state, len(arcs), phone, 0.0))
            state = len(arcs) - 1
        arcs.append((state, after_word, marker + homophones[phones], log_probability))
        homophones[phones] += 1

    # OpenFst keeps label 0 for epsilon, and its weights are costs.
    lines = [f"{source} {target} {label + 1} {-log:.7f}" for source, target, label, log in arcs]
    network = kaldifst.compile("\n".join([*lines, f"{final}\n"]), acceptor=True)
    network = kaldifst.determinize(network)
    kaldifst.minimize(network)

    # A graph has one first and one last node of its own, so the network's move up by one.
    last = network.num_states + 1
    rows = [(0, network.start + 1, marker, 0.0)]
    for state in range(network.num_states):
        for arc in kaldifst.ArcIterator(network, state):
            rows.append((state + 1, arc.nextstate + 1, arc.ilabel - 1, -arc.weight.value))
        if (cost := network.final(state).value) < math.inf:
            rows.append((state + 1, last, marker, -cost))
    source, target, label, language = np.transpose(rows)
    sound, none = np.where(label < marker, label, NULL), np.full(len(rows), NULL)
    return Graph.of(
        (), last + 1, source=source, target=target, phone=sound, word=none, language=language
    )


def _spoken(alignment: Hypothesis) -> list[Spoken]:
    phones: list[list[int]] = [[] for _ in alignment.words]
    for phone, _, _, position in alignment.segments.tolist():
        if position >= 0:
            phones[position].append(phone)
    return list(zip(alignment.words, map(tuple, phones), strict=True))
