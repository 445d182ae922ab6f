import base64
import json
import random
import re
import shutil
import sys
from pathlib import Path

import jiwer
import nbformat
import numpy as np
import pandas as pd
import pytest
import soundfile

from workbench import Experiment
from workbench.experiment.parameters import Parameters
from workbench.experiment.settings_file import read_settings
from workbench.formats.transcripts import read_transcripts
from workbench.runs.notebooks import find_notebooks


def results(run):
    return json.loads((Path(run) / "results.json").read_bytes())


def test_the_counts_are_those_of_the_transcripts(finished):
    said = read_transcripts(finished / "reference.trn")
    assert list(results(finished)["test"]) == ["hmm", "svm", "hybrid", "oracle"]
    for system, figures in results(finished)["test"].items():
        heard = read_transcripts(finished / "hypotheses" / f"{system}.trn")
        wer = jiwer.wer(*([" ".join(side[id]) for id in said] for side in (said, heard)))
        assert figures["wer"] == pytest.approx(100 * wer)
    hmm, hybrid = (results(finished)["test"][system] for system in ("hmm", "hybrid"))
    assert hybrid["difference"] == pytest.approx(hybrid["wer"] - hmm["wer"])


def test_the_segment_table_holds_each_phones_sigmoid(finished, quick):
    table, experiment = pd.read_csv(finished / "dev_segments.csv"), Experiment(**quick)
    assert len(table) == len(experiment.segments("dev"))
    own = table[table["phone"] == "S"]
    slope, offset = experiment.sigmoids()[experiment.phones.index("S")]
    assert own["distance"].equals(own["distance_S"])
    expected = 1 / (1 + np.exp(slope * own["distance"] + offset))
    np.testing.assert_allclose(own["posterior"], expected, atol=1e-4)


def test_a_runs_params_repeat_it_from_the_cache_in_a_new_folder(cli, finished, hypotheses):
    assert read_settings(finished / "params.yaml").keys() == Parameters.model_fields.keys()
    for folder in ("runs/params", "runs/params-2"):
        result = cli("run", finished / "params.yaml", "--no-notebooks")
        assert hypotheses(Path(folder)) == hypotheses(finished)
        assert not result.err, "no stage is computed"
    assert "{errors}/{words}".format(**results(finished)["test"]["hybrid"]) in result.out
    assert not list(Path("runs").rglob("report.html"))


def test_shuffled_rows_on_one_core_give_the_same_hypotheses(
    cli, params, finished, hypotheses, small_rows, write_manifest, tmp_path, monkeypatch
):
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path / "empty"))
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    write_manifest(tmp_path / "mixed.csv", random.Random(0).sample(small_rows, len(small_rows)))
    cli("run", params, "--set", "corpus=mixed.csv", "--no-notebooks", "--out", "out")
    assert hypotheses(tmp_path / "out") == hypotheses(finished)


def test_edited_text_and_audio_are_noticed(
    cli, params, finished, hypotheses, small_rows, write_manifest, tmp_path
):
    def run(rows):
        write_manifest(tmp_path / "own.csv", rows)
        cli("run", params, "--set", "corpus=own.csv", "--no-notebooks", "--out", "out")
        return results("out")["test"]["hybrid"], hypotheses(tmp_path / "out")

    source = next(row["audio"] for row in small_rows if row["split"] == "test")
    copy = shutil.copy(source, tmp_path)
    rows = [row | {"audio": copy} if row["audio"] == source else row for row in small_rows]
    before, heard = run(rows)
    assert heard == hypotheses(finished)

    longer = [row | {"text": f"{row['text']} A"} if row["audio"] == copy else row for row in rows]
    after, again = run(longer)
    assert after["words"] == before["words"] + sum(row["audio"] == copy for row in rows)
    assert again["hybrid"] == heard["hybrid"]

    samples, rate = soundfile.read(copy)
    soundfile.write(copy, samples[::-1], rate, format="WAV")
    assert run(rows)[0]["errors"] > before["errors"] + 20


def test_notebooks_and_the_report(cli, params, finished, write_notebook, tmp_path, monkeypatch):
    spec = tmp_path / "jupyter" / "kernels" / "python3" / "kernel.json"
    spec.parent.mkdir(parents=True)
    spec.write_text('{"argv": ["no-such-python"], "display_name": "Other", "language": "python"}')
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    write_notebook(
        tmp_path / "notebooks" / "mine.ipynb", "import sys; print(sys.executable, gamma)"
    )
    out = tmp_path / "{é} <script>"
    cli("run", params, "--notebook", "04", "--notebook", "mine", "--out", out)

    assert results(out)["test"] == results(finished)["test"]
    cells = json.loads((out / "notebooks" / "mine.ipynb").read_bytes())["cells"]
    assert cells[-1]["outputs"][0]["text"] == [f"{sys.executable} auto\n"]
    assert "image/png" in (out / "notebooks" / "04_posteriors.ipynb").read_text("utf-8")
    page = (out / "report.html").read_text("utf-8")
    assert "{é} &lt;script&gt;" in page
    assert "<script" not in page
    assert "Too few speakers" in page and "from chance" not in page
    assert page.index(f"{results(out)['test']['hybrid']['wer']:.1f}%") < page.index("gaussians")
    links = [link for link in re.findall(r'(?:src|href)="(.*?)"', page) if link[0] != "#"]
    shown = {base64.b64decode(link.removeprefix("data:image/svg+xml;base64,")) for link in links}
    figures = list((out / "figures").glob("*.svg"))
    assert figures
    assert shown == {figure.read_bytes() for figure in figures}
    assert all(len(pd.read_csv(figure.with_suffix(".csv"))) for figure in figures)


@pytest.mark.parametrize(
    ("source", "message"), [("1 / 0", "ZeroDivisionError"), ("import os; os._exit(1)", "kernel")]
)
def test_a_broken_notebook_fails_the_run(cli, params, write_notebook, tmp_path, source, message):
    notebook = write_notebook(tmp_path / "broken.ipynb", source)
    assert message in cli("run", params, "--notebook", notebook, "--out", "out", code=2).err
    assert not Path("out/results.json").exists()


def test_the_users_notebooks_replace_the_shipped_ones(write_notebook, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    own = write_notebook(Path("notebooks/03_training.ipynb"))
    write_notebook(Path("notebooks/03_training-Copy1.ipynb"))
    assert [path.name[:2] for path in find_notebooks()] == [f"0{n}" for n in range(7)]
    assert find_notebooks()[3] == own
    assert find_notebooks(["3", "03", "training", "03_training.ipynb", str(own)]) == [own]


def test_an_untagged_settings_cell_is_refused_before_any_work(cli, params):
    notebook = nbformat.read(find_notebooks(["03"])[0], 4)
    notebook.cells[1].metadata.tags = []
    Path("notebooks").mkdir()
    nbformat.write(notebook, "notebooks/03_training.ipynb")
    result = cli("run", params, "--set", "gamma=0.5", code=2)
    assert "03_training.ipynb sets corpus itself" in result.err
    assert not result.out


def test_dev_has_no_paired_test(finished):
    dev, test = (results(finished)[split]["hybrid"].keys() for split in ("dev", "test"))
    assert "difference" in dev
    assert test - dev == {"difference_interval", "p_value", "resampled", "pairs"}


def test_compare(cli, params, finished):
    cli("run", params, "--set", "gamma=0.5", "--no-notebooks", "--out", "sharp")
    out = cli("compare", finished, "sharp").out
    assert re.search(r"^setting +run 1 +run 2\ngamma +auto +0\.5\n\n", out, re.MULTILINE)
    first, second = (results(run)["test"]["hybrid"]["wer"] for run in (finished, "sharp"))
    row = re.findall(r"^hybrid, run 2 +(.*)", out, re.MULTILINE)[-1].split()
    assert (row[0], row[5]) == (f"{second:.1f}", f"{second - first:+.1f}")

    assert [len(row.split()) for row in re.findall(r"^hybrid, run 2 +(.*)", out, re.M)] == [6, 10]
    assert out.count("Too few speakers") == 1

    counts = Path("sharp/counts.json")
    counts.write_text(counts.read_text().replace("voice", "other"))
    assert "No paired test for run 2" in cli("compare", finished, "sharp").out
    counts.write_text("{")
    assert "damaged" in cli("compare", finished, "sharp", code=2).err
    Path("sharp/results.json").write_text('{"format": 99}')
    assert "format version 99" in cli("compare", finished, "sharp", code=2).err
    assert "not a finished run" in cli("compare", finished, ".", code=2).err
