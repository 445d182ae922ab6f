import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.errors import InputError
from workbench.formats.text import normalise_words, read_text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("<s> Yes, go! </s>", "YES GO"),
        ("<s>no</s>", "NO"),
        ("“It’s an x-ray,” she said…", "IT'S AN X RAY SHE SAID"),
        ("'quoted'", "QUOTED"),
        ("0 21 007 1,200 3.14", "ZERO TWENTY ONE ZERO ZERO SEVEN ONE THOUSAND TWO HUNDRED "
         "THREE POINT ONE FOUR"),
        ("the 3rd, B52. 1,2", "THE THIRD B FIFTY TWO ONE TWO"),
        ("A(2) [noise] <sil> ++um++ [laughter], B", "A B"),
        ("cafe\u0301 straße", "CAFÉ STRASSE"),
        ("हिन्दी भाषा।", "हिन्दी भाषा"),
        ("NA null 5%", "NA NULL FIVE %"),
        (" ... ", ""),
    ],
)  # fmt: skip
def test_normalising(text, words):
    assert normalise_words(text) == tuple(words.split())


def test_known_tokens_stay_whole():
    known = {"A.M.", "NI3", "X-RAY", "'EM"}
    assert normalise_words("a.m., ni3 X-ray. 'em", known) == ("A.M.", "NI3", "X-RAY", "'EM")


def test_a_very_long_numeral_is_read_digit_by_digit():
    assert normalise_words("9" * 5000) == ("NINE",) * 5000


@given(st.text("abÉß'’-.,!?019 "))
def test_normalising_twice_changes_nothing(text):
    words = normalise_words(text)
    assert normalise_words(" ".join(words)) == words


def test_bom_line_ends_and_gzip(tmp_path):
    content = "\ufeffé\r\nb\rc".encode()
    (tmp_path / "a.txt").write_bytes(content)
    (tmp_path / "a.gz").write_bytes(gzip.compress(content))
    assert read_text(tmp_path / "a.txt") == read_text(tmp_path / "a.gz") == "é\nb\nc"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "a\ncafé\n".encode("cp1252"), r"a\.txt:2: not UTF-8"),
        ("a.txt", "a".encode("utf-16"), "not UTF-8"),
        ("a.gz", gzip.compress(b"some text", mtime=0)[:-9], "cannot be read"),
        ("other.txt", b"", "no such file"),
    ],
)
def test_refusals(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_text(tmp_path / name.replace("other", "a"))
