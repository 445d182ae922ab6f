import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.formats.spelling import Spelling
from workbench.formats.words import normalise_words

CAPITALS = Spelling.of(())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("<s> Yes, go! </s>", "YES GO"),
        ("<s>no</s>", "NO"),
        ("“It’s an x-ray,” she said…", "IT'S AN X RAY SHE SAID"),
        ("'quoted'", "QUOTED"),
        ("0 21 007", "ZERO TWENTY ONE ZERO ZERO SEVEN"),
        ("1,200 3.14", "ONE THOUSAND TWO HUNDRED THREE POINT ONE FOUR"),
        ("the 3rd, B52. 1,2", "THE THIRD B FIFTY TWO ONE TWO"),
        ("-7 (−2.5) .25 -.1", "MINUS SEVEN MINUS TWO POINT FIVE POINT TWO FIVE MINUS POINT ONE"),
        ("B-2 4-1 so--3 no.6 well...8", "B TWO FOUR ONE SO THREE NO SIX WELL EIGHT"),
        ("1.2.3", "ONE POINT TWO POINT THREE"),
        ("3/4, 6:00 1980s.", "3/4 6:00 1980S"),
        ("A(2) [noise] <sil> ++um++ [laughter], !SENT_END B", "A B"),
        ("a [door slams, 2 times] b[cough]c <lip smack>, d++uh oh++ {breath}", "A B C D"),
        ("a [loud [door] bang] b", "A B"),
        ("a < b > c [unclosed d", "A < B > C [UNCLOSED D"),
        ("cafe\u0301 straße", "CAFÉ STRASSE"),
        ("हिन्दी भाषा।", "हिन्दी भाषा"),
        ("NA null 5%", "NA NULL FIVE %"),
        (" ... ", ""),
    ],
)
def test_normalising(text, words):
    assert normalise_words(text, CAPITALS) == tuple(words.split())


@pytest.mark.parametrize(
    ("lexicon", "text", "words"),
    [
        ("A.M. NI3 X-RAY 'EM", "a.m., ni3 X-ray. 'em[noise]", "A.M. NI3 X-RAY 'EM"),
        ("z Z two", "Z, z-Z 2", "Z z Z two"),
        ("<lY >n no", "<lY, >n [oh no no]", "<lY >n"),
    ],
)
def test_a_lexicons_words_stay_whole_and_in_its_case(lexicon, text, words):
    assert normalise_words(text, Spelling.of(lexicon.split())) == tuple(words.split())


def test_a_very_long_numeral_is_read_digit_by_digit():
    assert normalise_words("9" * 5000, CAPITALS) == ("NINE",) * 5000


@given(st.text("abÉß'’-.,!?019 []"))
def test_normalising_twice_changes_nothing(text):
    words = normalise_words(text, CAPITALS)
    assert normalise_words(" ".join(words), CAPITALS) == words
