"""The figure and the panel of notebook 02: the examples that each classifier learns from."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from workbench.experiment.experiment import Experiment
from workbench.notebook.lesson import Lesson
from workbench.panels.common import phone_pick, segment_counts
from workbench.panels.panel import Panel, Part, View
from workbench.plots import segments as plots
from workbench.plots import style
from workbench.plots.classifiers import per_phone

_SOURCES = 14


def counts_figure(experiment: Experiment) -> Axes:
    series = {"segments": (segment_counts(experiment), style.IN_CLASS)}
    return per_phone(experiment.phones, series, "training segments")


def negatives(lesson: Lesson) -> None:
    Panel(
        "negatives",
        "Where one phone's negatives come from, and where they lie.",
        _draw_negatives,
        settings=(
            Part("similar phones", "similar_phones", _similar_text, _edited_similar),
            "ratio_class",
            "ratio_similar",
        ),
        controls={"phone": phone_pick(lesson.experiment)},
    ).show(lesson)


def _similar_text(experiment: Experiment, controls: Mapping[str, Any]) -> str:
    return ", ".join(experiment.similar_phones()[experiment.phones[controls["phone"]]])


def _edited_similar(experiment: Experiment, controls: Mapping[str, Any], typed: str) -> dict:
    spellings = {name.upper(): name for name in experiment.phones}
    names = [
        name if name in experiment.phones else spellings.get(name.upper(), name)
        for name in typed.replace(",", " ").split()
    ]
    return experiment.parameters.similar_phones | {experiment.phones[controls["phone"]]: names}


def _draw_negatives(experiment: Experiment, phone: int) -> View:
    segments, choice = experiment.segments(), experiment.second_pass.choice(phone)
    names, name = experiment.phones, experiment.phones[phone]
    groups = {
        "from other phones": (choice.others, style.OUT_OF_CLASS),
        "from similar phones": (choice.similar, style.SIMILAR),
        "this phone": (choice.positives, style.IN_CLASS),
    }
    figure, (left, right) = style.subplots(1, 2, height=3.6, width_ratios=(2, 3))
    counts = np.array(
        [np.bincount(segments.phones[rows], minlength=len(names)) for rows, _ in groups.values()]
    )
    order = np.lexsort((-counts.sum(axis=0), counts[1] == 0, counts[2] == 0))[:_SOURCES]
    for drawn, (label, (_, colour)) in zip(counts[:, order], groups.items(), strict=True):
        left.barh(np.flatnonzero(drawn), drawn[drawn > 0], 0.7, color=colour, label=label)
    style.name_ticks(left.yaxis, [names[source] for source in order])
    left.set(title="The main sources", xlabel="segments chosen", ylim=(len(order) - 0.5, -0.5))
    left.locator_params("x", nbins=5)

    others, similar, in_class = tables = [
        segments.rows[plots.thinned(r)] for r, _ in groups.values()
    ]
    plane = plots.plane(in_class, np.concatenate([others, similar]))
    points = {
        label: (table @ plane, colour)
        for table, (label, (_, colour)) in zip(tables, groups.items(), strict=True)
    }
    plots.scatter(points, ax=right).set_title("A sample of them, seen in two dimensions")
    style.legend(right)
    note = (
        f"{name} learns from {len(choice.positives):,} of its own segments,"
        f" {len(choice.similar):,} of similar phones and {len(choice.others):,} of the rest."
    )
    if choice.shortfall:
        note += f" It {choice.shortfall}."
    if experiment.parameters.ratio_class == "all":
        note += " With ratio_class=all every segment is used, so ratio_similar has no effect."
    return View(figure, [note])
