"""Segments as numbers: their scaling, their vectors, their durations and where they lie."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from workbench.plots import style

_MOST_POINTS = 350


def spreads(
    groups: Sequence[np.ndarray], colour: str = style.BLUE, *, ax: Axes | None = None
) -> Axes:
    """Each group's median, with bars over its middle half and its middle nine tenths."""
    ax, places = style.axes(ax, 2.8), [n for n, group in enumerate(groups) if len(group)]
    levels = np.transpose([np.percentile(groups[n], (5, 25, 50, 75, 95)) for n in places])
    ax.vlines(places, levels[0], levels[4], colour, linewidth=1, label="middle 90%")
    ax.vlines(places, levels[1], levels[3], colour, linewidth=4, label="middle 50%")
    ax.plot(places, levels[2], "o", color=style.INK, markersize=2.5, label="median")
    ax.grid(axis="y")
    return ax


def vector(
    values: np.ndarray, parts: Sequence[tuple[str, int, str]], *, ax: Axes | None = None
) -> Axes:
    """A segment's numbers in order. Each part has a name, a length and a colour."""
    ax, first = style.axes(ax), 0
    for name, length, colour in parts:
        part = values[first : first + length]
        edges = np.arange(first, first + length + 1) - 0.5
        ax.stairs(part, edges, fill=True, color=colour, label=name)
        first += length
    ax.axhline(0, color=style.GREY, linewidth=0.6)
    ax.set(xlabel="position in the vector", ylabel="value")
    return ax


def plane(in_class: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(features, 2): from the others' mean to the class's, then the widest spread across that."""
    towards = np.zeros(in_class.shape[1])
    if len(in_class) and len(others):
        towards = in_class.mean(axis=0) - others.mean(axis=0)
        towards /= np.linalg.norm(towards) + 1e-12
    rows = np.concatenate([in_class, others])
    rest = rows - np.outer(rows @ towards, towards)
    rest -= rest.sum(axis=0) / max(len(rest), 1)
    across = np.linalg.eigh(rest.T @ rest)[1][:, -1]
    return np.column_stack([towards, across * np.sign(across[np.abs(across).argmax()])])


def thinned(rows: np.ndarray) -> np.ndarray:
    """Few enough to draw, taken evenly."""
    return rows[:: 1 + len(rows) // _MOST_POINTS]


def scatter(groups: Mapping[str, tuple[np.ndarray, str]], *, ax: Axes | None = None) -> Axes:
    """Points on the ``plane``. ``groups`` maps a label to its points and its colour."""
    ax = style.axes(ax)
    for label, (points, colour) in groups.items():
        ax.plot(*points.T, ".", color=colour, alpha=0.7, markeredgewidth=0, ms=6, label=label)
    ax.set(xlabel="towards this phone", ylabel="widest spread across")
    ax.locator_params(nbins=5)
    return ax
