"""What each scorer is worth."""

import pandas as pd
from matplotlib.axes import Axes

from workbench.plots import style


def ablation_changes(table: pd.DataFrame, title: str, ax: Axes | None = None) -> Axes:
    """Each row's change in WER from the row that it is compared with, and the 95% interval."""
    rates = table.set_index("system")["wer"]
    rows = table.dropna(subset="against").reset_index(drop=True)
    ax = style.axes(ax, height=1.4 + 0.35 * len(rows))
    for colour, (against, group) in zip(
        style.CYCLE, rows.groupby("against", sort=False), strict=False
    ):
        lows, highs = group[["difference_low", "difference_high"]].astype(float).to_numpy().T
        ax.hlines(group.index, lows, highs, colour, linewidth=7, alpha=0.25)
        label = f"against {against}, at {rates[against]:.1f}%"
        ax.plot(group["difference"], group.index, "o", color=colour, label=label)
    ax.axvline(0, color=style.GREY, linewidth=1)
    style.name_ticks(ax.yaxis, list(rows["system"]))
    ax.set(
        ylim=(len(rows) - 0.5, -0.5),
        xlabel=f"change in WER (points), {title}, with its 95% interval",
    )
    ax.grid(axis="x")
    style.legend(ax)
    return ax
