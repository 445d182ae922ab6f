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
        "a.wav,eval,,,no": "split is 'eval'",
        "a.wav,,2,1,no": "start '2' and end '1'",
        "a.wav,,nan,,no": "start 'nan'",
        "a.wav": "has 1 cells",
        'a.wav,,,,"no\nb.wav,,,,no': "Close each quote",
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
