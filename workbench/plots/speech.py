"""Speech along a time axis: spectrograms, tiers of labels, and word graphs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from numpy.lib.stride_tricks import sliding_window_view

from workbench.plots import style
from workbench.records.hypothesis import FRAME_SECONDS, Hypothesis, Interval

_WINDOW_SECONDS, _STEP_SECONDS, _DECIBELS = 0.008, 0.002, 55
_LETTERS_ACROSS = 150  # of a full-width axes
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


def tiers(
    rows: Mapping[str, Sequence[Interval]],
    seconds: float,
    colours: Mapping[str, Any] | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Rows of labelled boxes, the first on top. A row may have one colour, or one for each box."""
    ax = style.axes(ax, 0.8 + 0.35 * len(rows))
    for row, (name, intervals) in enumerate(rows.items()):
        top, bottom = row - 0.44, row + 0.44
        boxes = [[(a, top), (b, top), (b, bottom), (a, bottom)] for _, a, b in intervals]
        faces = (colours or {}).get(name, "#EEF1F4")
        ax.add_collection(PolyCollection(boxes, facecolors=faces, edgecolors=style.GREY, lw=0.5))
        for label, start, end in intervals:
            room = (end - start) / seconds * _LETTERS_ACROSS / max(len(label), 1)
            if end <= seconds and room > 0.55:
                _label(ax, (start + end) / 2, row, label, fontsize=min(8.5, 8 * room))
    style.name_ticks(ax.yaxis, list(rows))
    ax.set(xlim=(0, seconds), ylim=(len(rows) - 0.5, -0.5), xlabel="time (s)")
    ax.spines["left"].set_visible(False)
    return ax


def word_graph(
    hypotheses: Sequence[Hypothesis], shares: np.ndarray, seconds: float, *, ax: Axes | None = None
) -> Axes:
    """The words of some paths as arcs between times, the best path along the middle.

    A word at nearly the same time in several paths is one arc, as thick as their total share.
    """
    ax = style.axes(ax)
    arcs: dict[Interval, float] = {}
    for hypothesis, share in zip(hypotheses, shares, strict=True):
        for word in hypothesis.word_intervals():
            like = (a for a in arcs if a.label == word.label and _shared(a, word) > 0.5)
            arc = next(like, word)
            arcs[arc] = arcs.get(arc, 0) + share
    lanes: dict[int, list[Interval]] = {lane: [] for lane in _LANES}
    ax.axhline(0, color=style.GREY, linewidth=0.6, linestyle=":")
    for arc, share in arcs.items():
        free = (n for n, taken in lanes.items() if all(_shared(arc, t) <= 0 for t in taken))
        if arc.end > seconds or (lane := next(free, None)) is None:
            continue
        lanes[lane].append(arc)
        bend = 0.2 * (arc.end - arc.start)
        times = (arc.start, arc.start + bend, arc.end - bend, arc.end)
        colour, width = style.GREY if lane else style.BLUE, 0.7 + 3.5 * min(share, 1)
        look: Any = {"marker": "o", "markevery": 3, "markerfacecolor": "white", "label": arc.label}
        ax.plot(times, (0, lane, lane, 0), color=colour, lw=width, zorder=2 + (not lane), **look)
        box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        _label(ax, (arc.start + arc.end) / 2, lane, arc.label, bbox=box, zorder=4, fontsize=8.5)
    ax.set(xlim=(0, seconds), ylim=(-3.5, 3.5), yticks=[], xlabel="time (s)")
    ax.spines["left"].set_visible(False)
    return ax


def _shared(one: Interval, other: Interval) -> float:
    """The time that two intervals share, as a part of the longer."""
    longer = max(one.end - one.start, other.end - other.start, FRAME_SECONDS)
    return (min(one.end, other.end) - max(one.start, other.start)) / longer


def _label(ax: Axes, x: float, y: float, text: str, **look: Any) -> None:
    ax.text(x, y, text, ha="center", va="center_baseline", in_layout=False, **look)
