"""check, transcribe, align and export, as typed."""

import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile
from praatio.textgrid import openTextgrid
from sklearn.datasets import load_svmlight_file

from workbench import Experiment
from workbench.cli import main
from workbench.formats.audio import read_audio
from workbench.formats.transcripts import read_transcripts


@pytest.fixture
def workbench(capsys):
    def workbench(*arguments, status=0):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert stop.value.code == status, printed.err
        return printed

    return workbench


@pytest.fixture(scope="module")
def run(small, tmp_path_factory):
    folder = tmp_path_factory.mktemp("speech") / "run"
    settings = [f"--set={name}={value}" for name, value in (small | {"refit": False}).items()]
    with pytest.raises(SystemExit, match="0"):
        main(["run", "--no-notebooks", "--out", str(folder), *settings])
    return folder


@pytest.fixture(scope="module")
def held_out(small_rows, write_manifest, tmp_path_factory):
    rows = [row for row in small_rows if row["split"] == "test"]
    return write_manifest(tmp_path_factory.mktemp("test") / "test.csv", rows)["corpus"]


@pytest.fixture
def mine(small_rows, tmp_path):
    """A folder of two recordings of the same name, with their transcripts."""
    for speaker, row in zip(("ann", "bo b"), small_rows, strict=False):
        (folder := tmp_path / "mine" / speaker).mkdir(parents=True)
        samples = read_audio(row["audio"], 16000, float(row["start"]), float(row["end"]))
        soundfile.write(folder / "é 1.wav", samples, 16000)
        (folder / "é 1.txt").write_text(row["text"].lower() + ".")
    return tmp_path / "mine"


def test_check_lists_every_problem(workbench, mine):
    shutil.copytree(mine / "ann", mine / "cy")
    assert "No problems" in workbench("check", mine).out
    (mine / "ann" / "é 1.txt").write_text("zzyzzx")
    (mine / "bo b" / "é 1.wav").write_text("no audio")
    report = workbench("check", mine, status=2).out
    assert "ZZYZZX" in report and "not readable as audio" in report


def test_transcribe_repeats_the_run_in_every_format(workbench, run, held_out, tmp_path):
    for system, kind in (("hybrid", "text"), ("hmm", "trn")):
        printed = workbench("transcribe", run, held_out, "--system", system, "--format", kind)
        (tmp_path / "heard").write_text(printed.out)
        expected = read_transcripts(run / "hypotheses" / f"{system}.trn")
        assert read_transcripts(tmp_path / "heard") == expected
    ctm = workbench("transcribe", run, held_out, "--format", "ctm", "--consensus").out
    rows = [line.split() for line in ctm.splitlines()]
    assert {row[0] for row in rows} == expected.keys()
    assert all(0 < float(row[5]) <= 1 for row in rows)


def test_a_bad_file_is_named_and_the_others_are_transcribed(workbench, run, mine):
    files = [mine / "bo b" / "é 1.wav", mine / "gone.wav", mine / "ann" / "é 1.wav"]
    printed = workbench("transcribe", run, *files, status=2)
    lines = [line.split("\t") for line in printed.out.splitlines()]
    assert [path for path, words in lines if words] == [str(files[0]), str(files[2])]
    assert "gone.wav: no such file" in printed.err
    folders = (mine / "ann", mine / "bo b")
    assert "share the id" in workbench("transcribe", run, *folders, "--format=trn", status=2).err


def test_align_writes_textgrids_and_replaces_no_edit(workbench, run, mine, tmp_path):
    out = tmp_path / "aligned"
    for _ in range(2):
        workbench("align", run, mine, "--out", out)
    first, _ = sorted(out.iterdir())
    grid = openTextgrid(str(first), includeEmptyIntervals=False)
    said = (mine / "ann" / "é 1.txt").read_text().upper().strip(".").split()
    assert [entry.label for entry in grid.getTier("words").entries] == said
    assert grid.maxTimestamp == pytest.approx(soundfile.info(mine / "ann" / "é 1.wav").duration)
    first.write_text("corrected by hand")
    assert "--overwrite" in workbench("align", run, mine, "--out", out, status=2).err
    assert first.read_text() == "corrected by hand"
    workbench("align", run, mine, "--out", out, "--overwrite")
    assert "intervals" in first.read_text()


def test_align_names_what_it_left_out(workbench, run, mine, tmp_path):
    (mine / "ann" / "é 1.txt").write_text("seven " * 99)
    printed = workbench("align", run, mine, "--out", tmp_path, "--format", "ctm", status=2)
    assert "does not fit" in printed.err
    assert (tmp_path / "words.ctm").read_text(encoding="utf-8").startswith("bo_b_é_1 1 ")


def test_align_gives_fits_and_names_a_wrong_transcript(workbench, run, mine, tmp_path):
    (mine / "ann" / "é 1.txt").write_text("seven")
    printed = workbench("align", run, mine, "--out", tmp_path)
    wrong, right = (float(line.split("\t")[1]) for line in printed.out.splitlines())
    assert wrong < 0.7 and right > 0.8
    assert "ann_é_1 does not fit its transcript" in printed.err and "bo_b" not in printed.err
    grid = openTextgrid(str(tmp_path / "bo_b_é_1.TextGrid"), includeEmptyIntervals=False)
    assert len(grid.getTier("fit").entries) == len(grid.getTier("words").entries)
    assert "No utterance fits" in workbench("align", run, mine / "ann", "--out", mine, status=2).err


def test_export(workbench, run, small, tmp_path):
    for kind in ("ctm", "textgrid", "trn", "slf", "nbest", "libsvm"):
        workbench("export", run, "--format", kind, "--out", tmp_path)
    expected = read_transcripts(run / "hypotheses" / "hybrid.trn")
    assert read_transcripts(tmp_path / "hybrid.trn") == expected
    timed = [line.split()[4] for line in (tmp_path / "words.ctm").read_text().splitlines()]
    assert timed == [word for words in expected.values() for word in words]
    for suffix in ("slf", "TextGrid"):
        assert {file.stem for file in tmp_path.glob(f"*.{suffix}")} == expected.keys()
    lists = pd.read_csv(tmp_path / "nbest.csv", keep_default_na=False)
    winners = lists.loc[lists.groupby("utterance")["hybrid_total"].idxmax()]
    assert [tuple(words.split()) for words in winners["words"]] == list(expected.values())
    weights = pd.read_csv(tmp_path / "weights.csv").query("system == 'hybrid'")
    total = lists["language"] + lists[weights["score"]].to_numpy() @ weights["weight"].to_numpy()
    assert np.allclose(total, lists["hybrid_total"], atol=1e-3)
    rows, phones = load_svmlight_file(tmp_path / "dev.libsvm", zero_based=False)
    segments = Experiment(**small, refit=False).segments("dev")
    assert np.allclose(rows.toarray(), segments.rows) and np.array_equal(phones, segments.phones)


def test_export_runs_no_code_and_gives_no_other_words(workbench, run, tmp_path):
    copy = shutil.copytree(run, tmp_path / "copy")
    export = ("export", copy, "--format", "ctm", "--out", tmp_path / "out")
    (copy / "hypotheses" / "hybrid.trn").write_text("OTHER WORDS (id)\n")
    assert "no longer give" in workbench(*export, status=2).err
    (copy / "own.py").write_text("raise AssertionError('it ran')")
    (copy / "params.yaml").write_text("classifier: own.py:model")
    assert "--trust" in workbench(*export, status=2).err


def test_textgrids_from_transcribe_and_boundaries_against_them(
    workbench, run, small_rows, tmp_path, write_manifest
):
    corpus = write_manifest(tmp_path / "m.csv", small_rows[1:4])["corpus"]
    assert "Give --out" in workbench("transcribe", run, corpus, "--format=textgrid", status=2).err
    workbench("transcribe", run, corpus, "--format=textgrid", "--out", tmp_path / "heard")
    said = [line.split("\t") for line in workbench("transcribe", run, corpus).out.splitlines()]
    for id, words in said:
        grid = openTextgrid(str(tmp_path / "heard" / f"{id}.TextGrid"), False)
        assert [entry.label for entry in grid.getTier("words").entries] == words.split()

    align = "align", run, corpus, "--out", tmp_path / "aligned"
    workbench(*align)
    assert "within 10 ms     100.0%" in workbench(*align, "--reference", tmp_path / "aligned").out
    # One file for the whole recording, 30 ms early and in small letters.
    grids = [openTextgrid(str(path), False) for path in (tmp_path / "aligned").iterdir()]
    phones = [phone for grid in grids for phone in grid.getTier("phones").entries]
    lines = [f"voice01 1 {a - 0.03:.3f} {b - a:.3f} {label.lower()}\n" for a, b, label in phones]
    (tmp_path / "early.ctm").write_text("".join(lines))
    report = workbench(*align, "--reference", tmp_path / "early.ctm").out
    assert "+30.0 ms" in report and "20 ms     0.0%" in report and "50 ms     100.0%" in report
