import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.special import logsumexp, softmax

from workbench.search.paths import best_path, forward_backward, lattice_of, n_best, prune

seeds = st.integers(0, 10**6)


@given(seeds)
def test_forward_backward_equals_the_sum_over_paths(random_lattice, all_paths, seed):
    lattice = random_lattice(seed)
    scores, values, paths = 5 * lattice.acoustic, lattice.language, all_paths(lattice)
    uses = np.array([np.isin(np.arange(len(lattice)), path) for path in paths])
    chances, totals = softmax(uses @ scores), uses @ values

    found = forward_backward(lattice, scores, values)

    assert found.log_total == approx(logsumexp(uses @ scores))
    assert found.arcs == approx(chances @ uses)
    assert found.mean == approx(chances @ totals)
    assert found.arc_means == approx((chances * totals) @ uses / (chances @ uses))


@given(seeds)
def test_best_path_is_the_best_of_all(random_lattice, all_paths, seed):
    lattice = random_lattice(seed)
    expected = max(all_paths(lattice), key=lambda path: lattice.acoustic[path].sum())
    assert best_path(lattice, lattice.acoustic).tolist() == expected


@given(seeds, st.integers(1, 40), st.sampled_from([{}, {"A": "A", "B": "A"}]))
def test_n_best_gives_the_best_distinct_strings(random_lattice, all_paths, words_of, seed, n, same):
    lattice, best = random_lattice(seed), {}
    for path in sorted(all_paths(lattice), key=lambda path: -lattice.acoustic[path].sum()):
        words = words_of(lattice, path)
        best.setdefault(tuple(same.get(w, w) for w in words), (words, lattice.acoustic[path].sum()))
    expected = list(best.values())[:n]

    found = n_best(lattice, lattice.acoustic, n, same)

    assert [h.words for h in found] == [words for words, _ in expected]
    assert [h.acoustic for h in found] == approx([score for _, score in expected])


@given(seeds, st.floats(0, 4))
def test_pruning_keeps_just_the_arcs_of_paths_within_the_beam(
    random_lattice, all_paths, seed, beam
):
    lattice = random_lattice(seed)
    paths = [(lattice.acoustic[path].sum(), path) for path in all_paths(lattice)]
    near = sorted({arc for score, path in paths if score >= max(paths)[0] - beam for arc in path})
    kept, _ = prune(lattice, lattice.acoustic, beam=beam)
    assert kept.language.tolist() == lattice.language[near].tolist()
    assert kept.starts.tolist() == lattice.starts[near].tolist()


@given(seeds)
def test_a_list_laid_out_as_a_lattice_gives_the_list_back(random_lattice, seed):
    lattice = random_lattice(seed)
    entries = n_best(lattice, lattice.acoustic, 10)
    laid_out, _ = lattice_of(entries)
    assert [h.words for h in n_best(laid_out, laid_out.acoustic, 10)] == [h.words for h in entries]
