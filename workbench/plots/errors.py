"""Word error rates with their intervals, and what the errors are made of."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from workbench.plots import style
from workbench.scoring.wer import Score, interval_text

_LONGEST_LABEL = 48
WER, LOW, HIGH = "WER (%)", "95% interval from", "95% interval to"


def wer_row(summary: Mapping[str, Any]) -> dict[str, Any]:
    """A ``Score.summary`` as a row of a table."""
    low, high = summary["interval"] or (np.nan, np.nan)
    counts = {name: summary[name] for name in ("errors", "words")}
    return {WER: round(summary["wer"], 2), LOW: round(low, 2), HIGH: round(high, 2)} | counts


def wer_table(scores: Mapping[Any, Score], name: str = "system") -> pd.DataFrame:
    """A row for each score, with its WER, the ends of its interval, and its counts."""
    return pd.DataFrame([{name: key} | wer_row(score.summary()) for key, score in scores.items()])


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


def wer_curves(table: pd.DataFrame, against: str, *, ax: Axes | None = None) -> Axes:
    """Each ``system``'s WER against a column of names. The last system has its 95% intervals."""
    ax, names = style.axes(ax), table[against].unique()
    for system, curve in table.groupby("system", sort=False):
        colour = style.SYSTEM_COLOURS.get(system, style.BLUE)
        ax.plot(curve[WER].to_numpy(), "o-", color=colour, label=system)
    band: dict = {"linewidth": 7, "alpha": 0.25, "label": "95% interval"}
    ax.vlines(range(len(names)), curve[LOW], curve[HIGH], colour, **band)
    style.name_ticks(ax.xaxis, names)
    ax.set(xlabel=against, ylabel="dev WER (%)", ylim=(0, None), xlim=(-0.4, len(names) - 0.6))
    ax.grid(axis="y")
    return ax


def commonest(counts: pd.Series, most: int = 12, *, ax: Axes | None = None) -> Axes:
    """Bars for the first few labelled counts."""
    ax, shown = style.axes(ax), counts.iloc[:most]
    ax.barh(range(len(shown)), shown, 0.7, color=style.BLUE)
    style.name_ticks(ax.yaxis, [shortened(label) for label in shown.index])
    ax.set(xlabel="times", ylim=(most - 0.5, -0.5), xlim=(0, None if len(shown) else 1))
    ax.locator_params("x", integer=True, nbins=5)
    return ax


def limits(intervals: Sequence[Sequence[float] | None]) -> np.ndarray:
    """The lower ends and the upper ends. A missing interval has NaNs, which are not drawn."""
    return np.transpose([interval or (np.nan, np.nan) for interval in intervals])


def shortened(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else f"…{label[1 - _LONGEST_LABEL :]}"
