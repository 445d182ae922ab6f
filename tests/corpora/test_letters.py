import pytest

from workbench.corpora.check import check_corpus
from workbench.corpora.loading import load_corpus
from workbench.corpora.pronunciations import LETTERS, pronounce, respell


@pytest.mark.parametrize(
    ("text", "letters"),
    [
        ("Ёж, ещё!", "ё ж | е щ ё"),
        ("Kır kir İz", "k ı r | k i r | i z"),
        ("Maße l’e\u0301te\u0301", "m a ß e | l é t é"),
        ("किताब", "क ि त ा ब"),
        ("한", "\u1112 \u1161 \u11ab"),
        ("ΟΔΟΣ οδος", "ο δ ο ς | ο δ ο ς"),
    ],
)
def test_any_alphabet(write, text, letters):
    words = load_corpus(str(write({"a.wav": None, "a.txt": text})), LETTERS).utterances[0].words
    known = pronounce(words, LETTERS).pronunciations
    assert " | ".join(" ".join(known[word][0]) for word in words) == letters


def test_numerals_are_not_read_as_english_and_unknown_words_suggest_letters(write):
    root = write({"a.wav": None, "a.txt": "дом 21"})
    assert "a.txt:1: 21 has a digit or no letter." in str(check_corpus(str(root), LETTERS))
    assert "`letters` spells" in str(check_corpus(str(root)))


def test_a_model_of_letters_spells_new_words():
    known = pronounce(["net"], LETTERS)
    spelt = respell({"Ten", "tea"}, known.phones, [known, None]).pronunciations
    assert spelt["Ten"] == (("t", "e", "n"),)
    assert "tea" not in spelt
