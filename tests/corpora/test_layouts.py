import kaldiio
import numpy as np
import pytest
import soundfile

from workbench.corpora.check import check_corpus
from workbench.corpora.layouts import list_corpus
from workbench.formats.audio import read_audio
from workbench.formats.split_names import split_named


def spoken(*stems):
    """A recording and a transcript for each stem."""
    return {f"{s}.{suffix}": text for s in stems for suffix, text in (("wav", None), ("txt", "go"))}


def kaldi(folder, *keys):
    return {
        f"{folder}/wav.scp": "".join(f"{key} audio/{key}.wav\n" for key in keys),
        f"{folder}/text": "".join(f"{key} go\n" for key in keys),
        **{f"audio/{key}.wav": None for key in keys},
    }


def listed(path):
    listing = list_corpus(path, transcripts=True)
    assert listing.problems == []
    return {u.audio.stem: (u.speaker, u.split) for u in listing.utterances}


def notes(path):
    return " ".join(list_corpus(path, transcripts=True).notes)


@pytest.mark.parametrize(
    ("split", "names"),
    [
        ("test", "TEST eval eval92 test_clean testing heldout held-out HoldOut testset myTest"),
        ("dev", "valid validation val dev-clean Dev93 development train_dev si_dt_05"),
        ("train", "TRAIN training train-clean-100 train_nodev train_no_dev cv-valid-train"),
        (None, "valerie devon contest latest strain et Valéry"),
    ],
)
def test_names_of_sets(split, names):
    assert {name: split_named(name) for name in names.split()} == dict.fromkeys(
        names.split(), split
    )


def test_held_out_folders_count_at_any_depth(write):
    stems = ["train/ann/a", "eval/bob/b", "train/valid/cy/c", "di/heldout/d", "test/train/ed/e"]
    root = write(spoken(*(f"my_test_corpus/{stem}" for stem in stems)))
    assert listed(root) == {
        "a": ("ann", "train"),
        "b": ("bob", "test"),
        "c": ("cy", "dev"),
        "d": ("di", "test"),
        "e": ("ed", "test"),
    }
    assert "eval as test" in notes(root)


def test_a_manifests_blank_splits_follow_the_folders(write):
    rows = "all/a.wav,go,,\neval/b.wav,go,,\neval/c.wav,go,,train\nval/d.wav,go,val,\n"
    splits = listed(write({"m.csv": "audio,text,speaker,split\n" + rows}) / "m.csv").values()
    assert [split for _, split in splits] == [None, "test", "train", None]


@pytest.mark.parametrize(
    ("folders", "speakers"),
    [
        ("TRAIN/DR1/FAAA0 TRAIN/DR1/MBBB0 TEST/DR1/MCCC0", "FAAA0 MBBB0 MCCC0"),
        ("day0/ann day0/bob day1/ann", "ann bob ann"),
        ("ann/session1 ann/session2 bob/session1", "ann ann bob"),
        ("19/198 19/227 26/495", "19 19 26"),
        ("train/19/198 train/19/227 test/26/495", "19 19 26"),
        ("mine/wav/ann mine/wav/bob", "ann bob"),
        ("ann bob/extra", "ann bob"),
        ("go/ann go/bob", "ann bob"),
        ("car/speaker-ann hall/speaker-ann hall/spk2", "speaker-ann speaker-ann spk2"),
        ("day1 day2", "None None"),
    ],
)
def test_speakers_folders(write, folders, speakers):
    root = write(spoken(*(f"{folder}/{n}" for n, folder in enumerate(folders.split()))))
    assert [str(speaker) for _, (speaker, _) in sorted(listed(root).items())] == speakers.split()


def test_crossed_folders_are_refused_unless_only_to_be_transcribed(write):
    root = write(spoken("car/ann/a", "car/bob/b", "hall/ann/c"))
    (problem,) = list_corpus(root, transcripts=True).problems
    assert "both car and hall have a folder ann" in problem
    assert list_corpus(root, transcripts=False).problems == []


def test_linked_folders_are_read_once_and_loops_end(write):
    base = write(spoken("corpus/ann/a", "corpus/cy/c", "elsewhere/b"))
    root = base / "corpus"
    (root / "test").mkdir()
    links = {"bob": "elsewhere", "ann/loop": "corpus", "ann/up": ".", "test/cy": "corpus/cy"}
    for link, target in (links | {"di": "unplugged"}).items():
        (root / link).symlink_to(base / target, target_is_directory=True)
    assert listed(root) == {"a": ("ann", None), "b": ("bob", None), "c": ("cy", "test")}
    assert len(list_corpus(root, transcripts=True).utterances) == 3
    assert "di is a broken link" in notes(root)


SPHINX = {"etc/my_train.fileids": "a\n", "etc/my_train.transcription": "go\n", "wav/a.wav": None}


@pytest.mark.parametrize(
    ("files", "corpus", "unused"),
    [
        (spoken("a"), ".", "a.m4a"),
        (spoken("a"), ".", ".old/b.wav"),
        (spoken("a"), ".", "b.raw"),
        ({"manifest.csv": "audio,text\na.wav,go"}, ".", "deep/down/b.webm"),
        ({"m.csv": "audio,text\nann/a.wav,go"}, "m.csv", "bob/b.wav"),
        (kaldi("train", "a"), ".", "audio/b.flac"),
        (SPHINX, ".", "wav/b.wav"),
    ],
)
def test_an_unused_recording_is_named(write, files, corpus, unused):
    root = write(files | {unused: "?"})
    assert list(listed(root / corpus)) == ["a"]
    assert f"no utterance uses: {unused}." in notes(root / corpus)


def test_many_unused_recordings_are_counted_by_folder(write):
    root = write({"manifest.csv": "audio,text\na.wav,go"} | {f"x/{n}/b.wav": "" for n in range(30)})
    assert "uses: 30 in x/." in notes(root)


def test_kaldi_folders_are_used_or_named(write):
    root = write(
        kaldi("data/train", "a", "b")
        | kaldi("data/train/split2/1", "a")
        | kaldi("data/train_dev", "b")
        | kaldi("data/train_sp", "c")
        | kaldi("data/test_clean", "d")
    )
    assert listed(root) == {"a": (None, "train"), "b": (None, "dev"), "d": (None, "test")}
    assert "training set already: data/train_sp." in notes(root)


def test_sphinx_lists_that_look_held_out(write):
    held_out = {"etc/my_eval_2.fileids": "bob/day1/b\n", "etc/my_eval_2.transcription": "go\n"}
    assert listed(write(SPHINX | held_out)) == {"a": (None, "train"), "b": ("bob", "test")}


def test_kaldi_segments_choose_a_channel(write):
    root = write(
        {
            "wav.scp": "call call.wav\nspare call.wav\n",
            "segments": "a call 0 0.5 0\nb call 0 0.5 1\n",
            "text": "a yes\nb no\n",
        }
    )
    soundfile.write(root / "call.wav", np.full((8000, 2), [0.25, 0.5]), 8000)
    utterances = list_corpus(root, transcripts=True).utterances
    assert [set(read_audio(u.audio, 8000, u.start, u.end)) for u in utterances] == [{0.25}, {0.5}]
    assert notes(root).endswith("omits them: spare.")


def test_kaldi_archives_of_audio_and_ranges_of_features(write):
    text = "a yes\nb no\nc yes\n"
    ranges = "a f.ark:2[0:49]\nb f.ark:2[50:99]\nc f.ark:2[100:149]\n"
    root = write({"audio/text": text, "features/text": text, "features/feats.scp": ranges})
    kaldiio.save_ark(str(root / "f.ark"), {"r": np.zeros((150, 2), np.float32)})
    recordings = dict.fromkeys("abc", (8000, np.zeros(4000, np.int16)))
    kaldiio.save_ark(str(root / "wav.ark"), recordings, scp=str(root / "audio/wav.scp"))
    for folder, kind in ("audio", "audio at 8000 Hz"), ("features", "2-dimensional features"):
        report = check_corpus(str(root / folder))
        assert report.problems == ()
        assert f"input: {kind}" in report.summary


def test_check_names_a_recording_that_is_cut_short(write):
    root = write(spoken("a", "b", "c"))
    (root / "b.wav").write_bytes((root / "b.wav").read_bytes()[:5000])
    (problem,) = check_corpus(str(root)).problems
    assert "b.wav: cut short" in problem
