"""The panels of notebook 04: distances, their sigmoids, and the segments behind them."""

import math

import numpy as np
import pandas as pd

from workbench.experiment.experiment import Experiment
from workbench.notebook.markup import counted
from workbench.panels.common import segment_clip
from workbench.panels.panel import Panel, Pick, Slide, View
from workbench.plots import classifiers, style
from workbench.plots import posteriors as plots
from workbench.records.hypothesis import FRAME_SECONDS
from workbench.scoring.histograms import bins_for, overlap, shares
from workbench.segmental.pool import FEWEST_HELD_OUT

_HEARD, _MARGIN_SECONDS = 5, 0.12


def held_out(experiment: Experiment, phone: int) -> pd.DataFrame:
    """Each dev segment's ``distance`` and ``posterior`` for a phone, and if it is its ``own``."""
    return pd.DataFrame(
        {
            "distance": experiment.distances("dev")[:, phone],
            "posterior": experiment.posteriors("dev")[:, phone],
            "own": experiment.segments("dev").phones == phone,
        }
    )


def sigmoid_panel(phone: Pick) -> Panel:
    return Panel(
        "sigmoid",
        "The sigmoid fitted to one phone's held-out distances, and its reliability.",
        _draw_sigmoid,
        settings=("ratio_class",),
        controls={"phone": phone},
    )


def listening_panel(experiment: Experiment, phone: Pick) -> Panel:
    distances = experiment.distances("dev")
    low, high = min(math.floor(distances.min()), -3), max(math.ceil(distances.max()), 3)
    return Panel(
        "range",
        "The held-out segments whose distances fall in a chosen range.",
        _draw_range,
        controls={
            "phone": phone,
            "between": Slide("distances", low, high, (-0.5, 0.5), 0.05),
            "whose": Pick("segments of", ("any phone", "this phone", "other phones"), "any phone"),
            "page": Slide("page", 1, 50, 1),
        },
    )


def all_phones_panel() -> Panel:
    return Panel(
        "all-phones",
        "Every phone's held-out distances, with the percentage by which its histograms overlap.",
        _draw_all,
        controls={"order": Pick("sort by", ("overlap", "name", "held-out segments"), "overlap")},
    )


def _draw_sigmoid(experiment: Experiment, phone: int) -> View:
    table, (a, b) = held_out(experiment, phone), experiment.sigmoids()[phone]
    name, own = experiment.phones[phone], table["own"].to_numpy()
    figure, (left, right) = style.subplots(1, 2, width_ratios=(2, 1))
    plots.sigmoid_fit(table, np.array([a, b]), ax=left).set_title(f"{name}: the fitted sigmoid")
    plots.reliability(plots.reliability_table(table["posterior"].to_numpy(), own), ax=right)
    right.set_title("Reliability")
    style.legend(left)
    note = f"A = {a:.2f} and B = {b:.2f}."
    if a:
        note += f" The posterior is one half at a distance of {-b / a:.2f}."
    note += f" The held-out speakers say {name} {counted(own.sum(), 'time')}"
    if own.sum() < FEWEST_HELD_OUT:
        note += ", too few to fit on, so it borrows the sigmoid of all phones together"
    return View(figure, [note + "."], table=table)


def _draw_range(
    experiment: Experiment, phone: int, between: tuple[float, float], whose: str, page: int
) -> View:
    table, segments = held_out(experiment, phone), experiment.segments("dev")
    wanted = table[table["own"] == (whose == "this phone")] if whose != "any phone" else table
    outside = (wanted["distance"] - wanted["distance"].clip(*between)).abs()
    inside = int((outside == 0).sum())
    found = wanted.loc[outside.nsmallest(max(inside, _HEARD)).index].sort_values("distance")
    pages = max(1, -(-len(found) // _HEARD))
    shown = found.iloc[min(page, pages) - 1 :: pages]  # so that every page spans the range
    names = experiment.phones

    figure, (top, bottom) = style.subplots(2, height=3.9, height_ratios=(3, 2))
    classifiers.distance_histograms(table, bins_for(table["distance"].to_numpy(), count=70), ax=top)
    top.axvspan(*between, color=style.ORANGE, alpha=0.2, linewidth=0, zorder=0, label="range")
    top.set_title(f"{names[phone]}: {counted(inside, 'segment')} of {whose} in the range")
    style.legend(top)
    bottom.set_axis_off()
    rows = []
    for number, (row, distance, posterior, own) in enumerate(shown.itertuples()):
        clip, truth = segment_clip(experiment, "dev", row, _MARGIN_SECONDS), segments.phones[row]
        ax = bottom.inset_axes((number / _HEARD, 0, 0.95 / _HEARD, 0.84))
        clip.draw(ax)
        times = (segments.starts[row] * FRAME_SECONDS, segments.ends[row] * FRAME_SECONDS)
        colour = style.IN_CLASS if own else style.OUT_OF_CLASS
        ax.axvspan(*times, fill=False, edgecolor=colour, linewidth=2)
        ax.set_title(f"{number + 1}: {names[truth]} at {distance:.2f}", weight="normal")
        ax.set_axis_off()
        rows.append(
            {
                "": number + 1,
                "phone": names[truth],
                "distance": round(distance, 2),
                "posterior": round(posterior, 2),
                "utterance": experiment.utterances("dev")[clip.index].id,
                "listen": clip.player(),
            }
        )
    filled = ["So few are in the range that the nearest outside it are added."]
    return View(
        figure,
        [*filled * (inside < len(found)), pd.DataFrame(rows, dtype=object)],
        table=found.assign(phone=np.array(names)[segments.phones[found.index]]),
        highest={"page": pages},
    )


def _draw_all(experiment: Experiment, order: str) -> View:
    distances, labels = experiment.distances("dev"), experiment.segments("dev").phones
    edges, tables = bins_for(distances.ravel(), count=36), []
    for phone, name in enumerate(experiment.phones):
        column, own = distances[:, phone], labels == phone
        about = {"phone": name, "segments": own.sum(), "overlap (%)": overlap(column, own)}
        bins = {"from": edges[:-1], "to": edges[1:]}
        heights = {"own (%)": shares(column[own], edges), "others (%)": shares(column[~own], edges)}
        tables.append(pd.DataFrame(about | bins | heights))
    key = {"overlap": "overlap (%)", "held-out segments": "segments", "name": "phone"}[order]
    table = pd.concat(tables).sort_values([key, "from"], ascending=[order == "name", True])
    return View(plots.small_multiples(table).figure, table=table)
