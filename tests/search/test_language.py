import math

from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from workbench.search.language import automaton, estimate
from workbench.search.ngram_rescoring import rescore_language

WORDS = ("A", "B", "C")
texts = st.lists(st.lists(st.sampled_from("AB"), max_size=6).map(tuple), min_size=1, max_size=8)


@given(texts, st.integers(2, 4), st.lists(st.sampled_from(WORDS), max_size=4))
def test_every_history_shares_out_all_the_probability(sentences, order, history):
    model = estimate(sentences, WORDS, order)
    chances = [math.exp(model.log_probability(("<s>", *history), w)) for w in (*WORDS, "</s>")]
    assert sum(chances) == approx(1)
    assert min(chances) > 0


def test_kneser_ney_worked_by_hand():
    model = estimate([("A", "B"), ("A",)], ["A", "B"], 2)
    # B continues one of four kinds of bigram, and follows one of A's two appearances.
    unigram = 0.25 / 4 + 0.75 * 3 / 4 / 3
    assert math.exp(model.log_probability(("A",), "B")) == approx(0.25 / 2 + 0.75 * unigram)


@given(texts, st.integers(2, 4), st.integers(0, 10**6))
def test_rescoring_gives_every_path_the_models_own_score(
    random_lattice, all_paths, words_of, sentences, order, seed
):
    model, before = estimate(sentences, WORDS, order), random_lattice(seed)
    after = rescore_language(before, automaton(model, WORDS, order))

    def paths_of(lattice):
        return sorted((words_of(lattice, p), lattice.acoustic[p].sum()) for p in all_paths(lattice))

    assert paths_of(after) == paths_of(before)
    for path in all_paths(after):
        assert after.language[path].sum() == approx(model.score(words_of(after, path)))
