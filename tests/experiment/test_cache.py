"""No edit, to a result, the package or a plug-in, makes the cache serve a wrong result."""

import copy
import gc
import os
import shutil
import subprocess
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import RidgeClassifier

import workbench
from workbench import Experiment, InputError
from workbench.experiment import store
from workbench.experiment.keys import key_of, sealed
from workbench.experiment.stages import release_memory

QUICK = {"refit": False, "gaussians": 120, "n_best": 10}
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=6,
)


@given(VALUES, VALUES)
def test_values_share_a_key_only_if_they_are_the_same(first, second):
    assert (key_of(first) == key_of(second)) == (repr(first) == repr(second))
    assert key_of(sealed(first)) == key_of(first)


def test_an_edited_copy_of_a_result_has_another_key(small):
    segments = Experiment(**small, **QUICK).segments()
    edited = copy.deepcopy(segments)
    edited.rows[0] = 0
    assert key_of(edited) != key_of(segments)


def test_results_cannot_be_edited_in_place(small):
    experiment = Experiment(**small, **QUICK)
    for _ in ("computed", "loaded"):
        with pytest.raises(ValueError, match="read-only"):
            experiment.segments().rows[:] = 0
        with pytest.raises(ValueError, match="read-only"):
            experiment.classifiers().weights[0] = 0
        with pytest.raises(TypeError, match="read-only"):
            experiment.first_pass.n_best("dev").lists()[0].reverse()
        with pytest.raises(TypeError, match="read-only"):
            experiment.combination().weights["word_penalty"] = 5
        with pytest.raises(TypeError, match="read-only"):
            experiment.lexicon().pronunciations.clear()
        release_memory()


def test_a_file_that_changes_before_it_is_heard_is_refused(small_rows, write_manifest, tmp_path):
    source = next(row["audio"] for row in small_rows if row["split"] == "test")
    moved = shutil.copy(source, tmp_path / "moved.ogg")
    rows = [row | {"audio": moved} if row["audio"] == source else row for row in small_rows]
    experiment = Experiment(**write_manifest(tmp_path / "m.csv", rows), sample_rate=15_000)
    speech = experiment.data.speech("test")
    shutil.copy(max((row["audio"] for row in small_rows), key=os.path.getsize), moved)
    with pytest.raises(InputError, match="has changed"):
        speech.frames("mfcc")


@pytest.fixture
def in_a_copy(small, tmp_path):
    """Run code in a new process, on a copy of the package that it may edit."""
    shutil.copytree(Path(workbench.__file__).parent, tmp_path / "workbench")
    prelude = f"""
import importlib, pathlib, time
from workbench import Experiment
from workbench.experiment import stages
experiment = Experiment(**{small!r})

def edit(file, old, new):
    path = pathlib.Path("workbench", file)
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    time.sleep(0.15)

def c0(rate):
    return experiment.replace(sample_rate=rate).data.speech("dev").frames("mfcc").activity.mean()
"""

    def run(code):
        environment = os.environ | {"PYTHONPATH": "", "WORKBENCH_CACHE": str(tmp_path / "cache")}
        command = [sys.executable, "-B", "-c", prelude + code]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    return run


def test_code_that_is_edited_reloaded_and_reverted_leaves_nothing_behind(in_a_copy):
    before, edited, other_setting, reverted = in_a_copy("""
from workbench.frontend import activity
print(c0(16000))
edit("frontend/activity.py", "_RISE_DB = 9.0", "_RISE_DB = 19.00")
importlib.reload(activity)
print(c0(16000), c0(8000))
edit("frontend/activity.py", "_RISE_DB = 19.00", "_RISE_DB = 9.0")
c0(12000)  # the edited code still runs, though the file is as it was
importlib.reload(activity)
print(c0(16000))
""")
    assert before == reverted != edited
    later = in_a_copy("""
print(c0(16000), c0(8000), c0(12000))
with stages.uncached():
    print(c0(16000), c0(8000), c0(12000))
""")
    assert later[:3] == later[3:] and later[1] != other_setting


def test_an_edit_redoes_the_stages_that_can_reach_it_and_no_others(in_a_copy, tmp_path):
    def stored_after(edits):
        in_a_copy(edits)
        in_a_copy("c0(16000)")
        return len(list(tmp_path.glob("cache/*/computing features/*.npz")))

    assert stored_after("") == 1
    assert (
        stored_after("""
edit("experiment/parameters.py", "A named corpus", "A corpus by name")
edit("plots/errors.py", "import", "import ")
edit("kernels/svm.py", "import", "import ")
""")
        == 1
    )
    assert stored_after('edit("frontend/mfcc.py", "0.97", "0.95")') == 2


def test_a_plug_in_imports_its_neighbours_and_follows_their_edits(small, tmp_path):
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools" / "__init__.py").write_text("from .deep import WIDTH")
    (tmp_path / "mine.py").write_text(
        "def first(frames, start, end):\n"
        "    from tools import WIDTH\n"
        "    return frames[start, :WIDTH]\n"
    )
    widths = []
    for width in ("3", "12", "3"):
        (tmp_path / "tools" / "deep.py").write_text(f"WIDTH = {width}")
        experiment = Experiment(**small, **QUICK, segment_features=f"{tmp_path}/mine.py:first")
        widths.append(experiment.classifiers().vectors.shape[1])
    assert widths == [3, 12, 3]


class Counted(RidgeClassifier):
    fits = 0

    def fit(self, *table):
        Counted.fits += 1
        return super().fit(*table)


def test_a_classifier_object_is_fitted_once_for_each_fold(small):
    experiment = Experiment(**small, **QUICK, folds=5, classifier=Counted(), ratio="1", context=0)
    first = experiment.score("hybrid")
    fits = Counted.fits
    assert fits <= 5 * len(experiment.phones)
    assert np.array_equal(experiment.score("hybrid").counts, first.counts)
    experiment.replace(word_penalty=-1).score("hybrid")
    assert Counted.fits == fits


def test_storing_and_loading_keep_no_array_alive(tmp_path):
    gc.disable()  # a process with many objects seldom collects its cycles
    try:
        store.save(tmp_path / "a.npz", {"values": (saved := np.ones(10))})
        loaded = store.load(tmp_path / "a.npz")["values"]
        watched = [weakref.ref(array) for array in (saved, loaded.base)]
        del saved, loaded
        assert [array() for array in watched] == [None, None]
    finally:
        gc.enable()
