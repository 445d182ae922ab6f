import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.formats.spelling import Spelling, composed


@pytest.mark.parametrize(
    ("lexicon", "word", "found"),
    [
        ("z Z", "Z", "Z"),
        ("z", "Z", "z"),
        ("it IT", "It", "it"),
        ("Polish polish", "POLISH", None),
        ("sıra sira", "Sıra", "sıra"),
        ("sıra sira", "SİRA", "sira"),
        ("sıra sira", "SIRA", None),
        ("sira", "sıra", None),
        ("ılık", "Ilık", "ılık"),
        ("SIRA", "sıra", "SIRA"),
        ("sass", "saß", None),
        ("saß sass", "SAẞ", "saß"),
        ("SASS", "saß", "SASS"),
        ("οδός", "ΟΔΌΣ", "οδός"),
        ("l'été", "L’E\u0301TE\u0301", "l'été"),
        ("ete", "ÉTÉ", None),
    ],
)
def test_finding(lexicon, word, found):
    assert Spelling.of(lexicon.split()).find(word) == found


def test_an_unknown_word_is_put_in_capitals_only_beside_capitals():
    assert [Spelling.of(known)("New") for known in ([], ["OLD"], ["old"])] == ["NEW", "NEW", "New"]


words = st.text("aAsSßẞıiIİσςΣΐǆǅŉﬁяЯ好", min_size=1, max_size=4)


@given(st.sets(words))
def test_no_two_words_of_a_lexicon_merge(lexicon):
    assert all(Spelling.of(lexicon)(word) == word for word in lexicon)


@given(words)
def test_a_lexicon_in_capitals_has_the_word_in_any_case(word):
    capitals = composed(word.upper())
    assert Spelling.of([capitals]).find(word) == capitals
