import json
import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest

from workbench import InputError, Recogniser
from workbench.formats.version import FORMAT_VERSION
from workbench.runs.results import read_scores

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
ADVICE = """Saved runs name these records and their fields, so this change breaks them.
Raise FORMAT_VERSION, translate the older tags and fields in model_records.build, and run
scripts/make_run_fixture.py to add a fixture for the new version beside the old ones.
If the present version was never released, running the script is enough."""


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_run_of_every_format_version_still_transcribes(version):
    run = FIXTURES / f"run-v{version}"
    [heard] = Recogniser.load(run).transcribe(run / "clip.flac")
    assert list(heard.words) == (run / "clip.txt").read_text().split()


@pytest.mark.parametrize("kind", ["adapted", "mlp", "tandem", "plugged"])
def test_every_kind_of_first_release_model_hears_what_it_heard_then(kind):
    run = FIXTURES / f"run-v1-{kind}"
    recogniser, then = Recogniser.load(run), json.loads((run / "heard.json").read_text())
    clip, rescore = FIXTURES / "run-v1" / "clip.flac", kind != "plugged"
    [heard] = recogniser.with_consensus().transcribe(clip, rescore=rescore)
    assert [list(heard.first_pass.words), list(heard.words)] == [then["first_pass"], then["hybrid"]]
    assert heard.hybrid.confidences == pytest.approx(then["confidences"], abs=0.02)
    now, before = (
        s[s[:, 0] != 0] for s in (heard.hybrid.best.segments, np.array(then["segments"]))
    )
    assert np.array_equal(now[:, 0], before[:, 0]) and np.abs(now - before).mean() < 0.5


def test_a_first_release_run_of_imported_lists_opens():
    run = FIXTURES / "run-v1-imported"
    assert list(read_scores(run)["test"]) == ["hmm", "rvm", "hybrid", "oracle"]
    with pytest.raises(InputError, match="no first pass"):
        Recogniser.load(run).transcribe(FIXTURES / "run-v1" / "clip.flac")


def test_stored_records_keep_their_names_and_fields():
    now = runpy.run_path(str(ROOT / "scripts" / "make_run_fixture.py"))["stored_records"]()
    saved = json.loads((FIXTURES / f"run-v{FORMAT_VERSION}" / "records.json").read_text())
    assert now == saved, ADVICE


@pytest.mark.parametrize("name", ["results.json", "model/model.json"])
def test_a_newer_run_is_refused(name, tmp_path):
    run = shutil.copytree(FIXTURES / "run-v1", tmp_path / "run")
    label = json.loads((run / name).read_text()) | {"format": FORMAT_VERSION + 1}
    (run / name).write_text(json.dumps(label))
    with pytest.raises(InputError, match=f"version {FORMAT_VERSION + 1}.*Upgrade"):
        Recogniser.load(run)
