"""Each notebook's things to try show what they say, when done in order through the widgets.

The main sequence is done on the demo and on AN4. The topics take minutes each there, so they are
done on ten of the demo's voices, and on the whole corpora only if WORKBENCH_SLOW_TESTS is set.
"""

import os

import numpy as np
import pytest

from workbench.experiment.settings_file import read_settings
from workbench.notebook import Lesson
from workbench.resources import packaged

pytestmark = pytest.mark.usefixtures("coarse")
SLOW = ["demo", "an4"] * ("WORKBENCH_SLOW_TESTS" in os.environ)


@pytest.fixture
def opened(request, start_from, run_cells, hands):
    """Opens a notebook as `workbench lab params/NAME.yaml` would, and runs all its cells."""
    if request.param == "an4":
        request.getfixturevalue("an4")
    settings = request.getfixturevalue("small") | {"mlp_width": 64}
    tiny = {"encoder": "openai/whisper-tiny"} if request.param == "small" else {}
    if request.param != "small":
        settings = read_settings(packaged("params") / f"{request.param}.yaml")
    start_from(settings | {"refit": False})  # it costs time, and moves only the test figures

    def open_notebook(number):
        run_cells(lesson := Lesson(number, tiny if number == "11" else {}, live=True))
        return lesson, hands(lesson)

    return open_notebook


def baseline(lesson, panels):
    lattice, ranks = panels["lattice"], []
    for label in [label for label, _ in lattice.widget("utterance").options if "error" in label]:
        ranks.append(lattice.set("utterance", label).number("is at rank #"))
        listed = lattice.panel.drawing.view.notes[1]
        assert ranks[-1] in listed["rank"].to_numpy()
    assert max(ranks) > 8


def features(lesson, panels):
    segment = panels["segment"].set("phone", "AY")
    first, last = (segment.table.query(f"part == 'part {n}'")["value"].to_numpy() for n in (1, 3))
    assert np.abs(first - last).max() > 1
    assert "part 2" not in set(segment.set("ratio", "1").table["part"])
    segment.set("context", 0)
    panels["scaling"].set("scaling", "minmax")
    assert len(segment.table) == 40
    lesson.forget_choices()


def selection(lesson, panels):
    negatives, alarms = panels["negatives"], panels["false-alarms"]

    def counts():
        return alarms.number("False alarms: #"), alarms.number("Misses: #")

    false_alarms, misses = counts()
    negatives.set("ratio_class", "1:1")
    assert counts()[0] > 2 * false_alarms + 10 and counts()[1] < misses
    balanced = counts()[0]
    negatives.set("ratio_similar", "1:0")
    offenders, similar = alarms.table["false alarms"], negatives.widget("similar phones").value
    assert counts()[0] > balanced and offenders.idxmax() not in similar.split(", ")
    negatives.set("similar phones", f"{similar}, {offenders.idxmax()}")
    assert alarms.table["false alarms"][offenders.idxmax()] < offenders.max() / 2
    lesson.forget_choices()


def training(lesson, panels):
    classifier = panels["distances"]

    def missed():
        own = classifier.table.loc["held-out"].query("own")
        return (own["distance"] <= 0).mean()

    misses, vectors = missed(), classifier.number("keeping #")
    classifier.set("gamma", 10 * classifier.widget("gamma").value)
    assert missed() > misses + 0.3 and classifier.number("keeping #") > 2 * vectors
    assert classifier.table.loc["training", "distance"].abs().quantile(0.9) < 1.1
    classifier.set("gamma", "auto").set("phone", "JH")
    assert missed() < 0.5
    classifier.set("penalty", 0.1)
    assert missed() > 0.8 and classifier.number("equal error rate: #") < 10
    assert panels["gamma-by-penalty"].table["equal error rate (%)"].nunique() > 1
    lesson.forget_choices()


def posteriors(lesson, panels):
    sigmoid, listening = panels["sigmoid"], panels["range"]
    half_point = sigmoid.number("a distance of #")
    assert sigmoid.set("ratio_class", "1:1").number("a distance of #") > half_point + 0.2
    sigmoid.set("ratio_class", "all")
    listening.set("phone", panels["all-phones"].table["phone"].iloc[0])
    ends = listening.widget("distances").min, listening.widget("distances").max
    for whose, end in (("other phones", ends[1]), ("this phone", ends[0])):
        listening.set("segments of", whose).set("distances", (end, end))
        assert "<audio" in listening.panel.screen.outputs[1]["data"]["text/html"]
        assert set(listening.table["own"]) == {whose == "this phone"}


def rescoring(lesson, panels):
    weights = panels["weights"]
    tuned = weights.number(r"Hybrid: .*?, #/")
    for name in ("classifier_weight", "acoustic_scale"):
        assert weights.set(name, 0.0).number(r"Hybrid: .*?, #/") != tuned
        assert weights.set(name, "auto").number(r"Hybrid: .*?, #/") == tuned
    longer = panels["lengths"].table.loc[5:]
    assert np.ptp(longer["oracle"]) > np.ptp(longer["hybrid"])
    assert not lesson.chosen


def analysis(lesson, panels):
    speakers = panels["speakers"].table
    worst = (speakers["hybrid"] / speakers["words"]).idxmax()
    confusions = panels["confusions"].set("speaker", f"{worst} (test)")
    assert confusions.table.query("unit == 'word'")["times"].sum() == speakers["hybrid"][worst]
    assert "fixed" in confusions.set("speaker", "everyone").text
    confusions.set("set", "dev")
    assert "dev" in panels["comparison"].text and "dev" in panels["speakers"].text


def relevance_vectors(lesson, panels):
    def kept():
        return panels["boundaries"].table["group"].value_counts()

    before = kept()
    panels["boundaries"].set("toy gamma", 10.0)
    assert kept()["kept by the svm"] > max(before["kept by the svm"], 3 * kept()["kept by the rvm"])

    def overclaimed(title):
        bins = panels["calibration"].table.loc[title].query("claimed > 0.25")
        return (bins["claimed"] - bins["true"]).mean()

    panels["costs"].set("ratio_class", "1:1")
    panels["calibration"].update()
    assert overclaimed("rvm, as it comes") > 0.2 > abs(overclaimed("rvm, with a sigmoid"))


def embedded_training(lesson, panels):
    changed = "labels changed (% of frames)"
    usual = panels["rounds"].table[changed]
    flat = panels["rounds"].set("mlp_start", "flat").table[changed]
    assert flat.iloc[0] > 1.5 * max(usual.iloc[0], flat.iloc[-1])

    def left_respelt():
        respelt = panels["repair"].table.query("start == 'all late'")["words respelt"]
        return respelt.iloc[-1] / respelt.iloc[0]

    panels["repair"].update()
    usual = left_respelt()
    panels["repair"].set("respelt (%)", 100)
    assert left_respelt() > 1.3 * usual


def discriminative_training(lesson, panels):
    def weighted():
        return (panels["lattice"].table["weight"].abs() > 0.02).sum()

    usual = weighted()
    panels["lattice"].set("criterion_scale", 0.01)
    assert weighted() > usual
    lesson.forget_choices()

    def rise(table):
        return np.ptp(table["log posterior per frame"])

    usual = rise(panels["tuning"].set("criterion_passes", 2).table)
    assert rise(panels["tuning"].set("ebw_e", 16).table) < usual / 2


def classification_error(lesson, panels):
    tuning = panels["tuning"].set("criterion_passes", 2)

    def gap():
        return (tuning.table["smoothed loss (utterances)"] - tuning.table["won by a rival"]).abs()[
            0
        ]

    usual, steep = gap(), tuning.number("At the start, #")
    tuning.set("mce_alpha", 5).set("mce_eta", 10)
    assert gap() < usual and tuning.number("At the start, #") < steep / 2
    hugging = gap()
    tuning.set("mce_alpha", 0.05)
    assert gap() > 2 * hugging and tuning.number("At the start, #") > steep


def pretrained_encoders(lesson, panels):
    named = panels["layers"].table.set_index("features")["segments named rightly (%)"]
    # Synthetic voices are so easy that the MFCCs and the best layer are a few segments apart.
    assert named.iloc[2:].max() > max(named["layer 0"], named.iloc[0] - 1)
    assert panels["histograms"].set("phone", "T").table["features"].nunique() == len(named)


def two_branches(lesson, panels):
    shared = panels["overlap"].table["utterances"]
    assert shared["both wrong"] > shared[["only mfcc wrong", "only plp wrong"]].max() > 0
    before = panels["branches"].table["errors"]
    assert list(panels["branches"].set("mllr", True).table["errors"]) != list(before)


def phone_recognition(lesson, panels):
    confusions, rates = panels["confusions"], panels["error-rates"]
    misnamed = confusions.number("# mistake")
    assert confusions.set("task", "recognition").number("# mistake") > misnamed
    assert confusions.table["(none)"].sum() and confusions.table.loc["(none)"].sum()
    uniform, bigram = rates.table["errors"][:2]
    assert uniform > bigram > rates.set("lm_order", 3).table["errors"][1]


@pytest.mark.parametrize("opened", ["demo", "an4"], indirect=True)
def test_the_main_sequence(opened):
    sequence = (baseline, features, selection, training, posteriors, rescoring, analysis)
    for number, things_to_try in enumerate(sequence):
        things_to_try(*opened(f"{number:02}"))


TOPICS = (relevance_vectors, embedded_training, discriminative_training, classification_error)
TOPICS += (pretrained_encoders, two_branches, phone_recognition)


@pytest.mark.parametrize("opened", ["small", *SLOW], indirect=True)
@pytest.mark.parametrize(("number", "things_to_try"), list(enumerate(TOPICS, 7)))
def test_a_topic(opened, number, things_to_try):
    things_to_try(*opened(f"{number:02}"))
