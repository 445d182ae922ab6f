import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.errors import InputError
from workbench.formats.lexicon import read_lexicon

DIALECTS = {
    "sphinx": "<s> SIL\n++UM++ +UM+\nA   AH\nA(2)   EY\n'EM  AH M\n",
    "cmudict": ";;; notes\nA  AH0\nA(1)  EY1\nA(2)  EY2\n'em AH0 M # short for them\n",
    "kaldi": "!SIL sil\n<unk> spn\na ah\na ey\n'em ah m\n",
    "kaldi lexiconp": "!SIL 1 SIL\na 1 AH0\na 5e-01 EY1\n'em 1.0 AH0 M\n",
    "htk": "SENT-END [] sil\nA [A] 0.7 ah sp\nA [A] 0.3 ey sp\nA ah sil\n\\'EM [THEM] ah m sp\n",
    "montreal": "a\t0.99\t0.2\t1.5\t1.0\tAH0\na\t0.1\tEY1\n'em\tAH0 M\n[noise]\tspn\n",
    "montreal, some with 1": "a 1 0.3 1 1 AH0\na EY1\n'em 1 AH0 M\n",
    "montreal, only 1": "a\t1\tAH0\na\tEY1\n'em\tAH0 M\n",
    "spreadsheet": '\ufeff"a"\t"0,5"\t"AH0"\r\n\r\n"a"\t"0,5"\t"EY1"\r\n"’em"\t"1,0"\t"AH0 M"\r\n',
}


def read(folder, text):
    (folder / "words.dic").write_bytes(text.encode())
    return read_lexicon(folder / "words.dic").pronunciations


@pytest.mark.parametrize("dialect", DIALECTS)
def test_dialects_agree(tmp_path, dialect):
    entries = {word.upper(): said for word, said in read(tmp_path, DIALECTS[dialect]).items()}
    assert entries == {"A": (("AH",), ("EY",)), "'EM": (("AH", "M"),)}


def test_other_phone_sets_keep_case_and_digits(tmp_path):
    assert read(tmp_path, "eux 2\nsache s a S\n好 h ao3\ny 1 t\n\\303\\251 e\n") == {
        "eux": (("2",),),
        "sache": (("s", "a", "S"),),
        "好": (("h", "ao3"),),
        "y": (("1", "t"),),
        "é": (("e",),),
    }


def test_words_and_consonants_that_differ_in_case_stay_apart(tmp_path):
    assert read(tmp_path, "z z\nZ Z\n") == {"z": (("z",),), "Z": (("Z",),)}


def test_the_phone_1_is_told_from_a_probability(tmp_path):
    assert read(tmp_path, "a a\nty 0.5 t 1\nyt 1 t\nyk 1 0.2 1.0 1.0 1 k\n") == {
        "a": (("a",),),
        "ty": (("t", "1"),),
        "yt": (("1", "t"),),
        "yk": (("1", "k"),),
    }


def test_a_foreign_sound_does_not_bring_stress_digits_back(tmp_path):
    entries = read(tmp_path, "".join(f"{letter} EY1\n" for letter in "abcdefghij") + "bach B AA1 x")
    assert entries["bach"] == (("B", "AA", "x"),)


def test_every_bad_line_is_named(tmp_path):
    with pytest.raises(InputError, match=r"dic:2: B has no phones.*\n.*dic:3: .*holds a space"):
        read(tmp_path, "A EY\nB\nnew york\tN UW\n")


def test_a_file_without_words_is_refused(tmp_path):
    with pytest.raises(InputError, match="no pronunciations"):
        read(tmp_path, "<sil> SIL\n")


pronunciations = st.lists(st.sampled_from(["a", "A", "ʃ", "a:", "@", "i1"]), min_size=1).map(tuple)
variants = st.lists(pronunciations, min_size=1, max_size=3, unique=True).map(tuple)


@given(st.dictionaries(st.text("AaÉЯıiß'-.3", min_size=1), variants, min_size=1))
def test_write_then_read(tmp_path_factory, entries):
    lines = [
        f"{word}({number}) {' '.join(phones)}\n"
        for word in entries
        for number, phones in enumerate(entries[word])
    ]
    assert read(tmp_path_factory.mktemp("lexicon"), "".join(lines)) == entries
