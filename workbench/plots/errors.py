"""Word error rates with their intervals, and what the errors are made of."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from workbench.plots import style
from workbench.scoring.wer import Score, interval_text

_LONGEST_LABEL = 48


def wer_bars(
    scores: Mapping[str, Score], colours: Sequence[str] | None = None, *, ax: Axes | None = None
) -> Axes:
    """A bar for each system, with its 95% interval. Systems' names give the default colours."""
    ax, places = style.axes(ax, 0.9 + 0.4 * len(scores)), range(len(scores))
    colours = colours or [style.SYSTEM_COLOURS.get(name, style.BLUE) for name in scores]
    ax.barh(places, [score.wer for score in scores.values()], 0.62, color=colours, label="_WER")
    lows, highs = limits([score.interval for score in scores.values()])
    ax.hlines(places, lows, highs, style.INK, linewidth=1.2, label="_95% interval")
    ends = np.fmax(highs, [score.wer for score in scores.values()])
    for place, score in enumerate(scores.values()):
        figures = f"  {score.wer:.1f} ({interval_text(score.interval)})"
        ax.text(ends[place], place, figures, va="center", in_layout=False)
    style.name_ticks(ax.yaxis, [shortened(name) for name in scores])
    ax.set(xlim=(0, max(1, 1.45 * ends.max())), ylim=(len(scores) - 0.5, -0.5))
    ax.set_xlabel("WER (%), with its 95% interval")
    ax.locator_params("x", nbins=5)
    return ax


def wer_curve(
    names: Sequence[Any], scores: Mapping[str, Sequence[Score]], *, ax: Axes | None = None
) -> Axes:
    """Each system's WER at some named settings. The last system has its 95% intervals."""
    ax, places = style.axes(ax), range(len(names))
    for system, curve in scores.items():
        colour = style.SYSTEM_COLOURS.get(system, style.BLUE)
        ax.plot(places, [score.wer for score in curve], "o-", color=colour, label=system)
    lows, highs = limits([score.interval for score in curve])
    ax.vlines(places, lows, highs, colour, linewidth=7, alpha=0.25, label="95% interval")
    style.name_ticks(ax.xaxis, names)
    ax.set(ylabel="dev WER (%)", ylim=(0, None), xlim=(-0.4, len(names) - 0.6))
    ax.grid(axis="y")
    return ax


def trials(tried: Mapping[int, Mapping[str, Any]], *, ax: Axes | None = None) -> Axes:
    """Numbered trials, each holding the ``Score.summary`` of ``hmm`` and of ``hybrid``."""
    ax, places = style.axes(ax, 2.6), range(len(tried))
    for system, marker in (("hmm", "s"), ("hybrid", "o")):
        rates = [trial[system]["wer"] for trial in tried.values()]
        colour = style.SYSTEM_COLOURS[system]
        ax.plot(places, rates, marker, color=colour, markersize=7, label=system)
    lows, highs = limits([trial["hybrid"]["interval"] for trial in tried.values()])
    ax.vlines(places, lows, highs, colour, linewidth=7, alpha=0.25, label="95% interval")
    style.name_ticks(ax.xaxis, list(tried))
    ax.set(xlabel="trial", ylabel="dev WER (%)", ylim=(0, None), xlim=(-0.5, len(tried) - 0.5))
    ax.grid(axis="y")
    style.legend(ax)
    return ax


def commonest(counts: Sequence[tuple[str, int]], most: int = 12, *, ax: Axes | None = None) -> Axes:
    """Bars for the first few labelled counts."""
    ax, shown = style.axes(ax), counts[:most]
    ax.barh(range(len(shown)), [count for _, count in shown], 0.7, color=style.BLUE)
    style.name_ticks(ax.yaxis, [shortened(label) for label, _ in shown])
    ax.set(xlabel="times", ylim=(most - 0.5, -0.5), xlim=(0, None if shown else 1))
    ax.locator_params("x", integer=True, nbins=5)
    return ax


def limits(intervals: Sequence[Sequence[float] | None]) -> np.ndarray:
    """The lower ends and the upper ends. A missing interval has NaNs, which are not drawn."""
    return np.transpose([interval or (np.nan, np.nan) for interval in intervals])


def shortened(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else f"…{label[1 - _LONGEST_LABEL :]}"
