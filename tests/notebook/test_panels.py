"""Live panels, driven through their widgets."""

import gc
import io
import threading
from datetime import datetime

import ipywidgets as w
import pytest
import soundfile
from matplotlib.figure import Figure

from workbench import Recogniser, progress
from workbench.experiment.settings_file import write_settings
from workbench.notebook import Lesson
from workbench.panels import baseline, second_pass, selection
from workbench.panels.live import LivePanel
from workbench.panels.panel import Panel, View
from workbench.plots import style

pytestmark = pytest.mark.usefixtures("classroom", "shown", "coarse")
TYPED = {"ratio": "1:1", "ratio_class": "1:2", "ratio_similar": "1:0", "similar phones": "s, z"}
SLOW = {"first_pass", "train every rung (slow)"}


@pytest.fixture
def lesson_of(small, classroom, monkeypatch):
    quick = {"mlp_width": 16, "mlp_rounds": 1, "mlp_epochs": 0.1, "refit": False, "n_best": 10}
    quick |= {"ratio_class": "1:1", "criterion_passes": 1}
    write_settings(classroom / "start.yaml", small | quick)
    monkeypatch.setenv("WORKBENCH_PARAMS", str(classroom / "start.yaml"))
    return lambda number, **explicit: Lesson(number, explicit, live=True)


def panels_of(lesson):
    return [watcher.__self__ for watcher in lesson.watchers.values()]


def finish(panel):
    """A drawing may start another, when it moves the end of a slider."""
    while panel.work and not panel.work.done():
        panel.work.result(120)
    return panel


def move(widget):
    if isinstance(widget, w.Dropdown):
        widget.index = widget.index - 1 if widget.index else 1
    elif isinstance(widget, w.Checkbox):
        widget.value = not widget.value
    elif isinstance(widget, w.Text):
        widget.value = TYPED[widget.description]
    elif isinstance(widget, w.FloatRangeSlider):
        widget.value = (widget.min, widget.max)
    elif isinstance(widget, w.FloatLogSlider):
        widget.value *= 0.5
    else:
        widget.value += widget.step if widget.value < widget.max else -widget.step


@pytest.mark.parametrize("number", [f"{n:02}" for n in range(11)])
def test_every_control_works(number, lesson_of, run_cells, small_rows, write_manifest, classroom):
    fewer = write_manifest(classroom / "fewer.csv", small_rows[::6])
    lesson = lesson_of(number, **fewer if number == "08" else {})
    run_cells(lesson)
    assert panels_of(lesson)
    for panel in panels_of(lesson):
        for widget in [
            *(setting.main for setting in panel.settings.values()),
            *panel.controls.values(),
        ]:
            if isinstance(widget, w.FileUpload) or widget.description in SLOW:
                continue
            before = panel.work
            move(widget)
            assert finish(panel).work is not before, widget.description
            assert not panel.error and not panel.button.description, widget.description
            lesson.forget_choices()


def test_the_ladder_climbs_to_the_chosen_first_pass(lesson_of):
    baseline.ladder(lesson := lesson_of("00"))
    (panel,) = panels_of(lesson)
    panel.settings["first_pass"].main.value = "triphone"
    drawn = bytes(finish(panel).image.value).decode()
    for rung in ("monophone", "triphone"):
        wer = lesson.experiment.replace(first_pass=rung).score("hmm", "dev").wer
        assert f"{round(wer, 6)}, '', '{rung}'" in drawn
    assert "adapted" not in drawn


def gamma_panel(lesson, before=lambda gamma: None):
    def draw(experiment):
        before(gamma := experiment.parameters.gamma)
        return View(style.axes(None).figure, [f"gamma {gamma}"], {"gamma": 0.25})

    panel = LivePanel(Panel("test", "A test.", draw, settings=("gamma", "ratio")), lesson)
    panel.show()
    return panel, panel.settings["gamma"]


def test_the_last_of_twenty_moves_wins_and_nothing_piles_up(lesson_of, shown):
    drawn, gate = [], threading.Event()
    panel, gamma = gamma_panel(
        lesson_of("03"), lambda g: (drawn.append(g), g == "auto" or gate.wait())
    )
    assert gamma.auto.value and gamma.main.value == 0.25
    gc.collect()
    figures = sum(type(item) is Figure for item in gc.get_objects())
    for value in range(1, 21):
        gamma.main.value = value / 10
    gate.set()
    assert "gamma 2.0" in finish(panel).notes.value and not gamma.auto.value
    assert len(drawn) <= 3 and shown == [panel.box]
    gc.collect()
    assert sum(type(item) is Figure for item in gc.get_objects()) <= figures


def test_stop_ends_the_work_and_resume_does_it(lesson_of):
    started, endless = threading.Event(), [True]

    def work(gamma):
        while gamma == 1 and endless:
            started.set()
            progress.report("training", 0.5)

    panel, gamma = gamma_panel(lesson_of("03"), work)
    gamma.main.value = 1
    assert started.wait(60) and panel.button.description == "Stop"
    panel.button.click()
    assert "gamma auto" in finish(panel).notes.value and panel.button.description == "Resume"
    endless.clear()
    panel.button.click()
    assert "gamma 1" in finish(panel).notes.value


def test_a_bad_value_or_an_error_is_shown_and_the_panel_goes_on(lesson_of):
    lesson = lesson_of("03")
    panel, gamma = gamma_panel(lesson, lambda gamma: 1 / (gamma != 1))
    panel.settings["ratio"].main.value = "3:<x>"
    assert "ratio=3:&lt;x&gt;" in panel.message.value and not lesson.chosen
    gamma.main.value = 1
    assert "ZeroDivisionError" in finish(panel).error and not lesson.chosen
    gamma.main.value = 2
    assert "gamma 2" in finish(panel).notes.value and not panel.error


def test_a_broken_panel_fails_a_headless_run():
    with pytest.raises(ZeroDivisionError):
        Panel("test", "A test.", lambda experiment: 1 / 0).show(Lesson("03", {}))


def test_an_explicit_value_locks_its_control(lesson_of):
    _, gamma = gamma_panel(lesson_of("03", gamma=500))
    assert gamma.main.disabled and gamma.main.value == pytest.approx(500)


def test_only_a_choice_that_matters_dims_a_panel(lesson_of):
    selection.negatives(lesson := lesson_of("02"))
    (panel,) = panels_of(lesson)
    lesson.choose(penalty=2)
    assert not panel.button.description
    lesson.choose(context=2)
    assert panel.button.description == "Update" and "context" in panel.message.value


def test_an_unknown_similar_phone_is_named_and_taken_back(lesson_of):
    selection.negatives(lesson := lesson_of("02"))
    (panel,) = panels_of(lesson)
    next(iter(panel.settings.values())).main.value = "S QQ"
    assert "QQ" in finish(panel).error and not lesson.chosen


def test_an_uploaded_recording_gets_both_passes(lesson_of, tmp_path):
    second_pass.own_recording(lesson := lesson_of("05"))
    (panel,), experiment = panels_of(lesson), lesson.experiment

    def upload(name, content):
        file = {"name": name, "type": "", "size": len(content), "last_modified": datetime.now()}
        panel.controls["upload"].value = [file | {"content": memoryview(content)}]
        return finish(panel)

    assert upload("notes.wav", b"no sound").error.startswith("notes.wav: not readable")
    samples, rate = (
        experiment.data.speech("train").samples(experiment.utterances("dev")[0]),
        experiment.data.sample_rate,
    )
    soundfile.write(path := tmp_path / "mine.flac", samples, rate)
    (heard,) = Recogniser.of(experiment).transcribe(path)
    assert (
        heard.words and " ".join(heard.words) in upload("$x^$.flac", path.read_bytes()).notes.value
    )
    soundfile.write(empty := io.BytesIO(), samples[:0], rate, format="WAV")
    assert not upload("empty.wav", empty.getvalue()).error
