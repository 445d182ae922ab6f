import subprocess
import sys

import kaldiio
import numpy as np
import pytest

from workbench.corpora.loading import load_corpus
from workbench.errors import InputError
from workbench.formats.features import read_features


def contents(path, **options):
    utterances = load_corpus(str(path), **options).utterances
    return [(u.id, " ".join(u.words), u.speaker, u.split) for u in utterances]


def problems(path):
    with pytest.raises(InputError) as error:
        load_corpus(str(path))
    return str(error.value)


def test_ids_are_distinct_and_independent_of_place_and_order(write):
    names = ["a/1.wav", "b/1.wav", "take (2).wav", "x y.wav", "x_y.wav", "c.wav", "c.flac"]
    rows = [f"{name},{number}" for number, name in enumerate(names)]
    root = write(
        {
            "here/m.csv": "\n".join(["audio,text", *rows]),
            "far/away/m.csv": "\n".join(["audio,text", *reversed(rows)]),
        }
    )
    assert contents(root / "here/m.csv") == contents(root / "far/away/m.csv")
    ids = {row[0] for row in contents(root / "here/m.csv")}
    assert len(ids) == len(names)
    assert ids > {"a_1", "b_1", "take__2_"}


def test_parts_of_a_recording_are_in_order_of_time(write):
    root = write({"m.csv": "audio,text,start,end\na.wav,two,10,11\na.wav,one,9,10\n"})
    assert [row[1] for row in contents(root / "m.csv")] == ["ONE", "TWO"]


def test_a_given_lexicon_replaces_the_corpuss_own_and_guides_normalising(write):
    root = write(
        {"manifest.csv": "audio,text\na.wav,Ni3.", "lexicon.txt": "ni n i", "my.dic": "ni3 n i3"}
    )
    assert load_corpus(str(root)).lexicon == root / "lexicon.txt"
    assert contents(root)[0][1] == "ni three"
    assert contents(root, lexicon=root / "my.dic")[0][1] == "ni3"


def test_structure_audio_and_words_are_faulted_together(write):
    rows = "id,audio,text,split\nx,a.wav,yes,\nx,a.wav,zzyq,\ny,gone.wav,qqzy,test\n"
    message = problems(write({"a.wav": None, "m.csv": rows}) / "m.csv")
    assert "m.csv:3: duplicate id x" in message
    assert "m.csv:3: ZZYQ is not in cmudict" in message
    assert "gone.wav: no such file" in message
    assert "QQZY" not in message


def test_recordings_with_text_beside_them(write):
    root = write(
        {
            "ann/1.wav": None,
            "ann/1.txt": "1 2, go!",
            "ann/._1.wav": "left by macOS",
            "ann/2.txt": "its recording is lost",
            "test/bob/1.flac": None,
            "test/bob/1.lab": "0 1200000 sil\n1200000 5000000 no -31.5\n",
        }
    )
    assert contents(root) == [
        ("ann_1", "ONE TWO GO", "ann", None),
        ("test_bob_1", "NO", "bob", "test"),
    ]
    assert "ann/2.txt" in load_corpus(str(root)).notes[0]


def test_a_recording_needs_a_transcript_unless_it_is_to_be_transcribed(write):
    root = write({"a.wav": None})
    assert "Put a.txt beside it" in problems(root)
    assert contents(root, transcripts=False) == [("a", "", None, None)]


def test_kaldi_folders(write):
    root = write(
        {
            "audio/r.wav": None,
            "data/train/wav.scp": "r audio/r.wav\n",
            "data/train/segments": "u2 r 0.5 -1\nu1 r 0 0.5\n",
            "data/train/text": "u1 yes\nu2\n",
            "data/train/utt2spk": "u1 ann\nu2 bob\n",
            "data/test/wav.scp": "t audio/r.wav\n",
            "data/test/text": "t no\n",
            "data/local/dict/lexicon.txt": "yes y eh s\n",
        }
    )
    assert contents(root / "data") == [
        ("t", "no", None, "test"),
        ("u1", "yes", "ann", "train"),
        ("u2", "", "bob", "train"),
    ]
    assert load_corpus(str(root / "data")).lexicon == root / "data/local/dict/lexicon.txt"
    parts = [(u.audio, u.start, u.end) for u in load_corpus(str(root / "data/train")).utterances]
    assert parts == [(root / "audio/r.wav", 0, 0.5), (root / "audio/r.wav", 0.5, None)]


def test_kaldi_faults_and_commands(write, tmp_path):
    root = write(
        {
            "a.wav": None,
            "wav.scp": f"a a.wav\nb echo > {tmp_path / 'ran'} |\nc a.wav\na a.wav\n",
            "text": "a yes\nb no\nd go\n",
        }
    )
    message = problems(root)
    assert "commands are never run" in message
    assert "wav.scp:3: c has no transcript" in message
    assert "wav.scp:4: the id a is also at" in message
    assert "text:3: d has no audio" in message
    assert not (root / "ran").exists()


def test_kaldi_features_stand_in_for_commands(write):
    root = write({"wav.scp": "r sph2pipe r.sph |\n", "segments": "u r 3 4\n", "text": "u yes\n"})
    features = np.arange(6, dtype=np.float32).reshape(3, 2)
    kaldiio.save_ark(str(root / "a.ark"), {"u": features}, scp=str(root / "feats.scp"))
    (utterance,) = load_corpus(str(root)).utterances
    assert (utterance.start, utterance.end) == (0, None)
    np.testing.assert_array_equal(read_features(utterance.audio), features)


def test_sphinx_layout(write):
    root = write(
        {
            "wav/ann/a.flac": None,
            "wav/bob/b.wav": None,
            "etc/my.dic": "YES Y EH S\n",
            "etc/my_train.fileids": "ann/a\nbob/b\n",
            "etc/my_train.transcription": "<s> YES(2) </s> (a)\n(b)\n",
        }
    )
    assert contents(root) == [("a", "YES", "ann", "train"), ("b", "", "bob", "train")]
    assert load_corpus(str(root)).utterances[0].audio == root / "wav/ann/a.flac"
    write({"etc/my_train.transcription": "YES (b)\n"})
    assert "has 1 lines for the 2" in problems(root)
    assert "transcription:1: is for b" in problems(root)


def test_nothing_there(tmp_path):
    assert "has no utterances" in problems(tmp_path)
    assert "demo, an4, fsdd" in problems(tmp_path / "an5")


def test_loading_imports_nothing_heavy():
    script = "import sys, workbench.corpora.loading; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], encoding="utf-8").split()
    assert not {"pandas", "pooch", "cmudict", "kaldiio", "num2words", "numba"} & set(modules)
