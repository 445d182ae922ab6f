"""From distances to probabilities, and whether those can be believed."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch, PathPatch, StepPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from scipy.special import expit

from workbench.plots import style
from workbench.scoring.histograms import bins_for, observed, shares

_MOST_COLUMNS = 8


def sigmoid_fit(
    distances: np.ndarray, in_class: np.ndarray, sigmoid: np.ndarray, *, ax: Axes | None = None
) -> Axes:
    ax, edges = style.axes(ax), bins_for(distances, count=20)
    grid = np.linspace(edges[0], edges[-1], 100)
    ax.plot(grid, expit(-sigmoid[0] * grid - sigmoid[1]), color=style.GREEN, label="sigmoid")
    _dots(ax, *observed(distances, in_class, edges), style.INK, "observed (larger: more segments)")
    ax.set(xlabel="distance", ylabel="P(this phone)", ylim=(-0.05, 1.05))
    ax.locator_params(nbins=5)
    return ax


def reliability(
    claims: Mapping[str, tuple[np.ndarray, str]], in_class: np.ndarray, *, ax: Axes | None = None
) -> Axes:
    """How often a claim comes true. ``claims`` maps a label to posteriors and a colour."""
    ax = style.axes(ax)
    ax.plot((0, 1), (0, 1), color=style.GREY, linewidth=0.8, linestyle="--")
    for label, (posteriors, colour) in claims.items():
        claimed, true, counts = observed(posteriors, in_class, np.linspace(0, 1, 9))
        ax.plot(claimed, true, color=colour, linewidth=0.8)
        _dots(ax, claimed, true, counts, colour, label)
    ax.set(xlabel="posterior claimed", ylabel="share that is true")
    ax.locator_params(nbins=3)
    return ax


def _dots(
    ax: Axes, x: np.ndarray, y: np.ndarray, counts: np.ndarray, colour: str, label: str
) -> None:
    sizes = np.minimum(8 * np.sqrt(counts), 60)
    ax.scatter(x, y, sizes, colour, linewidths=0, zorder=3, label=label)


def small_multiples(distances: np.ndarray, labels: np.ndarray, titles: Mapping[int, str]) -> Axes:
    """Every phone's two histograms, in the order of ``titles``, on one axes for speed."""
    rows = -(-len(titles) // _MOST_COLUMNS)
    columns = -(-len(titles) // rows)
    ax, edges = style.axes(None, 0.6 + 0.85 * rows), bins_for(distances.ravel(), count=36)
    for place, (phone, title) in enumerate(titles.items()):
        row, column = divmod(place, columns)
        sides: Sequence = ((labels != phone, style.OUT_OF_CLASS), (labels == phone, style.IN_CLASS))
        heights = [shares(distances[chosen, phone], edges) for chosen, _ in sides]
        cell = Affine2D().translate(-edges[0], 0)
        cell.scale(0.9 / np.ptp(edges), 0.68 / np.max(heights)).translate(column, -row)
        for histogram, (_, colour), side in zip(heights, sides, ("others", "own"), strict=True):
            look: dict = {"facecolor": (colour, 0.75), "label": f"{title}: {side}"}
            ax.add_artist(StepPatch(histogram, edges, lw=0, transform=cell + ax.transData, **look))
        boundary = cell.transform((0, 0))[0]
        outline = ((column, column + 0.9, boundary, boundary), (-row, -row, -row, 0.65 - row))
        ax.add_artist(PathPatch(Path(np.transpose(outline)), fill=False, lw=0.6, color=style.GREY))
        ax.text(column, 0.72 - row, title, in_layout=False, fontsize=8.5)
    ax.set(xlim=(0, columns), ylim=(0.95 - rows, 0.95), xticks=[], yticks=[])
    ax.set_xlabel(f"distance, from {edges[0]:.1f} to {edges[-1]:.1f} in each, with a line at 0")
    ax.set_ylabel("share of its class")
    ax.spines[:].set_visible(False)
    keys = [Patch(color=colour) for colour in (style.OUT_OF_CLASS, style.IN_CLASS)]
    ax.figure.legend(keys, ("other phones", "this phone"), loc="outside lower center", ncols=2)
    return ax
