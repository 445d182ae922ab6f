import jiwer
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from workbench.search.oracle import oracle_path
from workbench.search.paths import union


def distance(reference, words):
    # A word at the end of both changes nothing, and jiwer takes no empty reference.
    found = jiwer.process_words(" ".join([*reference, "."]), " ".join([*words, "."]))
    return found.substitutions + found.deletions + found.insertions


@given(st.integers(0, 10**6), st.lists(st.sampled_from("ABCD"), max_size=7), st.booleans())
def test_the_oracle_is_the_nearest_of_all_paths(
    random_lattice, all_paths, words_of, seed, reference, merged
):
    lattice, same = random_lattice(seed), {"D": "A"} if merged else {}
    strings = {words_of(lattice, path) for path in all_paths(lattice)}
    found = oracle_path(lattice, lattice.acoustic, tuple(reference), same).words
    said = [same.get(word, word) for word in reference]
    assert found in strings
    assert distance(said, found) == min(distance(said, words) for words in strings)


@given(st.integers(0, 10**6), st.integers(2, 6))
def test_a_union_has_the_paths_of_both_and_no_other(
    random_lattice, all_paths, words_of, seed, nodes
):
    def paths(lattice):
        return sorted((words_of(lattice, p), lattice.acoustic[p].sum()) for p in all_paths(lattice))

    first, second = random_lattice(seed), random_lattice(seed + 1, nodes, 2).with_own_words()
    joined = union([first, second])
    assert paths(joined) == sorted(paths(first) + paths(second))
    for arc, node in enumerate(joined.source):
        assert (np.flatnonzero(joined.target == node) < arc).all()
