"""Discriminative training: its passes, its candidates, and what it weighs."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.ticker import MaxNLocator

from workbench.discriminative.mce import Loss
from workbench.discriminative.training import Training
from workbench.plots import style
from workbench.plots.errors import HIGH, LOW, WER, wer_row
from workbench.plots.labels import label_between
from workbench.records.hypothesis import FRAME_SECONDS, Interval
from workbench.records.lattice import NULL, Lattice

COLOURS = {
    "mmi": style.BLUE,
    "mpe": style.ORANGE,
    "mpfe": style.GREEN,
    "alternating": style.PINK,
    "gpd": style.BLUE,
    "quickprop": style.RED,
}
EXPECTED = "expected word errors on dev"
OBJECTIVES = {
    "mmi": "log posterior per frame",
    "mpe": "expected phone accuracy",
    "mpfe": "expected frame accuracy",
    "mce": "smoothed loss (utterances)",
    "wrong": "won by a rival",
}
_MOST_ARCS, _MOST_ROWS = 70, 9


def title(name: str) -> str:
    """A criterion's, an optimiser's or a candidate's name as it is printed."""
    if name in ("alternating", "quickprop"):
        return name.capitalize()
    return name.upper().replace("+", ", ") + (" prior" if "+" in name else "")


def passes_table(trainings: Mapping[str, Training]) -> pd.DataFrame:
    """A row for each pass of each ``training``, with its objectives and its dev errors."""
    return pd.DataFrame(
        {"training": name, "pass": number, "winner": step.name, "kept": number == training.kept}
        | {OBJECTIVES[key]: value for key, value in step.objectives.items() if key in OBJECTIVES}
        | wer_row(step.dev.summary())
        | {"words deleted on dev": step.dev.deletions, EXPECTED: step.expected_errors}
        for name, training in trainings.items()
        for number, step in enumerate(training.passes)
    )


def by_pass(passes: pd.DataFrame, column: str, *, ax: Axes | None = None) -> Axes:
    """One column of a ``passes_table``, with a line for each training."""
    ax = style.axes(ax)
    for name, rows in passes.groupby("training", sort=False):
        ax.plot(rows["pass"], rows[column], "o-", color=COLOURS[name], label=title(name))
    ax.set(xlabel="pass", ylabel=column)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.grid(axis="y")
    return ax


def dev_wer(passes: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """The WER of each pass with its 95% interval, and a ring round the model that is kept."""
    ax, kept = by_pass(passes, WER, ax=ax), passes[passes["kept"]]
    for name, rows in passes.groupby("training", sort=False):
        ax.fill_between(rows["pass"], rows[LOW], rows[HIGH], color=COLOURS[name], alpha=0.1, lw=0)
    ring: dict = {"markersize": 11, "fillstyle": "none", "color": style.INK, "label": "kept"}
    ax.plot(kept["pass"], kept[WER], "o", **ring)
    ax.set_ylabel("dev WER (%), 95% interval")
    return ax


def candidates(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Each ``candidate``'s expected dev errors at each ``pass``, with a frame if it ``won``."""
    cells = table.pivot(index="candidate", columns="pass", values=EXPECTED)
    ax = style.heat_map(cells.to_numpy(), cells.columns, list(map(title, cells.index)), ax=ax)
    for number, name in table.loc[table["won"], ["pass", "candidate"]].itertuples(index=False):
        style.frame_cell(ax, cells.columns.get_loc(number), cells.index.get_loc(name))
    ax.set(xlabel="pass", ylabel="candidate")
    ax.set_title("Expected word errors on dev, paler is better")
    return ax


def occupancies(counts: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Each Gaussian's numerator occupancy under ``mpe`` and ``mpfe``, against ``mmi``."""
    ax, mmi = style.axes(ax), counts["mmi"]
    for name in ("mpe", "mpfe"):
        seen = (mmi > 0.1) & (counts[name] > 0.1)
        ax.scatter(mmi[seen], counts[name][seen], 6, COLOURS[name], alpha=0.6, label=title(name))
    ends = (0.1, max(mmi.max(), 1))
    ax.plot(ends, ends, color=style.GREY, linewidth=1, label="equal to MMI")
    style.logarithmic(ax.xaxis)
    style.logarithmic(ax.yaxis)
    ax.set(xlabel="occupancy under MMI (frames)", ylabel="occupancy (frames)")
    return ax


def arcs_table(lattice: Lattice, weights: np.ndarray, phones: Sequence[str]) -> pd.DataFrame:
    """A lattice's phone arcs, heaviest first. Those with the same phone and times are merged."""
    columns = {
        "phone": np.array(phones)[lattice.phone],
        "start (s)": (lattice.starts * FRAME_SECONDS).round(2),
        "end (s)": (lattice.ends * FRAME_SECONDS).round(2),
    }
    arcs = pd.DataFrame(columns | {"weight": weights})[lattice.phone != NULL]
    merged = arcs.groupby(list(columns), as_index=False).sum()
    return merged.sort_values("weight", key=abs, ascending=False, kind="stable")


def weighted_lattice(
    arcs: pd.DataFrame, reference: Sequence[Interval], *, ax: Axes | None = None
) -> Axes:
    """The heaviest of an ``arcs_table`` beneath the reference."""
    ax, reach = style.axes(ax), max(arcs["weight"].abs().max(), 1e-3)
    shades = ScalarMappable(Normalize(-reach, reach), colormaps["RdBu"])

    def draw(phone: str, start: float, end: float, row: float, weight: float | None) -> None:
        colour = "white" if weight is None else shades.to_rgba(np.array(weight))
        ax.barh(row, end - start, 0.86, start, color=colour, edgecolor=style.GREY, linewidth=0.5)
        ink = "white" if abs(weight or 0) > 0.6 * reach else style.INK
        label_between(ax, start, end, row, phone, color=ink)

    for interval in reference:
        draw(*interval, -1.5, None)
    rows: list[list[tuple[float, float]]] = [[] for _ in range(_MOST_ROWS)]
    for phone, start, end, weight in arcs.head(_MOST_ARCS).itertuples(index=False):
        free = (n for n, row in enumerate(rows) if all(b <= start or end <= a for a, b in row))
        if (row := next(free, None)) is not None:
            rows[row].append((start, end))
            draw(phone, start, end, row, weight)
    ax.set_yticks([-1.5, 0], ["reference", "lattice"])
    ax.set(xlabel="time (s)", ylim=(_MOST_ROWS - 0.4, -2.2))
    ax.figure.colorbar(shades, ax=ax, label="arc weight", pad=0.01)
    return ax


def measures(d: pd.DataFrame, loss: Loss, *, ax: Axes | None = None) -> Axes:
    """Histograms of MCE's ``d`` in a column for each model, under the sigmoid."""
    ax = style.axes(ax)
    every = np.append(d, [-1, 1])
    edges = np.linspace(every.min(), max(every.max(), -every.min() / 2), 45)
    for (label, values), colour in zip(d.items(), (style.GREY, style.GREEN), strict=True):
        look: dict = {"facecolor": (colour, 0.45), "edgecolor": colour, "linewidth": 0.8}
        ax.stairs(np.histogram(values, edges)[0], edges, fill=True, label=label, **look)
    ax.axvline(0, color=style.INK, linewidth=0.8, linestyle=":")
    ax.set(xlabel="d, the rivals' lead", ylabel="training utterances")
    twin, places = ax.twinx(), np.linspace(edges[0], edges[-1], 200)
    twin.plot(places, loss.of(places), color=style.INK, label="sigmoid")
    twin.set(ylabel="loss", ylim=(0, 1.02))
    twin.spines["right"].set_visible(True)
    return ax
