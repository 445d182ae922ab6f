from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.corpora.subsets import Cut, cut_splits
from workbench.errors import InputError
from workbench.records.corpus import Splits, Utterance


def utterances(prefix, count):
    """Each lasts a hundredth of an hour."""
    return tuple(
        Utterance(f"{prefix}{n}", Path("a.wav"), (), f"s{n % 5}", end=36) for n in range(count)
    )


WHOLE = Splits(utterances("a", 40), utterances("b", 10), utterances("c", 10))


@given(st.integers(1, 50), st.integers(1, 50), st.integers(0, 9))
def test_a_smaller_cut_lies_inside_a_larger(first, second, seed):
    counts = sorted([first, second])
    small, large = (cut_splits(WHOLE, Cut(count / 100), seed) for count in counts)
    assert [len(small.train), len(large.train)] == [min(count, 40) for count in counts]
    assert set(small.train) <= set(large.train)
    assert (small.dev, small.test) == (WHOLE.dev, WHOLE.test)


def test_the_seed_draws_training_speakers_but_not_held_out_speech():
    cuts = [cut_splits(WHOLE, Cut(0, 2, 0.03), seed) for seed in range(5)]
    assert {(len({u.speaker for u in cut.train}), len(cut.train)) for cut in cuts} == {(2, 16)}
    assert len({cut.train for cut in cuts}) > 1
    assert [len(test) for test in {cut.test for cut in cuts}] == [3]
    assert "The test set is cut to 3 of its 10 utterances." in cuts[0].notes


def test_speakers_must_be_named_to_be_counted():
    with pytest.raises(InputError, match="a has no speaker"):
        cut_splits(Splits((Utterance("a", Path("a.wav")),), (), ()), Cut(0, 2), 0)
