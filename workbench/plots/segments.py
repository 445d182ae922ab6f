"""Segments as numbers: their scaling, their vectors, their durations and where they lie."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from workbench.plots import style

_MOST_POINTS = 350
_LEVELS = (5, 25, 50, 75, 95)
_AXES = ["towards this phone", "widest spread across"]


def percentiles(groups: Mapping[Any, np.ndarray], name: str) -> pd.DataFrame:
    """A row for each group that is not empty, for ``spreads``."""
    rows = {key: np.percentile(values, _LEVELS) for key, values in groups.items() if len(values)}
    columns = [f"percentile {level}" for level in _LEVELS]
    return pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis(name)


def spreads(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Each row's median, with bars over its middle half and its middle nine tenths."""
    ax, places, levels = style.axes(ax, 2.8), range(len(table)), table.to_numpy().T
    ax.vlines(places, levels[0], levels[4], style.BLUE, linewidth=1, label="middle 90%")
    ax.vlines(places, levels[1], levels[3], style.BLUE, linewidth=4, label="middle 50%")
    ax.plot(places, levels[2], "o", color=style.INK, markersize=2.5, label="median")
    ax.set_xlabel(table.index.name)
    ax.grid(axis="y")
    return ax


def vector(table: pd.DataFrame, colours: Mapping[str, str], *, ax: Axes | None = None) -> Axes:
    """A segment's numbers in order. Each has a ``value``, and the ``part`` that it comes from."""
    ax = style.axes(ax)
    for name, part in table.groupby("part", sort=False):
        edges = np.arange(part.index[0], part.index[-1] + 2) - 0.5
        ax.stairs(part["value"], edges, fill=True, color=colours[name], label=name)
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


def on_plane(groups: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Each group's points on the ``plane``, as one table."""
    parts = {name: pd.DataFrame(points, columns=_AXES) for name, points in groups.items()}
    return pd.concat(parts, names=["group"]).droplevel(1).reset_index()


def scatter(points: pd.DataFrame, colours: Mapping[str, str], *, ax: Axes | None = None) -> Axes:
    """The table of ``on_plane``, in a colour for each group."""
    ax = style.axes(ax)
    for label, colour in colours.items():
        x, y = points.loc[points["group"] == label, _AXES].to_numpy().T
        ax.plot(x, y, ".", color=colour, alpha=0.7, markeredgewidth=0, ms=6, label=label)
    ax.set(xlabel=_AXES[0], ylabel=_AXES[1])
    ax.locator_params(nbins=5)
    return ax
