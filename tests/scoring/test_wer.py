import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from workbench.errors import InputError
from workbench.records.corpus import Utterance
from workbench.scoring.wer import Score, paired_test, score, verdict


def with_errors(errors, speakers, words=10):
    counts = np.zeros((len(errors), 3), int)
    counts[:, 0] = errors
    ids = tuple(map(str, range(len(errors))))
    return Score(ids, tuple(speakers), np.broadcast_to(words, len(errors)), counts)


def test_a_case_worked_by_hand():
    said = {"a": "A B C D", "b": "E F", "c": "", "unheard": "G H"}
    heard = {"a": ("A", "X", "C", "D"), "b": ("E", "F"), "c": ("Y",)}
    result = score([Utterance(id, Path(), tuple(text.split())) for id, text in said.items()], heard)
    summary = result.summary()
    low, high = summary.pop("interval")
    assert summary == {
        "errors": 4,
        "words": 8,
        "substitutions": 1,
        "deletions": 2,
        "insertions": 1,
        "wer": 50,
        "unit": "utterances",
        "sample_size": 4,
    }
    assert str(result) == f"50.0% ({low:.1f} to {high:.1f}), 4/8"


@pytest.mark.parametrize("utterances", [[], [Utterance("a", Path())]])
def test_no_words_give_plain_numbers(utterances):
    result = score(utterances, {"a": ("X",)})
    assert json.loads(json.dumps(result.summary(), allow_nan=False))["errors"] == len(utterances)
    assert paired_test(result, result).p_value == 1


def test_the_interval_is_the_textbook_one_for_many_utterances():
    errors = np.random.default_rng(0).binomial(10, 0.2, 500)
    result = with_errors(errors, [None] * 500)
    margin = 1.96 * 10 * errors.std(ddof=1) / np.sqrt(500)
    assert result.interval == pytest.approx((result.wer - margin, result.wer + margin), abs=0.1)


def twice(once):
    """As when two folds share their dev speakers."""
    arrays = (np.concatenate([values, values]) for values in (once.words, once.counts))
    return Score(once.ids * 2, once.speakers * 2, *arrays)


@pytest.mark.parametrize(
    ("speakers", "unit", "sample_size"),
    [
        ("aabb", "speakers", 2),
        (["a", "b", None, None], "speakers", 3),
        ("aaaa", "utterances", 4),
        (["a", "a", None, None], "utterances", 4),
        ([None] * 4, "utterances", 4),
    ],
)
def test_two_named_speakers_make_the_speaker_the_unit(speakers, unit, sample_size):
    result = with_errors([1, 2, 3, 4], speakers)
    assert (result.unit, result.sample_size) == (unit, sample_size)


def test_either_system_may_name_the_speakers():
    named, unnamed = with_errors([1] * 8, "aaaabbbb"), with_errors([2] * 8, [None] * 8)
    assert paired_test(named, unnamed).p_value == paired_test(unnamed, named).p_value == 0.5


@pytest.mark.parametrize("speakers", ["aabbccdd", [None] * 8])
def test_utterances_scored_twice_are_no_more_evidence(speakers):
    one, other = with_errors([1] * 8, speakers), with_errors([0, 1] * 4, speakers)
    assert twice(one).interval == pytest.approx(one.interval)
    assert paired_test(twice(one), twice(other)) == paired_test(one, other)


def test_one_utterance_has_no_interval():
    result = with_errors([1], "a", 4)
    assert str(result) == "25.0% (no interval), 1/4"
    assert result.summary()["interval"] is None
    assert paired_test(result, with_errors([0], "a", 4)).interval is None


@pytest.mark.parametrize("speakers", [[None] * 9, "aaabbbccc"])
def test_no_errors_give_the_exact_binomial_interval(speakers):
    expected = 100 * stats.binomtest(0, 63).proportion_ci().high
    assert with_errors([0] * 9, speakers, 7).interval == pytest.approx((0, expected))


@pytest.mark.parametrize("errors", [0, 2, 10, 25])
@pytest.mark.parametrize("speakers", ["ab", "abcdefgh"])
def test_speakers_who_agree_exactly_still_leave_doubt(errors, speakers):
    result = with_errors([errors] * len(speakers), speakers)
    low, high = result.interval
    assert 0 <= low <= result.wer < high - 1
    low, high = paired_test(result, result).interval
    assert low < -1 and high > 1


@pytest.mark.parametrize(
    ("changes", "p_value"),
    [([0, -4, 0, 0, -1, -3, -3, -6], 0.0625), ([-9] * 8, 2 / 2**8), ([-9, -7, -8, -9, 1], 0.125)],
)
def test_p_values_worked_by_hand(changes, p_value):
    speakers = "abcdefgh"[: len(changes)]
    before, after = (
        with_errors(np.add(10, n), speakers, 90) for n in ([0] * len(changes), changes)
    )
    assert paired_test(before, after).p_value == p_value


def test_five_speakers_get_no_verdict():
    assert verdict(0.0625, 5, "speakers").startswith("Too few speakers")
    assert "chance (p = 0.0625)" in verdict(0.0625, 6, "speakers")
    assert "significant (p < 0.001)" in verdict(1e-5, 20, "speakers")


def test_the_order_of_the_utterances_does_not_matter():
    one, other = (
        with_errors([5, 4, 3, 2, 9, 9], "abcdef"),
        with_errors([4, 3, 2, 1, 8, 8], "abcdef"),
    )
    turned = Score(other.ids[::-1], other.speakers[::-1], other.words, other.counts[::-1])
    assert paired_test(one, turned) == paired_test(one, other)


@pytest.mark.parametrize("n_speakers", [2, 3, 6, 12, 30])
@pytest.mark.parametrize("unevenness", [0, 1])
def test_simulated_speakers_give_few_false_alarms_and_intervals_that_cover(n_speakers, unevenness):
    rng, speakers, outcomes = np.random.default_rng(0), list(map(str, range(n_speakers))), []
    for rate in [0.02, 0.5] * 200:
        words = np.ceil(200 * rng.lognormal(0, unevenness, n_speakers)).astype(int)
        expected = rate * words * rng.exponential(1, n_speakers)
        baseline, equal, better = (
            with_errors(
                rng.poisson(scale * rng.gamma(10, 0.1, n_speakers) * expected), speakers, words
            )
            for scale in (1, 1, 0.7)
        )
        tests = paired_test(baseline, equal), paired_test(baseline, better)
        for test in tests:
            low, high = test.interval
            assert (low > 0 or high < 0) == (test.p_value < 0.05)
        truths = zip((baseline, *tests), (100 * rate, 0, -30 * rate), strict=True)
        covered = [found.interval[0] <= truth <= found.interval[1] for found, truth in truths]
        outcomes.append([tests[0].p_value < 0.05, *covered])
    false_alarms, *coverage = np.mean(outcomes, axis=0)
    assert false_alarms <= 0.07
    assert min(coverage) >= 0.9


def test_a_steady_gain_is_found_among_very_different_speakers():
    errors = np.arange(3, 33, 3)
    baseline = with_errors(errors, "abcdefghij", 100)
    better = with_errors(errors - [1, 3] * 5, "abcdefghij", 100)
    result = paired_test(baseline, better)
    assert (result.difference, result.unit) == (-2, "speakers")
    assert -5 < result.interval[0] < result.interval[1] < -0.5
    assert result.p_value < 0.01
    assert paired_test(better, baseline).p_value == result.p_value


def test_other_utterances_are_refused():
    with pytest.raises(InputError, match="same utterances"):
        paired_test(with_errors([1], "a"), with_errors([1, 2], "ab"))
