import numpy as np
from pytest import approx
from scipy.stats import lognorm

from workbench.records.hypothesis import Hypothesis
from workbench.segmental.durations import Durations
from workbench.segmental.places import PlacedPhones


def said(words, lengths):
    """One phone, the same one, for each word."""
    ends, count = np.cumsum(lengths).astype(int), len(words)
    segments = np.column_stack([[1] * count, np.append(0, ends[:-1]), ends, range(count)])
    return [Hypothesis(tuple(words), segments)]


def trained():
    random, words = np.random.default_rng(0), ["SHORT", "LONG"] * 50
    lengths = (np.tile([20, 60], 50) * random.lognormal(0, 0.25, (100, 100))).round()
    return Durations.of_phones(PlacedPhones.of_lists([said(words, own) for own in lengths]), 2)


def scores(model, words, lengths, best):
    return model.log_densities(
        *(PlacedPhones.of_lists([own]) for own in (said(words, lengths), best))
    )


def test_scores_are_each_words_own_log_normal():
    lengths, usual = np.array([15, 20, 30, 45, 60, 80]), said(["SHORT", "LONG"], [20, 60])
    found = scores(trained(), ["SHORT"] * 3 + ["LONG"] * 3, lengths, usual)
    expected = lognorm.logpdf(lengths, 0.25, scale=np.repeat([20, 60], 3))
    assert found - found[1] == approx(expected - expected[1], abs=0.1)


def test_a_slow_utterance_is_expected_to_stay_slow_and_a_new_word_is_like_the_rest():
    model, slow = trained(), said(["SHORT", "LONG"] * 20, [30, 90] * 20)
    assert scores(model, ["LONG"] * 3, [60, 85, 120], slow).argmax() == 1
    assert scores(model, ["NEW"] * 3, [20, 50, 120], slow).argmax() == 1
