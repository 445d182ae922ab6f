"""The panels of notebook 01: from frames to one vector for each segment."""

from itertools import cycle, pairwise

import numpy as np
import pandas as pd
from markupsafe import Markup

from workbench.experiment.experiment import Experiment
from workbench.notebook.markup import counted, text
from workbench.panels.common import phone_pick, segment_clip
from workbench.panels.panel import Panel, Slide, View
from workbench.plots import segments as plots
from workbench.plots import style
from workbench.records.hypothesis import FRAME_SECONDS
from workbench.segmental.features import PartMeans

_MARGIN_SECONDS = 0.2
_PART_COLOURS = (style.BLUE, style.ORANGE, style.GREEN, style.PINK, style.SKY)


def scaling_panel() -> Panel:
    caption = "The spread of each feature, before and after scaling."
    return Panel("scaling", caption, _draw_scaling, settings=("scaling",))


def segment_panel(experiment: Experiment) -> Panel:
    return Panel(
        "segment",
        "One segment cut into parts, and the vector that their means make.",
        _draw_segment,
        settings=("ratio", "context", "duration"),
        controls={"phone": phone_pick(experiment), "example": Slide("segment", 1, 50, 1)},
        follows=("scaling",),
    )


def _draw_scaling(experiment: Experiment) -> View:
    examples = experiment.second_pass.examples()
    frames = examples.frames()
    figure, axes = style.subplots(1, 2, height=2.9)
    versions, tables = {"As they come": frames, "Scaled": examples.scaler(frames)}, {}
    for ax, (title, version) in zip(axes, versions.items(), strict=True):
        sample = version.values[:: 1 + len(version.values) // 5000]
        tables[title] = plots.percentiles(dict(enumerate(sample.T)), "feature")
        plots.spreads(tables[title], ax=ax).set(title=title, ylabel="value")
    style.legend(axes[0])
    return View(figure, table=pd.concat(tables, names=["frames"]))


def _draw_segment(experiment: Experiment, phone: int, example: int) -> View:
    segments, features = experiment.segments(), experiment.second_pass.examples().features
    rows = np.flatnonzero(segments.phones == phone)
    if not len(rows):
        return View(None, [f"The training speakers never say {experiment.phones[phone]}."])
    row = rows[min(example, len(rows)) - 1]
    start, end, values = segments.starts[[row]], segments.ends[[row]], segments.rows[row]
    clip = segment_clip(experiment, "train", row, _MARGIN_SECONDS)

    edges, colours = np.append(start, end), {"your segment_features": style.BLUE}
    parts = np.repeat(list(colours), len(values))
    if isinstance(features, PartMeans):
        edges, colours = features.edges(start, end)[0], _part_colours(features)
        parts = np.repeat(list(colours), (len(values) - features.duration) // len(colours))
        parts = np.append(parts, ["log duration"] * features.duration)
    table = pd.DataFrame({"part": parts, "value": values}).rename_axis("position")
    figure, (left, right) = style.subplots(1, 2, width_ratios=(2, 3))
    clip.draw(left)
    for (first, last), colour in zip(
        pairwise(edges * FRAME_SECONDS), colours.values(), strict=True
    ):
        left.axvspan(first, last, facecolor=(colour, 0.18), edgecolor=colour)
        left.axvspan(first, last, 0.96, 1, color=colour)
    left.set_xlim(clip.start, clip.end)
    left.set_title(f"{experiment.phones[phone]}: {counted(end[0] - start[0], 'frame')}")
    plots.vector(table, colours | {"log duration": style.RED}, ax=right)
    right.set_title(f"Its vector: {len(values)} numbers")
    style.legend(right, 8)
    said = experiment.utterances("train")[clip.index]
    about = Markup("{} &ensp; {}").format(clip.player(), text(f"{said.id}: {' '.join(said.words)}"))
    return View(figure, [about], table=table, highest={"example": min(len(rows), 200)})


def _part_colours(features: PartMeans) -> dict[str, str]:
    numbers = range(1, len(features.ratio) + 1)
    named = {f"part {n}": colour for n, colour in zip(numbers, cycle(_PART_COLOURS))}
    return {"before": style.GREY, **named, "after": "#55595F"} if features.context else named
