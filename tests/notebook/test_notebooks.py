"""The notebooks themselves: their form, papermill, and every kind of setting."""

import ast
import base64
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import papermill
import pytest

from workbench import Experiment
from workbench.experiment.first_pass_builder import FirstPassBuilder
from workbench.experiment.parameters import Parameters
from workbench.notebook import Lesson
from workbench.notebook.lesson import Picture
from workbench.runs.old_notebooks import EDITION

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
MAIN = [f"0{number}" for number in range(7)]
TINY_MLP = {"mlp_width": 16, "mlp_rounds": 1, "mlp_epochs": 0.1}


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_form(path):
    notebook = nbformat.read(path, 4)
    assert notebook.metadata.workbench.edition == EDITION
    _, *others = [cell for cell in notebook.cells if cell.cell_type == "code"]
    listed = papermill.inspect_notebook(path).keys()
    assert listed <= Parameters.model_fields.keys() and 1 < len(listed) < 8
    assert f'begin("{path.name[:2]}", globals())' in others[0].source
    for cell in others:
        assert not cell.outputs and len(cell.source.splitlines()) <= 16
        nodes = list(ast.walk(ast.parse(cell.source)))
        bound = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        assert not bound & listed
    assert path.name[:2] not in MAIN or any("def draw_" in cell.source for cell in others)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_the_exercise_passes_its_solution_and_faults_a_wrong_answer(path, shown):
    cells = nbformat.read(path, 4).cells
    exercise, solution = (
        cell.source for cell in cells if {"exercise", "solution"} & {*cell.metadata.get("tags", ())}
    )
    imports = next(cell.source for cell in cells if "begin(" in cell.source).split("lesson =")[0]
    blank, _, checking = exercise.partition("\n\n\n")
    for answer, verdict in (
        (blank, "Your turn"),
        (blank.replace("None", "0.0"), "should be"),
        (solution.split("```")[1].removeprefix("python"), "✓ Right"),
    ):
        exec("\n".join([imports, answer, checking]), {})
        assert verdict in shown.pop().data


def test_papermill_is_headless_even_from_a_jupyterlab_terminal(small, classroom, monkeypatch):
    (classroom / "lab.yaml").write_text("penalty: 3\n")
    monkeypatch.setenv("WORKBENCH_PARAMS", str(classroom / "lab.yaml"))
    monkeypatch.setenv("JPY_SESSION_NAME", "03_training.ipynb")
    monkeypatch.setenv("WORKBENCH_FIGURES", str(classroom / "figures"))
    Lesson("01", {}, live=True).choose(context=2)
    done = papermill.execute_notebook(
        NOTEBOOKS[3], classroom / "out.ipynb", small | {"gamma": 0.5, "n_best": 7}
    )
    outputs = [output.data for cell in done.cells for output in cell.get("outputs", ())]
    settings = outputs[0]["text/html"]
    assert "n_best=7" in settings, "a setting that the notebook does not list"
    assert "gamma=0.5" in settings and "penalty" not in settings and "context" not in settings
    pictures = [
        base64.b64decode(output["image/png"]) for output in outputs if "image/png" in output
    ]
    assert len(pictures) == 3 and all(picture.startswith(b"\x89PNG") for picture in pictures)
    assert not any("widget" in kind for output in outputs for kind in output)
    kept = pd.read_csv(classroom / "figures" / "03-vectors.csv", index_col="phone").iloc[:, 1]
    experiment = Experiment(**small, gamma=0.5)
    assert dict(kept) == dict(
        zip(experiment.phones, experiment.classifiers().n_vectors, strict=True)
    )


@pytest.mark.parametrize(
    ("given", "message"), [({"gama": None}, "Did you mean gamma"), ({"ratio": 11043}, "quote it")]
)
def test_papermill_stops_at_a_bad_parameter(given, message, tmp_path):
    with pytest.raises(papermill.PapermillExecutionError, match=message):
        papermill.execute_notebook(NOTEBOOKS[0], tmp_path / "out.ipynb", given)


@pytest.mark.parametrize(("tagged", "message"), [(None, "overwrote"), (2, "had begun")])
def test_papermill_stops_if_the_parameters_tag_is_gone_or_moved(tagged, message, tmp_path):
    notebook = nbformat.read(NOTEBOOKS[0], 4)
    del notebook.cells[3:]
    for place, cell in enumerate(notebook.cells):
        cell.metadata.tags = ["parameters"] * (place == tagged)
    with pytest.raises(papermill.PapermillExecutionError, match=message):
        papermill.execute_notebook(notebook, tmp_path / "out.ipynb", {"first_pass": "mlp"})


@pytest.fixture(scope="module")
def variants(small, small_rows, write_manifest, tmp_path_factory):
    """Settings that take the notebooks down their other branches, several at a time."""
    folder, base = tmp_path_factory.mktemp("variants"), Experiment(**small)

    def featured():
        cepstra = {
            utterance.id: values
            for split in ("train", "dev", "test")
            for utterance, values in zip(
                base.utterances(split), base.data.speech(split).frames("mfcc"), strict=True
            )
        }
        rows = []
        for row in small_rows:
            np.save(path := folder / f"{row['id']}.npy", cepstra[row["id"]])
            odd = {"id": f"<script>$x^$ {row['id']}", "start": "", "end": ""}
            rows.append(row | odd | {"audio": str(path)})
        return write_manifest(folder / "features.csv", rows) | {
            "classifier": f"{ROOT}/examples/own_classifier.py:linear",
            "segment_features": f"{ROOT}/examples/own_features.py:trajectory",
            "ratio_class": "1:1",
            "segmentation": "first_pass",
        }

    def imported():
        def timed(key, hypothesis):
            intervals = hypothesis.phone_intervals(base.phones)
            return [f"{key} 1 {a:.2f} {b - a:.2f} {phone}" for phone, a, b in intervals]

        files = {"train.ctm": [], "n.words": [], "n.ac_cost": [], "n.lm_cost": []}
        for utterance, found in zip(
            base.utterances("train"), base.first_pass.aligned("train")[1].utterances, strict=True
        ):
            files["train.ctm"] += timed(utterance.id, found)
        for utterance, entries in zip(
            base.utterances("test"), base.first_pass.n_best("test").lists(), strict=True
        ):
            for rank, entry in enumerate(entries[:3], 1):
                files["n.words"].append(f"{utterance.id}-{rank} {' '.join(entry.words)}")
                files["n.ac_cost"].append(f"{utterance.id}-{rank} {-entry.acoustic}")
                files["n.lm_cost"].append(f"{utterance.id}-{rank} {-entry.language}")
        for name, lines in files.items():
            (folder / name).write_text("\n".join(lines))
        return small | {"alignments": folder / "train.ctm", "test_lists": folder / "n.words"}

    def tiny():
        rows = [{k: row[k] for k in ("audio", "text", "start", "end")} for row in small_rows[:6]]
        return write_manifest(folder / "tiny.csv", rows) | {"n_best": 1, "ratio": "1"}

    lattices = {"rescoring": "lattice", "consensus": True, "folds": 2, "refit": False}
    return {
        "features and plug-ins": featured,
        "imported lists": imported,
        "encoder": lambda: tiny() | {"encoder": "openai/whisper-tiny", "front_end": "encoder"},
        "tiny, mlp": lambda: tiny() | TINY_MLP | {"first_pass": "mlp", "duration": False},
        "adapted, rvm, lattices, folds": lambda: (
            small | lattices | {"first_pass": "adapted", "classifier": "rvm", "ratio_class": "1:1"}
        ),
    }


@pytest.mark.parametrize(
    "name",
    [
        "features and plug-ins",
        "imported lists",
        "encoder",
        "tiny, mlp",
        "adapted, rvm, lattices, folds",
    ],
)
def test_the_main_sequence_under_other_settings(name, variants, run_cells, shown, coarse):
    settings = variants[name]()
    for number in MAIN:
        shown.clear()
        page = run_cells(Lesson(number, settings))
        assert any(isinstance(item, Picture) for item in shown)
        assert "<script>" not in page and "nan" not in page.replace("resonan", "")
    assert f"{Experiment(**settings).score('hybrid', 'test').errors} after" in page


def test_each_figure_is_saved_with_a_table_that_names_what_it_holds(
    small, run_cells, tmp_path, monkeypatch
):
    monkeypatch.setenv("WORKBENCH_FIGURES", str(tmp_path))
    for number in MAIN:
        run_cells(Lesson(number, small))
    tables = {path.stem: pd.read_csv(path.with_suffix(".csv")) for path in tmp_path.glob("*.svg")}
    assert len(tables) > 20 and all(map(len, tables.values()))
    assert (tables["05-list"]["log posterior"] <= 0).all()
    experiment = Experiment(**small)
    hybrid, speakers = experiment.score("hybrid"), tables["06-speakers"]
    assert list(speakers["speaker"]) == sorted({u.speaker for u in experiment.utterances("test")})
    assert speakers["hybrid"].sum() == hybrid.errors
    row = tables["06-comparison"].set_index("system").loc["hybrid"]
    found = row[["WER (%)", "95% interval from", "95% interval to"]]
    assert list(found) == pytest.approx([hybrid.wer, *hybrid.interval], abs=0.01)


def test_two_test_speakers_get_no_verdict(small, run_cells, coarse):
    page = run_cells(Lesson("06", small))
    assert "Too few speakers" in page and "(p " not in page


def test_tuning_notebooks_never_score_the_test_set(small, run_cells, coarse, monkeypatch):
    asked, speech = set(), FirstPassBuilder.speech
    monkeypatch.setattr(
        FirstPassBuilder, "speech", lambda *call: asked.add(call[1]) or speech(*call)
    )
    for number in MAIN[:6]:
        run_cells(Lesson(number, small))
    assert asked == {"dev"}


def test_a_scorer_of_ones_own_shows_in_the_second_passs_panels(small, run_cells, coarse, shown):
    text = run_cells(Lesson("05", small | {"scorers": f"{ROOT}/examples/own_scorer.py:Voicing"}))
    assert "voicing_weight=" in text and ">voicing</div></th>" in text
