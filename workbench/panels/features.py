"""The figures and the panel of notebook 01: from frames to one vector for each segment."""

from itertools import cycle, pairwise

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from workbench.experiment.experiment import Experiment
from workbench.notebook.lesson import Lesson
from workbench.notebook.markup import text
from workbench.panels.common import phone_pick, segment_clip
from workbench.panels.panel import Panel, Slide, View
from workbench.plots import segments as plots
from workbench.plots import style
from workbench.records.hypothesis import FRAME_SECONDS
from workbench.records.speech import FIRST_PASS
from workbench.segmental.features import PartMeans

_MARGIN_SECONDS = 0.2
_PART_COLOURS = (style.BLUE, style.ORANGE, style.GREEN, style.PINK, style.SKY)


def scaling_figure(experiment: Experiment) -> Figure:
    """The spread of each feature over the training frames, before and after scaling."""
    examples = experiment.second_pass.examples()
    frames = examples.training.speech.frames(FIRST_PASS)
    figure, axes = style.subplots(1, 2, height=2.9)
    versions = {"As the HMM hears them": frames, "Scaled": examples.scaler(frames)}
    for ax, (title, version) in zip(axes, versions.items(), strict=True):
        plots.spreads(list(version.values[:: 1 + len(version.values) // 5000].T), ax=ax)
        ax.set(title=title, xlabel="feature", ylabel="value")
    style.legend(axes[0])
    return figure


def durations_figure(experiment: Experiment) -> Axes:
    """How long each phone's training segments last."""
    segments, phones = experiment.segments(), experiment.phones
    lengths = 1000 * FRAME_SECONDS * (segments.ends - segments.starts)
    ax = plots.spreads([lengths[segments.phones == phone] for phone in range(len(phones))])
    style.name_ticks(ax.xaxis, phones)
    ax.set(xlabel="phone", ylabel="duration (ms)", ylim=(0, None))
    style.legend(ax)
    return ax


def one_segment(lesson: Lesson) -> None:
    Panel(
        "segment",
        "One segment cut into parts, and the vector that their means make.",
        _draw_segment,
        settings=("ratio", "context", "scaling", "duration"),
        controls={"phone": phone_pick(lesson.experiment), "example": Slide("segment", 1, 50, 1)},
    ).show(lesson)


def _draw_segment(experiment: Experiment, phone: int, example: int) -> View:
    segments, features = experiment.segments(), experiment.second_pass.examples().features
    rows = np.flatnonzero(segments.phones == phone)
    if not len(rows):
        return View(None, [f"The training speakers never say {experiment.phones[phone]}."])
    row = rows[min(example, len(rows)) - 1]
    start, end, values = segments.starts[[row]], segments.ends[[row]], segments.rows[row]
    clip = segment_clip(experiment, "train", row, _MARGIN_SECONDS)

    edges, parts = np.append(start, end), [("your segment_features", len(values), style.BLUE)]
    if isinstance(features, PartMeans):
        edges, parts = features.edges(start, end)[0], _parts(features, len(values))
    figure, (left, right) = style.subplots(1, 2, width_ratios=(2, 3))
    clip.draw(left)
    for (first, last), (_, _, colour) in zip(pairwise(edges * FRAME_SECONDS), parts, strict=False):
        left.axvspan(first, last, facecolor=(colour, 0.18), edgecolor=colour)
        left.axvspan(first, last, 0.96, 1, color=colour)
    left.set_xlim(clip.start, clip.end)
    left.set_title(f"{experiment.phones[phone]}: {end[0] - start[0]} frames")
    plots.vector(values, parts, ax=right).set_title(f"Its vector: {len(values)} numbers")
    style.legend(right, 8)
    said = experiment.utterances("train")[clip.index]
    about = Markup("{} &ensp; {}").format(clip.player(), text(f"{said.id}: {' '.join(said.words)}"))
    return View(figure, [about], highest={"example": min(len(rows), 200)})


def _parts(features: PartMeans, length: int) -> list[tuple[str, int, str]]:
    numbers = range(1, len(features.ratio) + 1)
    named = [(f"part {n}", colour) for n, colour in zip(numbers, cycle(_PART_COLOURS))]
    if features.context:
        named = [("before", style.GREY), *named, ("after", "#55595F")]
    width = (length - features.duration) // len(named)
    parts = [(name, width, colour) for name, colour in named]
    return parts + [("log duration", 1, style.RED)] * features.duration
