"""The panels of notebook 02: the examples that each classifier learns from."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from workbench.experiment.experiment import Experiment
from workbench.panels.common import by_phone, segment_counts
from workbench.panels.panel import Panel, Part, Pick, View
from workbench.plots import segments as plots
from workbench.plots import style
from workbench.plots.classifiers import per_phone

_SOURCES = 14
_COLOURS = {
    "from other phones": style.OUT_OF_CLASS,
    "from similar phones": style.SIMILAR,
    "this phone": style.IN_CLASS,
}


def counts_panel() -> Panel:
    return Panel("counts", "The number of training segments of each phone.", _draw_counts)


def negatives_panel(phone: Pick) -> Panel:
    return Panel(
        "negatives",
        "Where one phone's negatives come from, and where they lie.",
        _draw_negatives,
        settings=(
            Part("similar phones", "similar_phones", _similar_text, _edited_similar),
            "ratio_class",
            "ratio_similar",
        ),
        controls={"phone": phone},
    )


def _draw_counts(experiment: Experiment) -> View:
    table = by_phone(experiment, {"training segments": segment_counts(experiment)})
    return View(per_phone(table, "training segments", [style.IN_CLASS]).figure, table=table)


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
    groups = dict(zip(_COLOURS, (choice.others, choice.similar, choice.positives), strict=True))
    figure, (left, right) = style.subplots(1, 2, height=3.6, width_ratios=(2, 3))
    counts = np.array(
        [np.bincount(segments.phones[rows], minlength=len(names)) for rows in groups.values()]
    )
    order = np.lexsort((-counts.sum(axis=0), counts[1] == 0, counts[2] == 0))[:_SOURCES]
    for drawn, (label, colour) in zip(counts[:, order], _COLOURS.items(), strict=True):
        left.barh(np.flatnonzero(drawn), drawn[drawn > 0], 0.7, color=colour, label=label)
    style.name_ticks(left.yaxis, [names[source] for source in order])
    left.set(title="The main sources", xlabel="segments chosen", ylim=(len(order) - 0.5, -0.5))
    left.locator_params("x", nbins=5)

    sampled = {label: segments.rows[plots.thinned(rows)] for label, rows in groups.items()}
    others, similar, own = sampled.values()
    plane = plots.plane(own, np.concatenate([others, similar]))
    points = plots.on_plane({label: rows @ plane for label, rows in sampled.items()})
    plots.scatter(points, _COLOURS, ax=right).set_title("A sample of them, seen in two dimensions")
    style.legend(right)
    note = (
        f"{name} learns from {len(choice.positives):,} of its own segments,"
        f" {len(choice.similar):,} of similar phones and {len(choice.others):,} of the rest."
    )
    if choice.shortfall:
        note += f" It {choice.shortfall}."
    if experiment.parameters.ratio_class == "all":
        note += " With ratio_class=all every segment is used, so ratio_similar has no effect."
    return View(figure, [note], table=by_phone(experiment, dict(zip(groups, counts, strict=True))))
