"""A run whose lexicon has words that capitals, or a careless reader, would merge or lose."""

from pathlib import Path

import pytest

from workbench import Experiment, Recogniser
from workbench.cli import main
from workbench.corpora.named import DEMO_FOLDER
from workbench.formats.transcripts import read_transcripts

RENAMED = {"A": "@", "B": "s", "D": "S", "E": "A.M.", "G": "ni3", "P": "{", "T": "(x)"}
RENAMED |= {"M": "sıra", "N": "sira"}


def renamed(word):
    return RENAMED.get(word, word.lower() * 2)


def workbench(*arguments, status=0):
    with pytest.raises(SystemExit) as stop:
        main([str(argument) for argument in arguments])
    assert stop.value.code == status


@pytest.fixture(scope="module")
def rows(small_rows):
    return [row | {"text": " ".join(map(renamed, row["text"].split()))} for row in small_rows]


@pytest.fixture(scope="module")
def settings(rows, write_manifest, tmp_path_factory):
    folder = tmp_path_factory.mktemp("spelling")
    entries = (line.split() for line in (DEMO_FOLDER / "lexicon.txt").read_text().splitlines())
    text = "".join(f"{renamed(word)} {' '.join(phones)}\n" for word, *phones in entries)
    (folder / "words.dic").write_text(text, encoding="utf-8")
    own = {"lexicon": folder / "words.dic", "equivalent_words": "VV=Zz", "refit": False}
    return write_manifest(folder / "all.csv", rows) | own


@pytest.fixture(scope="module")
def run(settings):
    folder = settings["lexicon"].with_name("run")
    options = [f"--set={name}={value}" for name, value in settings.items()]
    workbench("run", "--no-notebooks", "--out", folder, *options)
    return folder


def test_the_words_stay_apart(settings, run):
    experiment = Experiment(**settings)
    assert set(RENAMED.values()) < set(experiment.first_pass.search().language_model.vocabulary)
    assert experiment.first_pass.same_words == {"vv": "vv", "zz": "vv"}
    assert read_transcripts(run / "hypotheses" / "hybrid.trn") == experiment.hypotheses("hybrid")


def test_score_gives_the_runs_count(settings, run, rows, write_manifest, tmp_path, capsys):
    test = write_manifest(tmp_path / "test.csv", [row for row in rows if row["split"] == "test"])
    for name in ("heard.trn", "heard.txt"):
        workbench("transcribe", run, test["corpus"], "--out", tmp_path / name)
    expected = Experiment(**settings).score("hybrid")
    for heard in (run / "hypotheses" / "hybrid.trn", *tmp_path.glob("heard.*")):
        workbench("score", run / "reference.trn", heard)
        assert f" {expected.errors}/{expected.total_words}" in capsys.readouterr().out


def test_transcribe_loses_no_file(run, rows, write_manifest, tmp_path):
    manifest, out = write_manifest(tmp_path / "one.csv", rows[:1])["corpus"], tmp_path / "heard"
    out.write_text("corrected")
    workbench("transcribe", run, manifest, "--out", out, status=2)
    workbench("transcribe", run, tmp_path / "gone.wav", "--out", out, "--overwrite", status=2)
    workbench("transcribe", run, manifest, "--out", manifest, "--overwrite", status=2)
    assert out.read_text() == "corrected"
    assert Path(manifest).read_text(encoding="utf-8").startswith("id,audio")
    workbench("transcribe", run, manifest, "--out", out, "--overwrite")
    assert len(read_transcripts(out)) == 1 and "\t" in out.read_text(encoding="utf-8")


def test_a_model_in_capitals_aligns_small_letters(tmp_path):
    stored = Path(__file__).parents[1] / "fixtures" / "run-v1"
    said = (stored / "clip.txt").read_text()
    (tmp_path / "clip.csv").write_text(f"audio,text\n{stored / 'clip.flac'},{said.lower()}")
    [(_, alignment)] = Recogniser.load(stored).align(tmp_path / "clip.csv")
    assert alignment.words == tuple(said.upper().split())
