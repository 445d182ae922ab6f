"""How well a phone's classifier parts its own segments from the rest."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from scipy.special import ndtr, ndtri

from workbench.plots import style
from workbench.scoring.detection import error_tradeoff
from workbench.scoring.histograms import shares

_DET_TICKS = np.array([0.1, 1, 5, 20, 50])


def distance_histograms(
    distances: np.ndarray,
    in_class: np.ndarray,
    edges: np.ndarray,
    *,
    margins: bool = True,
    ax: Axes | None = None,
) -> Axes:
    ax = style.axes(ax)
    for label, values, colour in (
        ("other phones", distances[~in_class], style.OUT_OF_CLASS),
        ("this phone", distances[in_class], style.IN_CLASS),
    ):
        look: dict = {"facecolor": (colour, 0.55), "edgecolor": colour, "linewidth": 0.8}
        ax.stairs(shares(values, edges), edges, fill=True, label=label, **look)
    ax.axvline(0, color=style.INK, linewidth=0.9, label="boundary")
    for side in (-1, 1) if margins else ():
        ax.axvline(side, color=style.INK, linewidth=0.8, linestyle=":", label="margins")
    ax.set(xlabel="distance", ylabel="share of its class (%)")
    ax.locator_params(nbins=5)
    return ax


def det_curve(distances: np.ndarray, in_class: np.ndarray, *, ax: Axes | None = None) -> Axes:
    """Misses against false alarms on normal deviate scales, where two Gaussians give a line."""
    ax = style.axes(ax)
    scale = (lambda rate: ndtri(np.clip(rate, 0.01, 99.99) / 100), lambda z: 100 * ndtr(z))
    ax.plot(*_subdivided(*error_tradeoff(distances, in_class)), color=style.INK, label="_held out")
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
    phones: Sequence[str],
    series: dict[str, tuple[np.ndarray, str]],
    unit: str,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Bars side by side for each phone. ``series`` maps a label to its values and its colour."""
    ax, width = style.axes(ax, 2.8), 0.8 / len(series)
    for number, (label, (values, colour)) in enumerate(series.items()):
        places = np.arange(len(phones)) + (number - (len(series) - 1) / 2) * width
        ax.bar(places, values, width, color=colour, label=label)
    style.name_ticks(ax.xaxis, phones)
    ax.set(xlabel="phone", ylabel=unit, xlim=(-0.7, len(phones) - 0.3))
    ax.grid(axis="y")
    if len(series) > 1:
        style.legend(ax)
    return ax
