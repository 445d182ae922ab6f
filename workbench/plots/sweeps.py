"""A sweep's table as curves and heat maps."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from workbench.plots import style
from workbench.scoring.permutation import FEWEST_UNITS
from workbench.scoring.wer import interval_text, p_text


@dataclass(frozen=True, eq=False)
class SweepTable:
    """``results.csv``. The grid's values stay text, since ``1:1`` and ``auto`` are among them.

    A sweep over seeds keeps one row for each choice of the other settings. Its ``wer`` is the mean,
    and its ``wer_low`` and ``wer_high`` are one standard deviation to either side.
    """

    rows: pd.DataFrame
    varied: list[str]

    @classmethod
    def read(cls, path: Path | str) -> Self:
        columns = list(pd.read_csv(path, nrows=0))
        varied = columns[1 : columns.index("split")]
        text = dict.fromkeys(varied, str)
        rows = pd.read_csv(path, dtype=text, keep_default_na=False, na_values=[""])
        if "wer_mean" in rows:
            varied.remove("seed")
            rows = rows[~rows.duplicated([*varied, "split", "system"]) | rows["failure"].notna()]
            mean, deviation = rows["wer_mean"], rows["wer_sd"]
            rows = rows.assign(wer=mean, wer_low=mean - deviation, wer_high=mean + deviation)
        return cls(rows, varied)

    @property
    def over_seeds(self) -> bool:
        return "wer_mean" in self.rows

    @property
    def best(self) -> pd.Series:
        """The winner's first row, which is of the set that chose it."""
        return self.rows[self.rows["best"]].iloc[0]

    def ranking(self) -> list[dict[str, str]]:
        """The hybrid at each point, best first, as text."""
        rows = self.through_best(*self.varied).query("system == 'hybrid'")
        rows = rows.sort_values(["best", "wer"], ascending=[False, True])
        names = self.varied
        if "diagnostic" in rows:
            rows, names = rows.sort_values("diagnostic", kind="stable"), [*names, "diagnostic"]
        cells = _seed_cells if self.over_seeds else _point_cells
        return [{name: str(row[name]) for name in names} | cells(row) for _, row in rows.iterrows()]

    def failures(self) -> list[dict[str, str]]:
        names = [*self.varied, *["seed"] * self.over_seeds, "failure"]
        return self.rows.dropna(subset="failure")[names].to_dict("records")

    def through_best(self, *free: str, split: str | None = None) -> pd.DataFrame:
        """One set's rows where every setting but these is the winner's."""
        fixed = [name for name in self.varied if name not in free]
        same = (self.rows[fixed] == self.best[fixed]).all(axis="columns")
        return self.rows[same & (self.rows["split"] == (split or self.best["split"]))]

    def values(self, name: str) -> list[str]:
        return list(self.rows[name].unique())

    def held(self, *free: str) -> str:
        """The settings that ``through_best`` holds fixed, for a title."""
        fixed = [f"{name}={_short(self.best[name])}" for name in self.varied if name not in free]
        at = f", at {', '.join(fixed)}" if fixed else ""
        diagnostic = "\nDiagnostic: add_reference puts the truth in the lists" * self.is_diagnostic(
            *free
        )
        return at + ", mean over seeds" * self.over_seeds + diagnostic

    def is_diagnostic(self, *free: str) -> bool:
        """Whether the truth was in the lists at any of the points of ``through_best``."""
        return "diagnostic" in self.rows and bool(self.through_best(*free)["diagnostic"].any())

    def pairs(self) -> Iterator[tuple[str, str]]:
        return combinations(self.varied, 2)


def wer_curves(table: SweepTable, name: str, split: str, ax: Axes | None = None) -> Axes:
    """Each system's WER against one setting, with the hybrid's interval or spread."""
    ax, values = style.axes(ax, height=3.6), table.values(name)
    numbers = pd.to_numeric(pd.Series(values), errors="coerce").to_numpy()
    numeric = bool(np.isfinite(numbers).all())
    places = dict(zip(values, numbers if numeric else range(len(values)), strict=True))
    rows = table.through_best(name, split=split)
    rows = rows.assign(x=rows[name].map(places)).sort_values("x", kind="stable")
    for system, curve in rows.groupby("system", sort=False):
        colour = style.SYSTEM_COLOURS[str(system)]
        ax.plot(curve["x"], curve["wer"], "o-", color=colour, label=system)
        if system == "hybrid":
            spread = "± 1 SD over seeds" if table.over_seeds else "95% interval"
            band: dict = {"linewidth": 7, "alpha": 0.2, "label": f"hybrid's {spread}"}
            ax.vlines(curve["x"], curve["wer_low"], curve["wer_high"], colour, **band)
            best = curve[curve["best"]]
            ax.plot(best["x"], best["wer"], "o", ms=12, mfc="none", mec=style.INK, label="best")
    if not numeric:
        style.name_ticks(ax.xaxis, list(map(_short, values)))
    elif 0 < 20 * numbers.min() <= numbers.max():
        style.logarithmic(ax.xaxis)
    if numeric and len(values) <= 12:
        ax.set_xticks(numbers, values)
    ax.set(xlabel=name, ylabel=f"WER (%), {split}", ylim=(0, None))
    ax.set_title(f"WER against {name}{table.held(name)}")
    ax.grid(axis="y")
    style.legend(ax)
    return ax


def wer_map(table: SweepTable, across: str, down: str, ax: Axes | None = None) -> Axes:
    """The hybrid's WER over two settings, with a frame around the winner."""
    columns, lines = table.values(across), table.values(down)[::-1]
    rows = table.through_best(across, down).query("system == 'hybrid'")
    cells = rows.pivot(index=down, columns=across, values="wer").reindex(lines, columns=columns)
    ax = style.axes(ax, height=min(1.2 + 0.6 * len(lines), 9))
    style.heat_map(cells.to_numpy(), list(map(_short, columns)), list(map(_short, lines)), ax=ax)
    corner = columns.index(table.best[across]) - 0.5, lines.index(table.best[down]) - 0.5
    ax.add_patch(Rectangle(corner, 1, 1, fill=False, ec=style.RED, lw=2.5, clip_on=False))
    ax.set(xlabel=across, ylabel=down)
    ax.set_title(f"Hybrid WER (%), {table.best['split']}{table.held(across, down)}")
    return ax


def _point_cells(row: pd.Series) -> dict[str, str]:
    cells = {
        "WER (%)": f"{row['wer']:.1f}",
        "95% interval": interval_text(row[["wer_low", "wer_high"]].dropna().tolist()),
        "over": f"{row['sample_size']:.0f} {row['unit']}",
        "errors": f"{row['errors']:.0f}/{row['words']:.0f}",
        "change": f"{row['difference']:+.1f}",
    }
    if row["split"] == "dev":
        return cells
    if row["sample_size"] < FEWEST_UNITS:
        return cells | {"p": f"too few {row['unit']} to reach 0.05"}
    return cells | {"p": p_text(row["p_value"])}


def _seed_cells(row: pd.Series) -> dict[str, str]:
    return {
        "mean WER (%)": f"{row['wer_mean']:.1f}",
        "SD": f"{row['wer_sd']:.1f}" if row["seeds"] > 1 else "",
        "seeds": f"{row['seeds']:.0f}",
    }


def _short(value: str) -> str:
    """A path is told from its neighbours by its end."""
    return value if len(value) <= 24 else f"…{value[-23:]}"
