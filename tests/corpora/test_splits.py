from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.corpora.splits import fold_corpus, split_corpus
from workbench.errors import InputError
from workbench.records.corpus import Corpus, Utterance


def corpus_of(speakers, splits=None):
    splits = splits or [None] * len(speakers)
    utterances = (
        Utterance(f"u{number:03d}", Path("a.wav"), ("YES",), speaker, split)
        for number, (speaker, split) in enumerate(zip(speakers, splits, strict=True))
    )
    return Corpus("mine", tuple(utterances))


def speakers(splits):
    return [{u.speaker for u in part} for part in (splits.train, splits.dev, splits.test)]


def ids(splits):
    return [[u.id for u in part] for part in (splits.train, splits.dev, splits.test)]


@given(st.lists(st.sampled_from([*"abcde", None]), min_size=3), st.integers(0, 9))
def test_each_utterance_is_in_one_set_and_any_shortfall_is_noted(names, seed):
    corpus = corpus_of(names)
    splits = split_corpus(corpus, seed)
    assert all(ids(splits))
    assert sorted(i for part in ids(splits) for i in part) == [u.id for u in corpus.utterances]
    disjoint = None not in names and sum(map(len, speakers(splits))) == len(set(names))
    assert disjoint == (not splits.notes)
    assert disjoint or None in names or len(set(names)) < 3


def test_only_the_seed_changes_the_draw():
    corpus = corpus_of([f"s{number % 40}" for number in range(80)])
    other = Corpus("other", tuple(replace(u, words=()) for u in reversed(corpus.utterances)))
    assert list(map(len, speakers(split_corpus(corpus, 0)))) == [29, 5, 6]
    assert ids(split_corpus(corpus, 0)) == ids(split_corpus(other, 0))
    assert ids(split_corpus(corpus, 0)) != ids(split_corpus(corpus, 1))
    assert list(map(ids, fold_corpus(corpus, 5, 0))) == list(map(ids, fold_corpus(other, 5, 0)))


def test_declared_sets_are_kept_and_blanks_follow_their_speaker():
    splits = split_corpus(corpus_of("abccd", ["train", "dev", "test", None, None]), 0)
    assert speakers(splits) == [{"a", "d"}, {"b"}, {"c"}]
    assert splits.notes == ()


def test_a_speaker_in_train_and_test_is_stated():
    splits = split_corpus(corpus_of("aba", ["train", "dev", "test"]), 0)
    assert splits.notes == ("Speakers in both train and test: a.",)


@pytest.mark.parametrize(("name", "cause"), [("a", "only one speaker"), (None, "not given")])
def test_three_utterances_are_split_by_utterance(name, cause):
    splits = split_corpus(corpus_of([name] * 3), 0)
    assert list(map(len, ids(splits))) == [1, 1, 1]
    assert "by utterance" in splits.notes[0]
    assert cause in splits.notes[0]


def test_too_little_is_refused_with_how_much_is_needed():
    with pytest.raises(InputError, match="at least 3"):
        split_corpus(corpus_of("ab"), 0)
    with pytest.raises(InputError, match="from 2 to 4 folds"):
        fold_corpus(corpus_of("abcd"), 5, 0)


def test_folds_hold_out_each_speaker_once_and_never_touch_the_test_set():
    folds = fold_corpus(corpus_of("abcdefz" * 2, ([None] * 5 + ["dev", "test"]) * 2), 6, 0)
    assert sorted("".join(speakers(fold)[2]) for fold in folds) == list("abcdef")
    for fold in folds:
        assert list(map(len, speakers(fold))) == [4, 1, 1]
        assert set().union(*speakers(fold)) == set("abcdef")
