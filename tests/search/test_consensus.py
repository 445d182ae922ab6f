from itertools import product

import jiwer
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.special import softmax

from workbench.records.hypothesis import Hypothesis
from workbench.search.consensus import consensus
from workbench.search.paths import best_path, lattice_of


def edits(one, other):
    counts = jiwer.process_words(" ".join(["x", *one]), " ".join(["x", *other]))
    return counts.substitutions + counts.deletions + counts.insertions


def decode_list(strings, chances):
    none = np.empty((0, 4), np.int32)
    entries = [Hypothesis(tuple(s), none, np.log(c)) for s, c in zip(strings, chances, strict=True)]
    lattice, _ = lattice_of(entries)
    return consensus(lattice, lattice.acoustic)


def test_the_consensus_can_be_a_string_that_no_path_says():
    found = decode_list(["AXC", "ABY", "ZBC"], [0.4, 0.3, 0.3])
    assert found.words == ("A", "B", "C")
    assert found.confidences == approx((0.7, 0.6, 0.7))
    assert found.expected_errors == approx(1.0)


def test_a_word_that_most_paths_hold_is_added():
    assert decode_list(["ACD", "ABCD", "ABCE"], [0.4, 0.3, 0.3]).words == tuple("ABCD")


@given(st.integers(0, 10**6))
def test_it_finds_the_fewest_expected_errors_among_rivals_slot_by_slot(seed):
    random, slots = np.random.default_rng(seed), ["AB", "CD", "EF"]
    strings = list(product(*slots))
    chances = random.dirichlet(np.ones(len(strings)))
    risks = {s: chances @ [edits(s, other) for other in strings] for s in strings}
    found = decode_list(strings, chances)
    assert found.words == min(risks, key=risks.get)
    assert found.expected_errors == approx(min(risks.values()))


def test_on_lattices_it_bounds_its_risk_and_beats_the_best_path(
    random_lattice, all_paths, words_of
):
    gains = []
    for seed in range(25):
        lattice = random_lattice(seed)
        paths = all_paths(lattice)
        chances = softmax([lattice.acoustic[path].sum() for path in paths])
        found = consensus(lattice, lattice.acoustic)
        likeliest = words_of(lattice, best_path(lattice, lattice.acoustic))
        risk, plain = (
            chances @ [edits(words, words_of(lattice, path)) for path in paths]
            for words in (found.words, likeliest)
        )
        assert risk <= found.expected_errors + 1e-6
        gains.append(plain - risk)
    assert np.mean(gains) > 0
