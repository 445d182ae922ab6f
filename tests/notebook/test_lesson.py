"""How settings reach a notebook, and travel between notebooks."""

import pytest
from sklearn.naive_bayes import GaussianNB

from workbench import Experiment, InputError
from workbench.experiment.settings_file import read_settings
from workbench.notebook import Lesson, begin
from workbench.notebook.settings_bar import SettingsBar

pytestmark = pytest.mark.usefixtures("classroom", "shown")


@pytest.fixture
def params_file(classroom, monkeypatch):
    path = classroom / "params" / "start.yaml"
    path.write_text("gamma: 1\npenalty: 1\ncontext: 1\nlexicon: words.txt\n")
    monkeypatch.setenv("WORKBENCH_PARAMS", str(path))
    return path


def test_explicit_beats_choice_beats_file_beats_default(params_file):
    Lesson("01", {}, live=True).choose(gamma=2, penalty=2)
    values = Lesson("03", {"gamma": 3, "penalty": None}, live=True).experiment.parameters
    assert (values.gamma, values.penalty, values.context) == (3, 2, 1)
    assert values.ratio == Experiment().parameters.ratio


def test_a_headless_lesson_has_its_own_values_alone(params_file):
    Lesson("01", {}, live=True).choose(penalty=2)
    assert Lesson("03", {"seed": 4}).experiment.parameters == Experiment(seed=4).parameters


def test_a_choice_reaches_an_open_notebook_and_can_be_forgotten():
    first, second = Lesson("01", {}, live=True), Lesson("03", {}, live=True)
    (bar := SettingsBar(second)).show()
    first.choose(ratio="1:2:1")
    second.catch_up()
    assert second.experiment.parameters.ratio == "1:2:1"
    assert "ratio=1:2:1" in str(bar.screen.outputs)
    bar.forget.click()
    first.catch_up()
    assert first.experiment.parameters == Experiment().parameters


def test_choices_do_not_outlive_an_edit_of_the_params_file(params_file):
    Lesson("01", {}, live=True).choose(gamma=2)
    params_file.write_text("gamma: 5\n")
    assert Lesson("01", {}, live=True).experiment.parameters.gamma == 5


def test_choices_that_clash_with_a_notebook_are_set_aside_visibly():
    Lesson("05", {}, live=True).choose(segmentation="first_pass")
    bar = SettingsBar(Lesson("06", {"rescoring": "lattice"}, live=True))
    bar.show()
    assert bar.lesson.experiment.parameters.segmentation == "hypothesis"
    assert "not in use" in bar.message.value


def test_the_saved_file_gives_the_same_settings_and_overwrites_nothing(params_file, classroom):
    mine = classroom / "params" / "chosen-1.yaml"
    mine.write_text("mine")
    lesson = Lesson("02", {"seed": 7}, live=True)
    lesson.choose(gamma=1e-5, ratio="1:1", duration=False, similar_phones={"N": ["NO", "ON"]})
    SettingsBar(lesson).save.click()
    saved = read_settings(classroom / "params" / "chosen-2.yaml")
    assert Experiment(**saved).parameters == lesson.experiment.parameters
    assert mine.read_text() == "mine"


def test_a_python_object_cannot_be_saved(classroom):
    bar = SettingsBar(Lesson("03", {"classifier": GaussianNB()}, live=True))
    bar.save.click()
    assert "file.py:name" in bar.message.value
    assert not list((classroom / "params").iterdir())


@pytest.mark.parametrize("cell", ["# Parameters\ngama = None", "# Settings: …\ngama = 2"])
def test_a_misspelt_name_is_refused(cell):
    with pytest.raises(InputError, match="Did you mean gamma"):
        begin("03", {"_ih": ["", cell]})


def test_parameters_that_a_renamed_settings_cell_overwrites_are_refused():
    cells = ["", "# Parameters\ngamma = 2", "# Mine\ngamma = None"]
    with pytest.raises(InputError, match="tag 'parameters'"):
        begin("03", {"_ih": cells, "gamma": None})


def test_a_mended_cell_is_accepted(shown):
    cells = ["# Settings\ngama = 2", "# Settings\ngamma = 2", "mine = 1"]
    assert begin("03", {"_ih": cells, "gamma": 2}).experiment.parameters.gamma == 2


def test_only_what_stands_between_the_settings_cell_and_begin_is_a_setting():
    cells = ["# Settings\nseed = 1", "begin()", "# Settings\ngamma = 2", "context = 1", "begin()"]
    cells += ["penalty = 3", "ratio = (", "begin()"]
    namespace = {"_ih": cells, "seed": 1, "gamma": 2, "context": 1, "penalty": 3}
    assert begin("03", namespace).explicit == {"gamma": 2, "context": 1}
