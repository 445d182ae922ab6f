"""From distances to probabilities, and whether those can be believed."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch, PathPatch, StepPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from scipy.special import expit

from workbench.plots import style
from workbench.scoring.histograms import bins_for, observed

_MOST_COLUMNS = 8


def sigmoid_fit(segments: pd.DataFrame, sigmoid: np.ndarray, *, ax: Axes | None = None) -> Axes:
    """The share of ``own`` segments at each ``distance``, the sigmoid, and its half point."""
    distances, (a, b) = segments["distance"].to_numpy(), sigmoid
    ax, edges = style.axes(ax), bins_for(distances, count=20)
    grid = np.linspace(edges[0], edges[-1], 100)
    ax.plot(grid, expit(-a * grid - b), color=style.GREEN, label="sigmoid")
    seen = observed(distances, segments["own"].to_numpy(), edges)
    _dots(ax, *seen, style.INK, "observed (larger: more segments)")
    ax.axvline(0, color=style.INK, linewidth=0.9)
    if a:
        ax.plot(-b / a, 0.5, "D", color=style.ORANGE, markersize=7, zorder=4, label="half point")
    ax.set(xlabel="distance", ylabel="P(this phone)", xlim=edges[[0, -1]], ylim=(-0.05, 1.05))
    ax.locator_params(nbins=5)
    return ax


def reliability_table(posteriors: np.ndarray, own: np.ndarray) -> pd.DataFrame:
    """For eight bins of posteriors: the mean ``claimed``, the share ``true``, and the ``count``."""
    columns = observed(posteriors, own, np.linspace(0, 1, 9))
    return pd.DataFrame(dict(zip(("claimed", "true", "count"), columns, strict=True)))


def reliability(table: pd.DataFrame, colour: str = style.INK, *, ax: Axes | None = None) -> Axes:
    """How often a claim comes true, from a ``reliability_table``."""
    ax, (claimed, true, counts) = style.axes(ax), table[["claimed", "true", "count"]].to_numpy().T
    ax.plot((0, 1), (0, 1), color=style.GREY, linewidth=0.8, linestyle="--")
    ax.plot(claimed, true, color=colour, linewidth=0.8)
    _dots(ax, claimed, true, counts, colour, "")
    ax.set(xlabel="posterior claimed", ylabel="share that is true")
    ax.locator_params(nbins=3)
    return ax


def _dots(
    ax: Axes, x: np.ndarray, y: np.ndarray, counts: np.ndarray, colour: str, label: str
) -> None:
    sizes = np.minimum(8 * np.sqrt(counts), 60)
    ax.scatter(x, y, sizes, colour, linewidths=0, zorder=3, label=label)


def small_multiples(table: pd.DataFrame) -> Axes:
    """Every phone's two histograms, all on one axes for speed. The table has a row for each bin."""
    phones = table.groupby("phone", sort=False)
    rows = -(-len(phones) // _MOST_COLUMNS)
    columns = -(-len(phones) // rows)
    ax, edges = style.axes(None, 0.6 + 0.85 * rows), np.union1d(table["from"], table["to"])
    for place, (phone, bins) in enumerate(phones):
        row, column = divmod(place, columns)
        heights = bins[["others (%)", "own (%)"]].to_numpy().T
        cell = Affine2D().translate(-edges[0], 0)
        cell.scale(0.9 / np.ptp(edges), 0.68 / np.max(heights)).translate(column, -row)
        for histogram, colour in zip(heights, (style.OUT_OF_CLASS, style.IN_CLASS), strict=True):
            look: dict = {"facecolor": (colour, 0.75), "transform": cell + ax.transData}
            ax.add_artist(StepPatch(histogram, edges, lw=0, **look))
        overlap = f"{bins['overlap (%)'].iloc[0]:.0f}%" if heights[1].any() else "unheard"
        boundary = cell.transform((0, 0))[0]
        outline = ((column, column + 0.9, boundary, boundary), (-row, -row, -row, 0.65 - row))
        ax.add_artist(PathPatch(Path(np.transpose(outline)), fill=False, lw=0.6, color=style.GREY))
        ax.text(column, 0.72 - row, f"{phone}  {overlap}", in_layout=False, fontsize=8.5)
    ax.set(xlim=(0, columns), ylim=(0.95 - rows, 0.95), xticks=[], yticks=[])
    ax.set_xlabel(f"distance, from {edges[0]:.1f} to {edges[-1]:.1f} in each, with a line at 0")
    ax.set_ylabel("share of its class")
    ax.spines[:].set_visible(False)
    keys = [Patch(color=colour) for colour in (style.OUT_OF_CLASS, style.IN_CLASS)]
    ax.figure.legend(keys, ("other phones", "this phone"), loc="outside lower center", ncols=2)
    return ax
