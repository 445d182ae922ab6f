"""How well a phone's classifier parts its own segments from the rest.

A table of segments has each one's ``distance``, and whether it is the phone's ``own``.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.special import ndtr, ndtri

from workbench.plots import style
from workbench.scoring.detection import error_tradeoff
from workbench.scoring.histograms import shares

_DET_TICKS = np.array([0.1, 1, 5, 20, 50])


def distance_histograms(
    segments: pd.DataFrame, edges: np.ndarray, *, margins: bool = False, ax: Axes | None = None
) -> Axes:
    ax, distances, own = style.axes(ax), segments["distance"].to_numpy(), segments["own"].to_numpy()
    for label, values, colour in (
        ("other phones", distances[~own], style.OUT_OF_CLASS),
        ("this phone", distances[own], style.IN_CLASS),
    ):
        look: dict = {"facecolor": (colour, 0.55), "edgecolor": colour, "linewidth": 0.8}
        ax.stairs(shares(values, edges), edges, fill=True, label=label, **look)
    ax.axvline(0, color=style.INK, linewidth=0.9, label="boundary")
    for side in (-1, 1) if margins else ():
        ax.axvline(side, color=style.INK, linewidth=0.8, linestyle=":", label="margins")
    ax.set(xlabel="distance", ylabel="share of its class (%)")
    ax.locator_params(nbins=5)
    return ax


def det_curve(segments: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Misses against false alarms on normal deviate scales, where two Gaussians give a line."""
    ax = style.axes(ax)
    scale = (lambda rate: ndtri(np.clip(rate, 0.01, 99.99) / 100), lambda z: 100 * ndtr(z))
    rates = error_tradeoff(segments["distance"].to_numpy(), segments["own"].to_numpy())
    ax.plot(*_subdivided(*rates), color=style.INK)
    ax.set_xscale("function", functions=scale)
    ax.set_yscale("function", functions=scale)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks(_DET_TICKS, [f"{tick:g}" for tick in _DET_TICKS])
    ax.set(xlim=(0.03, 70), ylim=(0.03, 70), xlabel="false alarms (%)", ylabel="misses (%)")
    ax.grid()
    return ax


def _subdivided(alarms: np.ndarray, misses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Tied distances make one long step, which is straight in percent but not on these scales."""
    if not len(alarms):
        return alarms, misses
    along = alarms - misses
    places = np.union1d(along, np.arange(-100, 100))
    return np.interp(places, along, alarms), np.interp(places, along, misses)


def per_phone(
    table: pd.DataFrame, unit: str, colours: Sequence[str] = style.CYCLE, *, ax: Axes | None = None
) -> Axes:
    """Bars side by side: a group for each row, which is a phone, and a colour for each column."""
    ax, width = style.axes(ax, 2.8), 0.8 / table.shape[1]
    for number, (label, colour) in enumerate(zip(table, colours, strict=False)):
        places = np.arange(len(table)) + (number - (table.shape[1] - 1) / 2) * width
        ax.bar(places, table[label], width, color=colour, label=label)
    style.name_ticks(ax.xaxis, list(table.index))
    ax.set(xlabel=table.index.name, ylabel=unit, xlim=(-0.7, len(table) - 0.3))
    ax.set_ylim(0, max(1, ax.get_ylim()[1]))
    ax.locator_params("y", integer=True)
    ax.grid(axis="y")
    if table.shape[1] > 1:
        style.legend(ax)
    return ax
