from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from workbench.hmm.model import Tying, contexts_of
from workbench.records.lattice import NULL
from workbench.records.lexicon import SILENCE, Lexicon
from workbench.search import decoder
from workbench.search.decoder import Beams, Weights, decode
from workbench.search.graph import GraphCompiler, sharing_models, with_contexts
from workbench.search.language import automaton, uniform
from workbench.search.paths import best_path, hypothesis_of, n_best
from workbench.search.states import state_bounds

# One-phone words, a word that is another's beginning, and a word with two pronunciations.
LEXICON = Lexicon({"NO": (("N", "OW"),), "OH": (("OW",),), "OWN": (("OW", "N"), ("N",))})
LOOP = GraphCompiler(LEXICON).grammar(automaton(uniform(LEXICON.words), LEXICON.words, 2))
WEIGHTS, WIDE, STATES = Weights(0.5, -0.3), Beams(1e4, 1e4), 7


def random_model(seed, frames, contexts):
    random, width = np.random.default_rng(seed), 3 if contexts else 1
    tying = Tying(random.integers(STATES, size=(width, 3, width, 3), dtype=np.uint16))
    transitions = np.log(random.dirichlet([3, 3], STATES))
    return tying, random.normal(scale=4, size=(frames, STATES)).astype(np.float32), transitions


def best_timing(states, scores, transitions):
    """Tries every way of giving each state one or more frames."""
    if len(states) > len(scores):
        return -np.inf
    cuts = combinations(range(1, len(scores)), len(states) - 1)
    edges = np.array([(0, *inner, len(scores)) for inner in cuts])
    running = np.vstack([0 * scores[:1], scores.cumsum(axis=0, dtype=float)])
    heard = (running[edges[:, 1:], states] - running[edges[:, :-1], states]).sum(axis=1)
    stays = (np.diff(edges) - 1) @ transitions[states, 0]
    return (heard + stays).max() + transitions[states, 1].sum()


def best_saying(words, tying, scores, transitions):
    """Tries every pronunciation, with and without each pause."""
    pause = [(), ("SIL",)]
    choices = [
        pause,
        *(choice for word in words for choice in (LEXICON.pronunciations[word], pause)),
    ]
    sayings = {sum(pieces, ()) for pieces in product(*choices)}
    sayings = [said for said in sayings if 0 < len(said) <= len(scores) // 3]
    numbered = [np.array([LEXICON.phone_numbers[phone] for phone in said]) for said in sayings]
    states = [tying.states(*contexts_of(phones).T).ravel() for phones in numbered]
    return (
        max(best_timing(sequence, scores, transitions) for sequence in states)
        if states
        else -np.inf
    )


def search(graph, tying, scores, transitions, beams=WIDE):
    graph = with_contexts(graph, right=tying.uses_context)
    graph = sharing_models(graph, tying.of_arcs(graph))
    return decode(graph, tying.of_arcs(graph), scores, transitions, WEIGHTS, beams)


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.integers(3, 11), st.booleans())
def test_viterbi_equals_trying_every_sentence(seed, frames, contexts):
    model = random_model(seed, frames, contexts)
    sentences = [words for size in range(4) for words in product(LEXICON.words, repeat=size)]
    acoustic = {words: best_saying(words, *model) for words in sentences}
    totals = {w: 0.5 * acoustic[w] - np.log(4) * (len(w) + 1) - 0.3 * len(w) for w in sentences}

    lattice = search(LOOP, *model)
    entries = n_best(lattice, WEIGHTS.of_arcs(lattice), 100)

    assert totals[entries[0].words] == approx(max(totals.values()))
    assert entries[0].acoustic == approx(acoustic[entries[0].words], abs=1e-4)
    for entry in entries:
        assert entry.acoustic <= acoustic[entry.words] + 1e-4
        assert entry.language == approx(-np.log(4) * (len(entry.words) + 1))


@given(st.integers(0, 10**6), st.lists(st.sampled_from(LEXICON.words), max_size=3), st.booleans())
def test_forced_alignment_equals_trying_every_timing(seed, words, contexts):
    model = random_model(seed, 12, contexts)
    expected = best_saying(words, *model)
    lattice = search(GraphCompiler(LEXICON).transcript(tuple(words)), *model)
    if expected == -np.inf:
        assert lattice is None
    else:
        best = hypothesis_of(lattice, best_path(lattice, lattice.acoustic))
        assert (best.words, best.acoustic) == (tuple(words), approx(expected, abs=1e-4))
        assert [0, *best.ends] == [*best.starts, 12]


@given(st.integers(0, 10**6))
def test_every_arc_knows_its_neighbours_across_words(all_paths, seed):
    tying, scores, transitions = random_model(seed, 10, True)
    graph = with_contexts(LOOP)
    lattice = decode(graph, tying.of_arcs(graph), scores, transitions, WEIGHTS, WIDE)
    for path in all_paths(lattice):
        spoken = lattice.take([arc for arc in path if lattice.phone[arc] != NULL])
        assert spoken.left.tolist() == [SILENCE, *spoken.phone[:-1]]
        assert spoken.right.tolist() == [*spoken.phone[1:], SILENCE]


@given(st.integers(0, 10**6), st.integers(3, 9))
def test_states_inside_a_phone_equal_trying_every_timing(seed, frames):
    tying, scores, transitions = random_model(seed, frames + 2, False)
    states = tying.table[0, :1, 0]
    _, totals = state_bounds([1], [frames + 1], states, scores, transitions)
    assert totals[0] == approx(best_timing(states[0], scores[1:-1], transitions), abs=1e-4)


@pytest.mark.parametrize("contexts", [False, True])
def test_sweeping_a_long_search_changes_nothing(monkeypatch, contexts):
    model, beams = random_model(0, 400, contexts), Beams(12, 5)
    whole = search(LOOP, *model, beams)
    monkeypatch.setattr(decoder, "_TIDY_FROM", 50)
    swept = search(LOOP, *model, beams)
    assert swept.acoustic == approx(whole.acoustic)
    assert swept.starts.tolist() == whole.starts.tolist()
