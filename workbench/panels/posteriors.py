"""The panels of notebook 04: distances, their sigmoids, and the segments behind them."""

import math

import numpy as np

from workbench.experiment.experiment import Experiment
from workbench.notebook import markup
from workbench.notebook.lesson import Lesson
from workbench.panels.common import phone_pick, segment_clip
from workbench.panels.panel import Panel, Pick, Slide, View
from workbench.plots import classifiers, style
from workbench.plots import posteriors as plots
from workbench.records.hypothesis import FRAME_SECONDS
from workbench.scoring.histograms import bins_for, overlap
from workbench.segmental.pool import FEWEST_HELD_OUT

_HEARD, _MARGIN_SECONDS = 5, 0.12


def calibration(lesson: Lesson) -> None:
    Panel(
        "sigmoid",
        "One phone's held-out distances, the sigmoid fitted to them, and its reliability.",
        _draw_calibration,
        controls={"phone": phone_pick(lesson.experiment)},
    ).show(lesson)


def listening(lesson: Lesson) -> None:
    distances = lesson.experiment.distances("dev")
    low, high = min(math.floor(distances.min()), -3), max(math.ceil(distances.max()), 3)
    Panel(
        "range",
        "The held-out segments whose distances fall in a chosen range.",
        _draw_range,
        controls={
            "phone": phone_pick(lesson.experiment),
            "between": Slide("distances", low, high, (-0.5, 0.5), 0.05),
            "whose": Pick("segments of", ("any phone", "this phone", "other phones"), "any phone"),
            "page": Slide("page", 1, 50, 1),
        },
    ).show(lesson)


def all_phones(lesson: Lesson) -> None:
    Panel(
        "all-phones",
        "Every phone's held-out distances, with the percentage by which its histograms overlap.",
        _draw_all,
        controls={"order": Pick("sort by", ("overlap", "name", "held-out segments"), "overlap")},
    ).show(lesson)


def _column(experiment: Experiment, phone: int) -> tuple[np.ndarray, np.ndarray]:
    return experiment.distances("dev")[:, phone], experiment.segments("dev").phones == phone


def _draw_calibration(experiment: Experiment, phone: int) -> View:
    (distances, in_class), sigmoid = _column(experiment, phone), experiment.sigmoids()[phone]
    name, posteriors = experiment.phones[phone], experiment.posteriors("dev")[:, phone]
    figure, (left, middle, right) = style.subplots(1, 3, width_ratios=(4, 4, 3))
    edges = bins_for(distances)
    classifiers.distance_histograms(distances, in_class, edges, margins=False, ax=left)
    plots.sigmoid_fit(distances, in_class, sigmoid, ax=middle).set_title("The fitted sigmoid")
    plots.reliability({"_observed": (posteriors, style.INK)}, in_class, ax=right)
    left.set_title(f"{name}: held-out distances")
    right.set_title("Reliability")
    style.legend(left)
    note = f"A = {sigmoid[0]:.2f} and B = {sigmoid[1]:.2f}. The held-out speakers say {name}"
    note += f" {in_class.sum()} times"
    if in_class.sum() < FEWEST_HELD_OUT:
        note += ", too few to fit on, so it borrows the sigmoid of all phones together"
    return View(figure, [note + "."])


def _draw_range(
    experiment: Experiment, phone: int, between: tuple[float, float], whose: str, page: int
) -> View:
    (distances, in_class), segments = _column(experiment, phone), experiment.segments("dev")
    wanted = {"this phone": in_class, "other phones": ~in_class}.get(whose, True)
    found = np.flatnonzero((distances >= between[0]) & (distances <= between[1]) & wanted)
    found = found[np.argsort(distances[found], kind="stable")]
    pages = max(1, -(-len(found) // _HEARD))
    shown = found[min(page, pages) - 1 :: pages]  # so that every page spans the range
    names, posteriors = experiment.phones, experiment.posteriors("dev")[:, phone]

    figure, (top, bottom) = style.subplots(2, height=3.9, height_ratios=(3, 2))
    edges = bins_for(distances, count=70)
    classifiers.distance_histograms(distances, in_class, edges, margins=False, ax=top)
    top.axvspan(*between, color=style.ORANGE, alpha=0.2, linewidth=0, zorder=0, label="range")
    top.set_title(f"{names[phone]}: {len(found):,} segments of {whose} in the range")
    style.legend(top)
    bottom.set_axis_off()
    rows = []
    for number, row in enumerate(shown):
        clip, truth = segment_clip(experiment, "dev", row, _MARGIN_SECONDS), segments.phones[row]
        ax = bottom.inset_axes((number / _HEARD, 0, 0.95 / _HEARD, 0.84))
        clip.draw(ax)
        colour = style.IN_CLASS if in_class[row] else style.OUT_OF_CLASS
        times = (segments.starts[row] * FRAME_SECONDS, segments.ends[row] * FRAME_SECONDS)
        ax.axvspan(*times, fill=False, edgecolor=colour, linewidth=2)
        ax.set_title(f"{number + 1}: {names[truth]} at {distances[row]:.2f}", weight="normal")
        ax.set_axis_off()
        rows.append(
            {
                "": number + 1,
                "phone": names[truth],
                "distance": round(float(distances[row]), 2),
                "posterior": round(float(posteriors[row]), 2),
                "utterance": experiment.utterances("dev")[clip.index].id,
                "listen": clip.player(),
            }
        )
    return View(figure, [markup.table(rows)], highest={"page": pages})


def _draw_all(experiment: Experiment, order: str) -> View:
    names, labels = experiment.phones, experiment.segments("dev").phones
    counts = [int((labels == phone).sum()) for phone in range(len(names))]
    overlaps = [overlap(*_column(experiment, phone)) for phone in range(len(names))]
    keys = {"overlap": np.negative(overlaps), "held-out segments": np.negative(counts)}
    titles = {
        phone: f"{names[phone]}  " + (f"{overlaps[phone]:.0f}%" if counts[phone] else "unheard")
        for phone in np.argsort(keys.get(order, np.array(names)), kind="stable").tolist()
    }
    return View(plots.small_multiples(experiment.distances("dev"), labels, titles).figure)
