"""The look that all figures share. Pyplot is never used, so any thread may draw."""

from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FuncFormatter, NullLocator

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PINK, SKY, GREY, INK = "#CC79A7", "#56B4E9", "#8A8F98", "#24292F"
CYCLE = (BLUE, ORANGE, GREEN, RED, PINK, SKY, GREY, INK)

SYSTEM_COLOURS = {
    "hmm": BLUE,
    "svm": ORANGE,
    "rvm": PINK,
    "custom": ORANGE,
    "hybrid": GREEN,
    "oracle": GREY,
}
IN_CLASS, OUT_OF_CLASS, SIMILAR = RED, SKY, "#332288"
HEAT = "Blues"
WIDTH = 9.0
"""Inches. Every figure has this width, so that text has one size throughout a notebook."""

_STYLE: Any = {
    "axes.prop_cycle": cycler(color=CYCLE),
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titley": 1.0,  # left to itself, matplotlib measures every tick to place the title
    "font.size": 9,
    "grid.color": "#E6E8EB",
    "legend.frameon": False,
    "lines.markersize": 4.5,
    "svg.fonttype": "none",
    "svg.hashsalt": "workbench",
    "text.color": INK,
    "xtick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.color": GREY,
    "ytick.labelcolor": INK,
}
matplotlib.rcParams.update(_STYLE)


def subplots(
    rows: int = 1, columns: int = 1, *, height: float = 3.2, **options: Any
) -> tuple[Figure, Any]:
    """A figure of the common width and its axes. The options are ``Figure.subplots``'s."""
    figure = Figure(figsize=(WIDTH, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def axes(ax: Axes | None, height: float = 3.2) -> Axes:
    """The axes that were given, or those of a new figure."""
    return ax or subplots(height=height)[1]


def legend(ax: Axes, columns: int = 6) -> None:
    """One legend for the whole figure, beneath it, where it hides no data."""
    figure = ax.figure
    entries: dict[str, Any] = {}
    for subplot in figure.axes:
        handles, labels = subplot.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    figure.legends.clear()
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns)


def logarithmic(axis: Axis) -> None:
    """A log scale labelled with plain numbers."""
    getattr(axis.axes, f"set_{axis.axis_name}scale")("log")  # type: ignore[attr-defined]
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axis.set_minor_locator(NullLocator())


def name_ticks(axis: Axis, names: Sequence[Any]) -> None:
    """Label the positions 0, 1, 2 and so on, in smaller type if there are many."""
    size = min(9, max(4, 260 / max(len(names), 1)))
    axis.set_ticks(range(len(names)), [str(name) for name in names], fontsize=size)
    axis.set_tick_params(length=0)


def heat_map(
    cells: np.ndarray,
    columns: Sequence[Any],
    rows: Sequence[Any],
    *,
    digits: int = 1,
    ax: Axes | None = None,
) -> Axes:
    """A table of numbers, darker where they are larger. A cell that is NaN stays empty."""
    ax = axes(ax)
    image = ax.imshow(cells, cmap=HEAT, aspect="auto", interpolation="none")
    for (row, column), cell in np.ndenumerate(cells):
        if np.isfinite(cell):
            colour = "white" if np.asarray(image.norm(cell)) > 0.6 else INK
            text = f"{cell:.{digits}f}"
            ax.text(column, row, text, ha="center", va="center", color=colour, in_layout=False)
    name_ticks(ax.xaxis, columns)
    name_ticks(ax.yaxis, rows)
    ax.spines[:].set_visible(False)
    return ax


def frame_cell(ax: Axes, column: float, row: float) -> None:
    """Mark one cell of a heat map."""
    ax.add_patch(Rectangle((column - 0.47, row - 0.45), 0.94, 0.9, fill=False, color=RED, lw=2))
