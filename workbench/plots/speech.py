"""Speech along a time axis: spectrograms, tiers of labels, and word graphs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from numpy.lib.stride_tricks import sliding_window_view

from workbench.plots import style
from workbench.plots.labels import label_between
from workbench.records.hypothesis import FRAME_SECONDS, Hypothesis, Interval

_WINDOW_SECONDS, _STEP_SECONDS, _DECIBELS = 0.008, 0.002, 55
PALE = "#EEF1F4"
_LANES = (0, 1, -1, 2, -2, 3, -3)


def spectrogram(
    samples: np.ndarray, sample_rate: int, start: float = 0.0, *, ax: Axes | None = None
) -> Axes:
    """A wide-band spectrogram, which shows formants. The samples begin at ``start`` seconds."""
    ax, size = style.axes(ax), round(_WINDOW_SECONDS * sample_rate)
    emphasised = np.pad(np.append(samples[1:] - 0.97 * samples[:-1], 0), size // 2 + 1)
    step = max(round(_STEP_SECONDS * sample_rate), len(samples) // 1200)
    windows = sliding_window_view(emphasised, size)[::step] * np.hanning(size)
    levels = 20 * np.log10(np.abs(np.fft.rfft(windows, 256)).T + 1e-6)
    extent = (start, start + max(len(samples), 1) / sample_rate, 0, sample_rate / 2000)
    _image(ax, levels, extent, cmap="Greys", vmin=levels.max() - _DECIBELS)
    ax.set(xlabel="time (s)", ylabel="frequency (kHz)")
    return ax


def feature_map(values: np.ndarray, start: float = 0.0, *, ax: Axes | None = None) -> Axes:
    """Frames as columns, each feature in standard deviations from its own mean."""
    ax = style.axes(ax)
    if len(values):
        scaled = (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-6)
        extent = (start, start + len(values) * FRAME_SECONDS, -0.5, values.shape[1] - 0.5)
        _image(ax, scaled.T, extent, cmap="RdBu_r", vmin=-3, vmax=3)
    ax.set(xlabel="time (s)", ylabel="feature")
    ax.locator_params("y", integer=True, nbins=4)
    return ax


def _image(ax: Axes, cells: np.ndarray, extent: Any, **colours: Any) -> None:
    # Colouring before resampling is several times quicker.
    look: Any = {"origin": "lower", "aspect": "auto", "interpolation": "nearest"}
    ax.imshow(cells, extent=extent, interpolation_stage="rgba", **look, **colours)


def intervals(labels: np.ndarray, names: Sequence[str]) -> list[Interval]:
    """From each frame's place in a string of names, which never falls."""
    edges = FRAME_SECONDS * labels.searchsorted(np.arange(len(names) + 1))
    return list(map(Interval, names, edges[:-1].round(2), edges[1:].round(2), strict=False))


def interval_table(tiers: Mapping[str, Sequence[Interval]]) -> pd.DataFrame:
    """A row for each interval: its ``tier``, its ``label``, and its times in seconds."""
    rows = [(name, *interval) for name, intervals in tiers.items() for interval in intervals]
    return pd.DataFrame(rows, columns=["tier", "label", "start (s)", "end (s)"])


def tiers(
    table: pd.DataFrame,
    seconds: tuple[float, float],
    colours: Any = PALE,
    *,
    ax: Axes | None = None,
) -> Axes:
    """An ``interval_table`` as rows of labelled boxes, in one colour or in one for each."""
    rows, names = pd.factorize(table["tier"])
    ax, boxes = style.axes(ax, 0.8 + 0.35 * len(names)), []
    for row, (_, label, start, end, *_) in zip(rows, table.itertuples(index=False), strict=True):
        top, bottom = row - 0.44, row + 0.44
        boxes.append([(start, top), (end, top), (end, bottom), (start, bottom)])
        if start < seconds[1] and end > seconds[0]:
            label_between(ax, max(start, seconds[0]), min(end, seconds[1]), row, label)
    ax.add_collection(PolyCollection(boxes, facecolors=colours, edgecolors=style.GREY, lw=0.5))
    style.name_ticks(ax.yaxis, list(names))
    ax.set(xlim=seconds, ylim=(max(len(names), 1) - 0.5, -0.5), xlabel="time (s)")
    ax.spines["left"].set_visible(False)
    return ax


def word_arcs(hypotheses: Sequence[Hypothesis], shares: np.ndarray) -> pd.DataFrame:
    """The words of some paths. One at nearly the same time in several has their total share."""
    arcs: dict[Interval, float] = {}
    for hypothesis, share in zip(hypotheses, shares, strict=True):
        for word in hypothesis.word_intervals():
            like = (a for a in arcs if a.label == word.label and _shared(a, word) > 0.5)
            arc = next(like, word)
            arcs[arc] = arcs.get(arc, 0) + share
    rows = [(*arc, share) for arc, share in arcs.items()]
    return pd.DataFrame(rows, columns=["word", "start (s)", "end (s)", "share"])


def word_graph(arcs: pd.DataFrame, seconds: float, *, ax: Axes | None = None) -> Axes:
    """The table of ``word_arcs`` between times, with the best path along the middle."""
    ax = style.axes(ax)
    lanes: dict[int, list[Interval]] = {lane: [] for lane in _LANES}
    ax.axhline(0, color=style.GREY, linewidth=0.6, linestyle=":")
    for word, start, end, share in arcs.itertuples(index=False):
        arc = Interval(word, start, end)
        free = (n for n, taken in lanes.items() if all(_shared(arc, t) <= 0 for t in taken))
        if arc.end > seconds or (lane := next(free, None)) is None:
            continue
        lanes[lane].append(arc)
        bend = 0.2 * (arc.end - arc.start)
        times = (arc.start, arc.start + bend, arc.end - bend, arc.end)
        colour, width = style.GREY if lane else style.BLUE, 0.7 + 3.5 * min(share, 1)
        look: Any = {"marker": "o", "markevery": 3, "markerfacecolor": "white"}
        ax.plot(times, (0, lane, lane, 0), color=colour, lw=width, zorder=2 + (not lane), **look)
        box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        label_between(ax, start, end, lane, word, bbox=box, zorder=4)
    ax.set(xlim=(0, seconds), ylim=(-3.5, 3.5), yticks=[], xlabel="time (s)")
    ax.spines["left"].set_visible(False)
    return ax


def _shared(one: Interval, other: Interval) -> float:
    """The time that two intervals share, as a part of the longer."""
    longer = max(one.end - one.start, other.end - other.start, FRAME_SECONDS)
    return (min(one.end, other.end) - max(one.start, other.start)) / longer
