"""Discriminative training: its passes, its candidates, and what it weighs."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from workbench.discriminative.mce import Loss
from workbench.discriminative.training import Training
from workbench.plots import style
from workbench.plots.errors import limits
from workbench.records.hypothesis import FRAME_SECONDS, Hypothesis
from workbench.records.lattice import NULL, Lattice

COLOURS = {
    "mmi": style.BLUE,
    "mpe": style.ORANGE,
    "mpfe": style.GREEN,
    "alternating": style.PINK,
    "gpd": style.BLUE,
    "quickprop": style.RED,
}
_OBJECTIVES = {
    "mmi": "log posterior per frame",
    "mpe": "expected phone accuracy",
    "mpfe": "expected frame accuracy",
    "mce": "smoothed loss (utterances)",
}
_MOST_ARCS, _MOST_ROWS = 70, 9


def title(name: str) -> str:
    """A criterion's, an optimiser's or a candidate's name as it is printed."""
    if name in ("alternating", "quickprop"):
        return name.capitalize()
    return name.upper().replace("+", ", ") + (" prior" if "+" in name else "")


def by_pass(values: Sequence[float], name: str, unit: str, *, ax: Axes | None = None) -> Axes:
    ax = style.axes(ax)
    ax.plot(values, "o-", color=COLOURS[name], label=title(name))
    ax.set(xlabel="pass", ylabel=unit)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.grid(axis="y")
    return ax


def objective(training: Training, name: str, criterion: str, *, ax: Axes | None = None) -> Axes:
    values = [pass_.objectives[criterion] for pass_ in training.passes]
    return by_pass(values, name, _OBJECTIVES[criterion], ax=ax)


def dev_wer(training: Training, name: str, *, ax: Axes | None = None) -> Axes:
    """The WER of each pass with its 95% interval, and a ring round the model that is kept."""
    scores = [pass_.dev for pass_ in training.passes]
    ax = by_pass([score.wer for score in scores], name, "dev WER (%), 95% interval", ax=ax)
    low, high = limits([score.interval for score in scores])
    ax.fill_between(range(len(scores)), low, high, color=COLOURS[name], alpha=0.1, linewidth=0)
    ring: dict = {"markersize": 11, "fillstyle": "none", "color": style.INK, "label": "kept"}
    ax.plot(training.kept, scores[training.kept].wer, "o", **ring)
    return ax


def candidates(training: Training, *, ax: Axes | None = None) -> Axes:
    """Every candidate's expected dev errors, with a frame round each pass's winner."""
    passes = training.passes[1:]
    names = sorted(passes[0].candidates)
    cells = np.array([[pass_.candidates[name] for pass_ in passes] for name in names])
    ax = style.heat_map(cells, range(1, len(passes) + 1), [title(name) for name in names], ax=ax)
    for column, pass_ in enumerate(passes):
        corner = (column - 0.47, names.index(pass_.name) - 0.45)
        ax.add_patch(Rectangle(corner, 0.94, 0.9, fill=False, color=style.RED, linewidth=2))
    ax.set(xlabel="pass", ylabel="candidate")
    ax.set_title("Expected word errors on dev, paler is better")
    return ax


def occupancies(counts: Mapping[str, np.ndarray], *, ax: Axes | None = None) -> Axes:
    """Each Gaussian's numerator occupancy under MPE and MPFE, against MMI's."""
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


def weighted_lattice(
    lattice: Lattice,
    weights: np.ndarray,
    reference: Hypothesis,
    phones: Sequence[str],
    *,
    ax: Axes | None = None,
) -> Axes:
    """The heaviest arcs beneath the reference. Those with the same phone and times are merged."""
    ax, spoken = style.axes(ax), lattice.phone != NULL
    arcs = np.column_stack([lattice.phone, lattice.starts, lattice.ends])[spoken]
    arcs, merged = np.unique(arcs, axis=0, return_inverse=True)
    totals = np.bincount(merged, weights[spoken])
    reach = max(np.abs(totals).max(), 1e-3)
    shades = ScalarMappable(Normalize(-reach, reach), colormaps["RdBu"])

    def draw(phone: int, start: int, end: int, row: float, weight: float | None) -> None:
        colour = "white" if weight is None else shades.to_rgba(np.array(weight))
        left, width = start * FRAME_SECONDS, (end - start) * FRAME_SECONDS
        ax.barh(row, width, 0.86, left, color=colour, edgecolor=style.GREY, linewidth=0.5)
        ink = "white" if abs(weight or 0) > 0.6 * reach else style.INK
        look: dict = {"ha": "center", "va": "center", "fontsize": 7, "in_layout": False}
        ax.text(left + width / 2, row, phones[phone], color=ink, **look)

    for phone, start, end, _ in reference.segments.tolist():
        draw(phone, start, end, -1.5, None)
    taken = np.zeros((_MOST_ROWS, lattice.times[-1]), bool)
    for arc in np.argsort(-np.abs(totals))[:_MOST_ARCS]:
        phone, start, end = arcs[arc]
        if len(free := np.flatnonzero(~taken[:, start:end].any(axis=1))):
            taken[free[0], start:end] = True
            draw(phone, start, end, free[0], totals[arc])
    ax.set_yticks([-1.5, 0], ["reference", "lattice"])
    ax.set(xlabel="time (s)", ylim=(_MOST_ROWS - 0.4, -2.2))
    ax.figure.colorbar(shades, ax=ax, label="arc weight", pad=0.01)
    return ax


def measures(d: Mapping[str, np.ndarray], loss: Loss, *, ax: Axes | None = None) -> Axes:
    """Histograms of MCE's ``d`` before and after training, under the sigmoid."""
    ax = style.axes(ax)
    every = np.concatenate([*d.values(), [-1, 1]])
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
