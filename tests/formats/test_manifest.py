import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.errors import InputError
from workbench.formats.manifest import read_manifest

CLEAN = "audio,text,speaker,split,end\nd/é 1.wav,NO,NA,train,1.5\nb.wav,NULL ON,ann,test,\n"
VARIANTS = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace("1.5", "1,5"),
    "tabs": CLEAN.replace(",", "\t"),
    "blank rows": CLEAN.replace("\n", "\n\n,,,,\n"),
    "title": 'My audio, "2024\n\n' + CLEAN,
    "other case": CLEAN.replace("audio,text", "Audio,TEXT").replace("train", "Train"),
    "extra columns": "".join(f"x,{line},y\n" for line in CLEAN.splitlines()),
    "padding": CLEAN.replace(",", " , "),
    "repeated header": CLEAN.replace("\nb.wav", "\naudio,text,speaker,split,end\nb.wav"),
    "other names for sets": CLEAN.replace("train", "training").replace("test", "eval"),
    "backslashes": CLEAN.replace("/", "\\"),
}


def read(folder, text, **options):
    (folder / "m.csv").write_bytes(text.encode())
    return read_manifest(folder / "m.csv", **options)


@pytest.mark.parametrize("variant", VARIANTS)
def test_variants_read_as_the_clean_file(tmp_path, variant):
    listing = read(tmp_path, VARIANTS[variant])
    assert listing.problems == []
    assert [(u.audio, u.words, u.speaker, u.split, u.end) for u in listing.utterances] == [
        (tmp_path / "d" / "é 1.wav", ("NO",), "NA", "train", 1.5),
        (tmp_path / "b.wav", ("NULL", "ON"), "ann", "test", None),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no line names an audio column"),
        ("path,sentence\na.wav,no\n", "no line names an audio column"),
        ("audio\na.wav\n", "csv:1: has no text column"),
        ("audio,text,Text\n", "two columns are named text"),
    ],
)
def test_unusable_headers(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_text_is_optional_for_transcribing(tmp_path):
    (utterance,) = read(tmp_path, "audio\na.wav\n", transcripts=False).utterances
    assert (utterance.audio.name, utterance.words) == ("a.wav", ())


def test_every_bad_row_is_named_by_its_line(tmp_path):
    rows = {
        "a.wav,,,,yes, no": "has 6 cells",
        ",,,,no": "names no audio",
        "a.wav,other,,,no": "split is 'other'",
        "a.wav,,2,1,no": "start '2' and end '1'",
        "a.wav,,nan,,no": "start 'nan'",
        "a.wav": "has 1 cells",
        'a.wav,,,,"no': "Close each quote",
    }
    listing = read(tmp_path, 'audio,split,start,end,text\nok.wav,,,,"a\nb"\n' + "\n".join(rows))
    assert [u.words for u in listing.utterances] == [("a", "b")]
    for line, (problem, cause) in enumerate(zip(listing.problems, rows.values(), strict=True), 4):
        assert f"m.csv:{line}: " in problem
        assert cause in problem


@given(st.lists(st.text('aé ,;\t"\n|=<')), st.sampled_from(",;\t"))
def test_write_then_read(tmp_path_factory, texts, delimiter):
    path = tmp_path_factory.mktemp("manifest") / "m.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = [("text", "audio"), *((text, "a.wav") for text in texts)]
        csv.writer(file, delimiter=delimiter).writerows(rows)
    assert [u.words for u in read_manifest(path).utterances] == [tuple(t.split()) for t in texts]


QUOTED = ['"Yes, she said', "go", 'no more"', '"Stop" he said', 'a 5" nail', '"never closed', "end"]


@pytest.mark.parametrize("row", ["{audio}\t{text}", "{text}\t{audio}", "{audio}|{text}"])
def test_quotes_in_an_unquoted_table_are_text(tmp_path, row):
    rows = [row.format(audio=f"{n}.wav", text=text) for n, text in enumerate(QUOTED)]
    listing = read(tmp_path, "\n".join([row.format(audio="audio", text="text"), *rows]))
    assert listing.problems == []
    assert [" ".join(u.words) for u in listing.utterances] == QUOTED


def test_a_quote_that_would_merge_comma_separated_rows_is_named(tmp_path):
    listing = read(tmp_path, 'audio,text\na.wav,"yes\nb.wav,no\nc.wav,go"\n')
    assert [u.audio.name for u in listing.utterances] == ["b.wav", "c.wav"]
    assert "m.csv:2: has a stray quote" in listing.problems[0]
