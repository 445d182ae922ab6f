import math
from functools import cache
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.discriminative.network import Unigram, phone_network
from workbench.records.hypothesis import Hypothesis
from workbench.records.lattice import NULL
from workbench.records.lexicon import SILENCE, Lexicon

N, OW = 1, 2
TOLERANCE = 1e-4


def unigram_of(spellings, seed=0):
    logs = np.log(np.random.default_rng(seed).dirichlet(np.ones(len(spellings) + 1)))
    return Unigram({(f"W{i}", spelling): logs[i] for i, spelling in enumerate(spellings)}, logs[-1])


@cache
def in_network(graph, phones, node=0):
    """The probability of these phones, summed over all paths."""
    total = float(node == graph.nodes - 1 and not phones)
    for arc in range(graph.first_arcs[2 * node], graph.first_arcs[2 * node + 2]):
        sound = () if graph.phone[arc] == NULL else (graph.phone[arc],)
        if phones[: len(sound)] == sound:
            rest = in_network(graph, phones[len(sound) :], graph.target[arc])
            total += math.exp(graph.language[arc]) * rest
    return total


def as_words(unigram, phones):
    """The same, summed over all ways to cut the phones into words and single pauses."""

    @cache
    def of(rest):
        rest = rest[1:] if rest[:1] == (SILENCE,) else rest
        if not rest:
            return math.exp(unigram.ending)
        return sum(
            math.exp(log) * of(rest[len(spelling) :])
            for (_, spelling), log in unigram.log_probabilities.items()
            if rest[: len(spelling)] == spelling
        )

    return of(phones)


def check_every_string(unigram, longest):
    graph = phone_network(unigram)
    for length in range(longest + 1):
        for phones in product(range(3), repeat=length):
            assert in_network(graph, phones) == pytest.approx(
                as_words(unigram, phones), rel=TOLERANCE, abs=0
            )


def test_no_own_oh_and_a_homophone_keep_every_strings_weight():
    check_every_string(unigram_of([(N, OW), (OW, N), (OW,), (OW,)]), 6)


@given(
    st.lists(st.lists(st.integers(1, 2), min_size=1, max_size=3).map(tuple), min_size=1, max_size=6)
)
def test_any_small_lexicon_keeps_every_strings_weight(spellings):
    check_every_string(unigram_of(spellings), 4)


def test_words_share_their_beginnings_and_their_ends():
    graph = phone_network(unigram_of([(1, 2, 5, 6), (1, 3, 5, 6), (4, 5, 6)]))
    assert sorted(graph.phone[graph.phone != NULL]) == [SILENCE, 1, 2, 3, 4, 5, 6]


def test_five_thousand_words_make_a_small_deterministic_network():
    random = np.random.default_rng(0)
    spellings = [tuple(random.integers(1, 40, random.integers(1, 9)).tolist()) for _ in range(5000)]
    unigram = unigram_of(spellings)
    graph = phone_network(unigram)
    spoken = graph.phone != NULL
    assert len(set(zip(graph.source[spoken], graph.phone[spoken], strict=True))) == spoken.sum()
    assert spoken.sum() < 0.7 * sum(map(len, spellings))
    for phones in (spellings[0], spellings[1] + spellings[2], (*spellings[3], SILENCE)):
        assert in_network(graph, phones) == pytest.approx(
            as_words(unigram, phones), rel=TOLERANCE, abs=0
        )


def test_a_word_pronounced_as_silence_makes_no_empty_loop():
    lexicon = Lexicon({"A": (("X",),), "NOISE": (("SIL",),)})
    said = Hypothesis(("A", "NOISE"), np.array([[1, 0, 3, 0], [0, 3, 6, -1]]))
    unigram = Unigram.estimate(lexicon, [said])
    assert math.isfinite(unigram.score(said))
    assert in_network(phone_network(unigram), (1,)) == pytest.approx(2 / 5 * 1 / 5, rel=TOLERANCE)


def test_the_unigram_counts_each_pronunciation():
    lexicon = Lexicon({"A": (("X",), ("Y",)), "UNSAID": (("X", "Y"),)})
    said = Hypothesis(("A", "A"), np.array([[1, 0, 3, 0], [0, 3, 6, -1], [1, 6, 9, 1]]))
    unigram = Unigram.estimate(lexicon, [said])
    expected = {("A", (1,)): math.log(3 / 5), ("A", (2,)): math.log(1 / 5)}
    assert unigram.log_probabilities == pytest.approx(expected)
    assert unigram.score(said) == pytest.approx(math.log(3 / 5 * 3 / 5 * 1 / 5))
