"""Live panels, driven through their widgets."""

import gc
import io
import threading

import ipywidgets as w
import numpy as np
import pytest
import soundfile
from matplotlib.figure import Figure

from workbench import Recogniser, progress
from workbench.experiment import studies
from workbench.notebook import Lesson
from workbench.panels import analysis, baseline, own_voice, second_pass, selection, training
from workbench.panels.common import phone_pick
from workbench.panels.description import Recording
from workbench.panels.panel import Panel, View
from workbench.panels.recorder import Recorder
from workbench.plots import export, style

pytestmark = pytest.mark.usefixtures("classroom", "shown", "coarse")
TYPED = {"ratio": "1:1", "ratio_class": "1:2", "ratio_similar": "1:0", "similar phones": "s, z"}
TYPED["encoder_layers"] = "2 3"
SLOW = {"first_pass", "train every kind (slow)"}
PNG = export.png


@pytest.fixture
def lesson_of(small, start_from):
    quick = {"mlp_width": 16, "mlp_rounds": 1, "mlp_epochs": 0.1, "refit": False, "n_best": 10}
    start_from(small | quick | {"ratio_class": "1:1", "criterion_passes": 1})
    return lambda number, **explicit: Lesson(number, explicit, live=True)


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


@pytest.mark.parametrize("number", [f"{n:02}" for n in range(14)])
def test_every_control_works(
    number, lesson_of, run_cells, hands, small_rows, write_manifest, classroom
):
    fewer = write_manifest(classroom / "fewer.csv", small_rows[::6])
    explicit = {
        "08": fewer,
        "11": fewer | {"encoder": "openai/whisper-tiny"},
        "12": fewer,
        "13": fewer,
    }
    run_cells(lesson := lesson_of(number, **explicit.get(number, {})))
    assert hands(lesson)
    for user in hands(lesson).values():
        panel = user.panel
        for widget in [*(s.main for s in panel.settings.values()), *panel.controls.values()]:
            if isinstance(widget, Recorder) or widget.description in SLOW:
                continue
            before = panel.drawing
            move(widget)
            user.finish()
            assert panel.drawing is not before and not panel.screen.stale, widget.description
            lesson.forget_choices()
            user.finish()
        assert panel.drawing.view.table is not None or not panel.drawing.png


def test_first_passes_are_compared_up_to_the_chosen_one(lesson_of, hands):
    baseline.first_passes_panel().show(lesson := lesson_of("00"))
    table = hands(lesson)["first-passes"].set("first_pass", "triphone").table
    errors = dict(zip(table["system"], table["errors"], strict=True))
    assert list(errors) == ["monophone", "triphone", "oracle of triphone"]
    for kind in ("monophone", "triphone"):
        assert errors[kind] == lesson.experiment.replace(first_pass=kind).score("hmm", "dev").errors


@pytest.fixture
def gamma_panel(hands):
    def show(lesson, before=lambda gamma: None):
        def draw(experiment):
            before(gamma := experiment.parameters.gamma)
            return View(style.axes(None).figure, [f"gamma {gamma}"], resolved={"gamma": 0.25})

        Panel("test", "A test.", draw, settings=("gamma", "ratio")).show(lesson)
        return hands(lesson)["test"]

    return show


def test_the_last_of_twenty_moves_wins_and_nothing_piles_up(lesson_of, gamma_panel, shown):
    drawn, gate = [], threading.Event()
    user = gamma_panel(lesson_of("03"), lambda g: (drawn.append(g), g == "auto" or gate.wait()))
    gamma = user.panel.settings["gamma"]
    assert gamma.auto.value and gamma.main.value == 0.25
    gc.collect()
    figures = sum(type(item) is Figure for item in gc.get_objects())
    for value in range(1, 21):
        gamma.main.value = value / 10
    gate.set()
    assert "gamma 2.0" in user.finish().text and not gamma.auto.value
    assert len(drawn) <= 4 and len(shown) == 1
    gc.collect()
    assert sum(type(item) is Figure for item in gc.get_objects()) <= figures + 1


def test_stopped_work_chooses_nothing_and_update_does_it(lesson_of, gamma_panel):
    started, endless = threading.Event(), [True]

    def work(gamma):
        while gamma == 1 and endless:
            started.set()
            progress.report(0.5)

    user = gamma_panel(lesson := lesson_of("03"), work)
    user.widget("gamma").value = 1
    assert started.wait(60)
    user.panel.stop.click()
    user.panel.stop.click()
    assert "gamma auto" in user.finish().text and user.panel.screen.stale and not lesson.chosen
    endless.clear()
    assert "gamma 1" in user.update().text and lesson.chosen == {"gamma": 1}


def test_a_bad_value_is_shown_until_a_good_one_follows(lesson_of, gamma_panel):
    user = gamma_panel(lesson := lesson_of("03"), lambda gamma: 1 / (gamma != 1))
    assert "ratio=3:&lt;x&gt;" in user.set("ratio", "3:<x>").panel.message.value
    assert user.panel.screen.stale and not lesson.chosen
    assert not user.set("ratio", "3:4:3").panel.message.value
    assert "ZeroDivisionError" in user.set("gamma", 1).panel.error and not lesson.chosen
    assert "gamma 2" in user.set("gamma", 2).text and not user.panel.message.value


def test_a_broken_panel_fails_a_headless_run():
    with pytest.raises(ZeroDivisionError):
        Panel("test", "A test.", lambda experiment: 1 / 0).show(Lesson("03", {}))


def test_an_explicit_value_locks_its_control_until_it_is_taken_out(lesson_of, gamma_panel):
    user = gamma_panel(lesson := lesson_of("03", gamma=500))
    assert user.widget("gamma").disabled and user.widget("gamma").value == pytest.approx(500)
    lesson.open({})
    assert not user.widget("gamma").disabled and "gamma" in user.panel.message.value
    assert "gamma auto" in user.update().text


def test_a_panel_will_not_draw_another_corpus_with_this_ones_menus(lesson_of, hands):
    selection.negatives_panel(phone_pick((lesson := lesson_of("02")).experiment)).show(lesson)
    lesson.open({"corpus": "demo"})
    user = hands(lesson)["negatives"].set("phone", "S")
    assert "Run the cells again" in user.panel.message.value and not user.panel.work


def test_a_panel_is_dim_only_while_a_choice_that_matters_differs(lesson_of, hands):
    selection.negatives_panel(phone_pick((lesson := lesson_of("02")).experiment)).show(lesson)
    user = hands(lesson)["negatives"]
    lesson.choose(penalty=2)
    assert not user.panel.screen.stale
    lesson.choose(context=2)
    assert user.panel.screen.stale and "context" in user.panel.message.value
    lesson.forget_choices()
    assert not user.panel.screen.stale
    lesson.choose(context=2)
    assert "context=2" in user.update().text


def test_an_unknown_similar_phone_is_named_and_brings_no_choice_back(lesson_of, hands):
    selection.negatives_panel(phone_pick((lesson := lesson_of("02")).experiment)).show(lesson)
    user = hands(lesson)["negatives"].set("ratio_class", "1:2")
    lesson.forget_choices()
    assert "QQ" in user.set("similar phones", "S QQ").panel.error and not lesson.chosen


def test_the_heat_map_marks_the_setting_takes_a_click_and_agrees(lesson_of, hands, monkeypatch):
    monkeypatch.setattr(export, "png", PNG)  # a click needs the real layout
    pick = phone_pick((lesson := lesson_of("03")).experiment)
    training.classifier_panel(pick).show(lesson)
    training.grid_panel(pick).show(lesson)
    one, grid = hands(lesson).values()

    def agrees():
        now = lesson.experiment.parameters
        cell = grid.table[
            (grid.table["gamma"] == now.gamma) & (grid.table["penalty"] == now.penalty)
        ]
        return one.number("equal error rate: #") == round(cell["equal error rate (%)"].item(), 2)

    assert agrees() and one.set("gamma", 0.0123).set("phone", "S") and agrees()
    corner = grid.panel.drawing.grid
    grid.panel._clicked(corner.x1 - 0.01, corner.y0 + 0.01)
    grid.finish()
    assert lesson.chosen == {"gamma": grid.table["gamma"].iloc[-1], "penalty": 0.1} and agrees()
    grid.panel._clicked(0.0, 0.0)
    assert grid.panel.work.done()


def test_a_large_sets_heat_map_learns_from_a_sample_and_says_so(lesson_of, monkeypatch):
    monkeypatch.setattr(studies, "_MOST_TRIAL_ROWS", 300)
    experiment = lesson_of("03").experiment.replace(ratio_class="all")
    phones = experiment.segments().phones
    for phone in np.unique(phones):
        rows = experiment.second_pass.one_phone(phone).trial_rows()
        assert 200 < len(rows) < 305 and phone in phones[rows]
    # The cache's keys know nothing of the lowered limit, so it must not hold these rates.
    monkeypatch.setattr(studies.OnePhone, "error_rate", studies.OnePhone.error_rate.__wrapped__)
    view, _ = training.grid_panel(phone_pick(experiment)).view(experiment, {"phone": phones[1]})
    assert view.table["equal error rate (%)"].min() < 25
    assert f"of the {len(phones):,} segments" in view.notes[-1]


def test_under_folds_every_dev_wer_is_the_pooled_one(lesson_of, hands):
    lesson = lesson_of("06", folds=2)
    second_pass.systems_panel(lesson).show(lesson)
    second_pass.weights_panel(lesson).show(lesson)
    analysis.history_panel(lesson).show(lesson)
    systems, weights, history = hands(lesson).values()
    wer = analysis.results_table(lesson.experiment).loc[("dev", "hybrid"), "WER (%)"]
    assert systems.table.set_index("system")["WER (%)"]["hybrid"] == pytest.approx(wer, abs=0.051)
    assert weights.number("Hybrid: #") == wer == history.number(r"folds=2 \S+ #")


def test_a_figure_says_so_if_the_truth_was_added_to_its_lists(small):
    lesson = Lesson("05", small | {"add_reference": True})
    rates = second_pass.systems_panel(lesson).view(
        lesson.experiment, {"against": "nothing (quick)"}
    )
    counts = selection.counts_panel().view(lesson.experiment, {})
    assert "Diagnostic" in rates[0].figure.get_suptitle() and not counts[0].figure.get_suptitle()


def test_a_recording_gets_both_passes_to_its_end(lesson_of, hands, tmp_path):
    own_voice.recording_panel().show(lesson := lesson_of("05"))
    user, experiment = hands(lesson)["recording"], lesson.experiment

    def upload(name, content, size=0):
        user.panel.controls["recording"].value = Recording(name, size or len(content), content)
        return user.finish().text

    speech, rate = experiment.data.speech("dev"), experiment.data.sample_rate
    samples = np.concatenate([speech.samples(each) for each in speech.utterances[:10]])
    soundfile.write(path := tmp_path / "mine.flac", samples, rate)
    (heard,) = Recogniser.of(experiment).transcribe(path)
    words = " ".join(heard.words)
    assert words in upload("$x^$.flac", path.read_bytes()) and user.table["start (s)"].max() > 12
    refused = upload("notes.wav", b"no sound")
    assert refused.startswith("notes.wav: not readable") and words not in refused
    assert "film.mp4 is over 200 MiB" in upload("film.mp4", b"", 10**9)
    soundfile.write(empty := io.BytesIO(), samples[:0], rate, format="WAV")
    upload("empty.wav", empty.getvalue())
    assert not user.panel.error
