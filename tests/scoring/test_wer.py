import json
from pathlib import Path

import numpy as np
import pytest

from workbench.errors import InputError
from workbench.records.corpus import Utterance
from workbench.scoring.wer import Score, paired_test, score


def with_errors(errors, speakers, words=10):
    counts = np.zeros((len(errors), 3), int)
    counts[:, 0] = errors
    ids = tuple(map(str, range(len(errors))))
    return Score(ids, tuple(speakers), np.full(len(errors), words), counts)


def test_a_case_worked_by_hand():
    said = {"a": "A B C D", "b": "E F", "c": "", "unheard": "G H"}
    heard = {"a": ("A", "X", "C", "D"), "b": ("E", "F"), "c": ("Y",)}
    result = score([Utterance(id, Path(), tuple(text.split())) for id, text in said.items()], heard)
    summary = result.summary()
    low, high = summary.pop("interval")
    assert summary == {
        "errors": 4, "words": 8, "substitutions": 1, "deletions": 2, "insertions": 1, "wer": 50,
    }  # fmt: skip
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
    assert result.interval == pytest.approx((result.wer - margin, result.wer + margin), abs=0.06)


def test_speakers_are_drawn_once_there_are_eight():
    errors = np.repeat([0, 5] * 4, 20)
    by_speaker = with_errors(errors, np.repeat(list("abcdefgh"), 20))
    by_utterance = with_errors(errors, np.repeat(list("abcdefgg"), 20))
    assert (by_speaker.unit, by_utterance.unit) == ("speakers", "utterances")
    assert np.ptp(by_speaker.interval) > 3 * np.ptp(by_utterance.interval)


@pytest.mark.parametrize("n_speakers", [8, 20])
def test_equal_systems_raise_a_false_alarm_one_time_in_twenty(n_speakers):
    rng = np.random.default_rng(0)
    speakers = np.repeat(np.arange(n_speakers).astype(str), 10)
    alarms = []
    for _ in range(400):
        rates = rng.beta(2, 12, n_speakers) * rng.uniform(0.6, 1.4, (2, n_speakers))
        systems = [with_errors(rng.binomial(10, np.repeat(r, 10)), speakers) for r in rates]
        alarms.append(paired_test(*systems).p_value < 0.05)
    assert 0.02 < np.mean(alarms) < 0.075


def test_a_steady_gain_is_found_among_very_different_speakers():
    errors = np.arange(3, 33, 3)
    baseline = with_errors(errors, "abcdefghij", 100)
    better = with_errors(errors - [1, 3] * 5, "abcdefghij", 100)
    result = paired_test(baseline, better)
    assert (result.difference, result.unit) == (-2, "speakers")
    assert -3 < result.interval[0] < result.interval[1] < -1
    assert result.p_value < 0.01
    assert paired_test(better, baseline).p_value == result.p_value


def test_other_utterances_are_refused():
    with pytest.raises(InputError, match="same utterances"):
        paired_test(with_errors([1], "a"), with_errors([1, 2], "ab"))
