import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.errors import InputError
from workbench.formats.spelling import Spelling
from workbench.formats.transcripts import read_transcript_file, read_transcripts, write_trn
from workbench.formats.words import normalise_words


def read(folder, text, name="words"):
    (folder / name).write_bytes(text.encode())
    return spoken(folder / name)


def spoken(path):
    tokens = read_transcript_file(path, null_word="@").tokens
    return {id: normalise_words(" ".join(row), Spelling.of(())) for id, row in tokens.items()}


@pytest.mark.parametrize(
    "text",
    [
        ";; a comment\nété @ Two (a)\n\n(b)\n",
        "\ufeff<s> été two(2) </s> (a)\r\n<s> </s> (b)  \r\n",
        "été two (a -3466)\n (b 0)",
        "été two(a)\n(b)",
        "été two(2)(a)\n(b)",
        "a été two(2)\nb <s>(2)\n",
        "a été\ttwo\nb\n",
        "a\tété two\nb\t\n",
        '#!MLF!#\n"*/a.lab"\n!ENTER\n\\303\\251t\\303\\251\ntwo\n///\nother\n.\n"/x/b.rec"\n.\n',
    ],
)
def test_every_form_gives_the_same_words(tmp_path, text):
    assert read(tmp_path, text) == {"a": ("ÉTÉ", "TWO"), "b": ()}


def test_paths_may_hold_spaces(tmp_path):
    assert read(tmp_path, "my talk.wav\tyes\nb.wav\t\n") == {"my talk.wav": ("YES",), "b.wav": ()}


def test_a_bracketed_last_word_is_not_an_id(tmp_path):
    assert read(tmp_path, "a yes (laughs)\nb no\n") == {"a": ("YES", "LAUGHS"), "b": ("NO",)}
    assert read(tmp_path, "a.wav\tyes (x)\n") == {"a.wav": ("YES", "X")}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x (a)\ny (b)\nz\n", "words:3: no id"),
        ("x (a)\ny (a)\n", "words:2: the id 'a' appears twice"),
        ("{ x / y } (a)\n", "words:1: alternations"),
    ],
)
def test_refusals(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


@given(
    st.dictionaries(
        st.sampled_from(["a-1", "spk/é", "take 2", "take (1)", "001"]),
        st.lists(st.text("AaÉ'-.@{/}();*%40", min_size=1)).map(tuple),
    )
)
def test_trn_reads_back(tmp_path_factory, transcripts):
    path = tmp_path_factory.mktemp("trn") / "out.trn"
    write_trn(path, transcripts)
    assert read_transcripts(path) == transcripts


def test_other_tools_files(format_samples):
    trn, mlf = format_samples / "stm_trn", format_samples / "htk_mlf"
    cards = spoken(trn / "pocketsphinx__cards.hyp")
    assert cards == spoken(trn / "pocketsphinx__cards.transcription")
    assert cards["004"] == ("FIVE", "FIVE")
    turkish = read_transcripts(trn / "sctk__test.turkish.ref")
    assert [len(words) for words in turkish.values()] == [7, 7, 0]
    for name in ["htk__recout.mlf", "htk__testwords.mlf"]:
        assert spoken(mlf / name)["test1"] == ("NO", "THATS", "ALL")
    refused = {"tests.ref": "alternations", "tests.hyp": "alternations", "ref.stm": "STM"}
    for name, cause in refused.items():
        with pytest.raises(InputError, match=cause):
            read_transcripts(trn / f"sctk__{name}")
