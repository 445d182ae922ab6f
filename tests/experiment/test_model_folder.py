import json
import runpy
import shutil
from pathlib import Path

import pytest

from workbench import InputError, Recogniser
from workbench.experiment.store import FORMAT_VERSION

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
ADVICE = """Saved runs name these records and their fields, so this change breaks them.
Raise store.FORMAT_VERSION, translate the older names and fields in store.load, and run
scripts/make_run_fixture.py to add a fixture for the new version beside the old ones.
If the present version was never released, running the script is enough."""


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_run_of_every_format_version_still_transcribes(version):
    run = FIXTURES / f"run-v{version}"
    [heard] = Recogniser.load(run).transcribe(run / "clip.flac")
    assert list(heard.words) == (run / "clip.txt").read_text().split()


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
