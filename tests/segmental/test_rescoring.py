from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from workbench import Experiment
from workbench.experiment.second_pass import score_lattices, score_lists
from workbench.experiment.stages import uncached
from workbench.records.hypothesis import Hypothesis
from workbench.records.lattice import NULL
from workbench.search.paths import best_path, hypothesis_of, prune
from workbench.segmental.first_pass_segments import assign_segments
from workbench.segmental.places import PlacedPhones


@given(
    st.integers(0, 10**6), st.integers(1, 5), st.lists(st.integers(0, 2), min_size=1, max_size=4)
)
def test_sharing_out_first_pass_segments_equals_trying_every_way(seed, segments, phones):
    scores, phones = -np.random.default_rng(seed).exponential(3, (segments, 3)), np.array(phones)
    expected = max(
        scores[range(segments), phones[list(way)]].sum() - 2.0 * (len(phones) - len(set(way)))
        for way in combinations_with_replacement(range(len(phones)), segments)
    )
    assert assign_segments(scores, phones, 2.0) == approx(expected)


def test_phones_know_their_places_in_words():
    positions = [-1, 0, 0, 0, 1, -1, 2, 2]
    segments = np.column_stack([np.array(positions) + 1, range(8), range(1, 9), positions])
    placed = PlacedPhones.of_lists([[Hypothesis(("SIX", "A", "GO"), segments)]] * 2)
    assert placed.place.tolist() == [0, 1, 0, 2, 3, 0, 1, 2] * 2
    assert placed.word.tolist() == positions * 2


def every_path(lattice, node=0):
    if node == len(lattice.times) - 1:
        return [[]]
    arcs = np.flatnonzero(lattice.source == node)
    return [[arc, *rest] for arc in arcs for rest in every_path(lattice, lattice.target[arc])]


@pytest.mark.parametrize("first_pass", ["monophone", "triphone"])
def test_rescoring_a_lattice_equals_rescoring_each_of_its_paths(small, first_pass):
    experiment = Experiment(**small, first_pass=first_pass, mlp_weight="auto", mlp_width=16)
    scorers, weights = experiment.second_pass.scorers("dev"), experiment.first_pass.weights()
    alternatives = experiment.first_pass.alternatives("dev")
    combination, compared = experiment.combination(), 0
    combination = combination.with_weights(classifier_weight=1, mlp_weight=0.1, duration_weight=1)
    for number, whole in enumerate(alternatives.lattices[:6]):
        lattice, first_scores = prune(whole, weights.of_arcs(whole), most_arcs=70)
        paths = [best_path(lattice, first_scores), *every_path(lattice)[:200]]
        entries = [hypothesis_of(lattice, np.array(path)) for path in paths]
        thinned = replace(alternatives.take([number]), lattices=[lattice])
        listed = replace(thinned, lattices=None, lists=[entries])

        with uncached():
            by_arc = score_lattices(scorers, thinned, weights)[1].totals(combination)
            by_path = score_lists(scorers, listed.n_best(weights, 999, {}))

        assert [by_arc[path].sum() for path in paths] == approx(by_path.totals(combination))
        compared += len(paths) * (lattice.phone != NULL).any()
    assert compared > 30
