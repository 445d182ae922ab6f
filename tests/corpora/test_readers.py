"""Corpora in other projects' layouts."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.corpora.check import check_corpus
from workbench.corpora.layouts import list_corpus
from workbench.corpora.loading import gather, load_corpus
from workbench.errors import InputError
from workbench.formats.alignments import read_alignments
from workbench.formats.textgrid import write_textgrid
from workbench.records.hypothesis import Interval

VOICE_HEADER = "client_id\tpath\tsentence_id\tsentence\tup_votes\n"


def rows(path, layout):
    corpus = load_corpus(str(path))
    assert corpus.layout == layout
    assert all(u.audio.is_file() for u in corpus.utterances)
    return [(u.id, " ".join(u.words), u.speaker, u.split) for u in corpus.utterances]


def mlf(**entries):
    bodies = (
        f'"*/{name}.lab"\n' + "\n".join([*text.split(), ".\n"]) for name, text in entries.items()
    )
    return "#!MLF!#\n" + "".join(bodies)


@pytest.mark.parametrize("case", [str.upper, str.lower])
def test_timit_in_either_case(write, case):
    files = {
        "train/dr1/faaa0/sx1.wav": None,
        "train/dr1/faaa0/sx1.txt": "0 9000 Not these.\n",
        "train/dr1/faaa0/sx1.wrd": "1600 3200 go\n3000 4800 home\n",
        "train/dr1/faaa0/sx1.phn": "0 1600 h#\n1600 3200 g\n",
        "test/dr2/mbbb0/sx1.wav": None,
        "test/dr2/mbbb0/sx1.txt": "0 9000 Yes, 2.\n",
        "doc/prompts.txt": "; not speech",
    }
    root = write({case(name): text for name, text in files.items()})
    assert rows(root, "TIMIT") == [
        ("FAAA0_SX1", "GO HOME", "FAAA0", "train"),
        ("MBBB0_SX1", "YES TWO", "MBBB0", "test"),
    ]
    assert read_alignments(root) == {"FAAA0_SX1": [("h#", 0, 0.1), ("g", 0.1, 0.2)]}


def test_librispeech(write):
    root = write(
        {
            "LibriSpeech/SPEAKERS.TXT": "; id | sex",
            "LibriSpeech/train-clean-5/19/198/19-198.trans.txt": "19-198-0 GO\n19-198-1 IT'S\n",
            "LibriSpeech/train-clean-5/19/198/19-198-0.flac": None,
            "LibriSpeech/train-clean-5/19/198/19-198-1.wav": None,
            "LibriSpeech/dev-other/84/12/84-12.trans.txt": "84-12-0 NO\r\n",
            "LibriSpeech/dev-other/84/12/84-12-0.flac": None,
        }
    )
    assert rows(root, "LibriSpeech") == [
        ("19-198-0", "GO", "19", "train"),
        ("19-198-1", "IT'S", "19", "train"),
        ("84-12-0", "NO", "84", "dev"),
    ]


def test_common_voice_quotes_are_text_and_columns_go_by_name(write):
    train = 'x\ta\t1\t"Go, he said\t2\ny\tb\t2\tand "stop"\t2\nz\tc\t3\tNo."\t2\n'
    root = write(
        {
            "en/train.tsv": VOICE_HEADER + train,
            "en/test.tsv": "\ufeffsentence\tpath\tclient_id\r\nYes\td.mp3\tw\r\n",
            "en/validated.tsv": VOICE_HEADER + train,
            **{f"en/clips/{name}.mp3": None for name in "abcd"},
        }
    )
    assert rows(root, "Common Voice") == [
        ("a", "GO HE SAID", "x", "train"),
        ("b", "AND STOP", "y", "train"),
        ("c", "NO", "z", "train"),
        ("d", "YES", "w", "test"),
    ]
    assert rows(root / "en/test.tsv", "Common Voice") == [("d", "YES", "w", "test")]
    (root / "en/test.tsv").unlink()
    write({"en/train.tsv": VOICE_HEADER})
    assert [split for *_, split in rows(root, "Common Voice")] == [None] * 3


def test_json_lines(write):
    def lines(*objects):
        return "".join(json.dumps(each) + "\n" for each in objects)

    part = {"audio_filepath": "wav/a.wav", "text": "go", "offset": 0.25, "duration": 0.5}
    moved = {"audio_filepath": "C:\\old\\wav\\b.wav", "text": "café", "duration": 0.9, "speaker": 0}
    root = write(
        {
            "lists/train_manifest.json": lines(part),
            "lists/test.jsonl": lines(moved),
            "lists/all.json": lines(part, moved),
            "config.json": "{}",
            "wav/a.wav": None,
            "wav/b.wav": None,
        }
    )
    assert rows(root, "JSON lines") == [
        ("a-00000250-00000750", "GO", None, "train"),
        ("b", "CAFÉ", "0", "test"),
    ]
    assert "lists/all.json" in " ".join(load_corpus(str(root)).notes)
    assert [u.end for u in gather(root / "lists/train_manifest.json")[0]] == [0.75]


def test_an_htk_project_from_another_machine(write):
    root = write(
        {
            "codetr.scp": "/home/x/train/s1.wav /home/x/mfc/s1.mfc\n",
            "train.scp": "/home/x/mfc/s1.mfc\n",
            "codetest.scp": '"test/s1.wav" "test mfc/s1.mfc"\n',
            "words.mlf": mlf(s1="sil GO sp HOME", s2="SPARE"),
            "testwords.mlf": mlf(s1="NO"),
            "phones0.mlf": mlf(s1="g ow"),
            "dict": "GO g ow sp\nHOME hh ow m sp\n",
            "train/s1.wav": None,
            "test/s1.wav": None,
        }
    )
    assert rows(root, "HTK") == [
        ("test_s1", "NO", None, "test"),
        ("train_s1", "GO HOME", None, "train"),
    ]
    corpus = load_corpus(str(root))
    assert corpus.lexicon == root / "dict"
    assert "No script lists 1 entries, as s2 of words.mlf." in corpus.notes


def test_an_mlf_names_the_corpus_and_folders_the_speakers(write):
    files = {"all.scp": "ann/a.wav\nx=bob/b.wav\n", "ann/a.wav": None, "bob/b.wav": None}
    root = write(files | {"said.mlf": mlf(a="GO", x="NO"), "heard.mlf": mlf(a="OH")})
    assert rows(root / "said.mlf", "HTK") == [("a", "GO", "ann", None), ("b", "NO", "bob", None)]
    with pytest.raises(InputError, match=r"which of heard\.mlf, said\.mlf holds the words"):
        load_corpus(str(root))


def test_festival_voices_and_labels(write):
    files = {
        "etc/txt.done.data": '; prompts\n( a1 "He said \\"go\\"." )\n',
        "wav/a1.wav": None,
        "lab/a1.lab": "separator ;\nnfields 1\n#\n0.25 125 pau\n0.5 125 s\n",
    }
    root = write(
        {f"{voice}/{name}": text for voice in ("bdl", "slt") for name, text in files.items()}
    )
    assert rows(root, "Festival") == [
        ("bdl_wav_a1", "HE SAID GO", "bdl", None),
        ("slt_wav_a1", "HE SAID GO", "slt", None),
    ]
    assert read_alignments(root / "slt/lab") == {"a1": [("pau", 0, 0.25), ("s", 0.25, 0.5)]}


def test_textgrid_tiers_are_speakers(write):
    root = write({"talk.wav": None, "aligned.wav": None})
    tiers = {
        "Persephone": [Interval("Go home.", 0.1, 0.4), Interval("yes", 0.5, 0.9)],
        "Bob": [Interval("no", 0.5, 0.9)],
        "Bob - words": [Interval("no", 0.6, 0.8)],
        "notes": [Interval("door", 0, 1)],
    }
    write_textgrid(root / "talk.TextGrid", tiers, 1)
    aligned = {
        "words": [Interval("b", 0, 0.5), Interval("c", 0.6, 1)],
        "phones": [Interval("B", 0, 1)],
    }
    write_textgrid(root / "aligned.TextGrid", aligned, 1)
    assert rows(root, "recordings with TextGrids") == [
        ("aligned", "B C", None, None),
        ("talk-00000100-00000400", "GO HOME", "Persephone", None),
        ("talk-Bob-00000500", "NO", "Bob", None),
        ("talk-Persephone-00000500", "YES", "Persephone", None),
    ]
    write({"talk.txt": "stop", "aligned.txt": "go"})
    assert [words for _, words, *_ in rows(root, "recordings")] == ["GO", "STOP"]


def test_a_recording_with_nothing_marked_is_transcribed_whole(write):
    root = write({"blank.wav": None, "phones.wav": None, "bare.wav": None})
    write_textgrid(root / "blank.TextGrid", {"Ann": []}, 1)
    write_textgrid(root / "phones.TextGrid", {"phone": [Interval("k", 0, 1)]}, 1)
    assert [u.id for u in gather(root, transcripts=False)[0]] == ["bare", "blank", "phones"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a/sx1.wav": None, "a/sx1.wrd": "0 9 go\n9 3 no"}, r"sx1\.wrd:2: expected a first"),
        ({"a/sx1.phn": "0 9 g"}, r"sx1\.phn: has no recording"),
        ({"1-2.trans.txt": "1-2-0 GO\n1-2-0 NO"}, r"txt:2: the id 1-2-0 is also at"),
        ({"1-2.trans.txt": "1-2-0 GO"}, r"txt:1: .*1-2-0\.flac: no such file"),
        ({"etc/txt.done.data": '( a "go" )\n( b go )'}, r"data:2: expected \( name"),
        ({"m.json": '{"audio_filepath": "a.wav", "text": "a"}\n{"audio'}, "json:2: is not a JSON"),
        ({"m.json": '{"audio_filepath": "a.wav", "text": 5}'}, "json:1: needs audio_filepath"),
        ({"m.json": '{"audio_filepath": "a", "text": "", "offset": -1}'}, "json:1: start '-1'"),
        ({"w.mlf": mlf(a="GO"), "a.scp": "\nb.wav"}, r"a\.scp:2: b is not in .*w\.mlf"),
        ({"w.mlf": mlf(a="GO"), "a.scp": "a=b.mfc[0,9]"}, r"a\.scp:1: expected a file"),
        ({"train.tsv": VOICE_HEADER + "x\ta", "clips/a.mp3": None}, "tsv:2: has 2 cells"),
        ({"a.wav": None, "a.TextGrid": "go"}, "cannot be read as a TextGrid"),
    ],
)
def test_a_fault_is_named_by_file_and_line(write, files, message):
    with pytest.raises(InputError, match=message):
        if problems := check_corpus(str(write(files))).problems:
            raise InputError("\n".join(problems))


def test_check_names_the_layout():
    assert "layout: manifest" in check_corpus("demo").summary


WORDS = st.lists(st.text("aé\\\"'(),;{", min_size=1, max_size=4), min_size=1, max_size=3)


@given(st.lists(WORDS, min_size=1, max_size=4), st.sampled_from(["\n", "\r\n", "\n\n"]))
def test_lists_give_back_their_words(sentences, end):
    texts = dict(enumerate(map(" ".join, sentences)))
    escaped = {n: text.replace("\\", "\\\\").replace('"', '\\"') for n, text in texts.items()}
    layouts = {
        "m.json": [json.dumps({"audio_filepath": f"{n}.wav", "text": t}) for n, t in texts.items()],
        "txt.done.data": [f'( {n} "{text}" )' for n, text in escaped.items()],
        "1-2.trans.txt": [f"1-2-{n} {text}" for n, text in texts.items()],
        "train.tsv": [VOICE_HEADER.strip(), *(f"x\t{n}\t1\t{t}\t2" for n, t in texts.items())],
    }
    for name, lines in layouts.items():
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "clips").mkdir()
            Path(folder, name).write_bytes(end.join(lines).encode("utf-8-sig"))
            listing = list_corpus(Path(folder), transcripts=True)
        assert listing.problems == []
        found = [" ".join(u.words) for u in listing.utterances]
        if name == "train.tsv":  # A cell that is wholly in quotes may have come from a spreadsheet.
            found, wanted = (
                [t.replace('"', "").split() for t in ts] for ts in (found, texts.values())
            )
            assert found == wanted
        else:
            assert found == list(texts.values())
