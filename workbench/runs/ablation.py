"""An ablation's folder: its table for a spreadsheet, a page and a paper, and its figure."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import pandas as pd

from workbench.experiment.ablation import Row
from workbench.experiment.settings_file import write_settings
from workbench.formats.tables import latex_table, markdown_table, write_table
from workbench.plots.ablation import ablation_changes
from workbench.plots.export import save
from workbench.runs.results import caveats, compared
from workbench.runs.seeds import figure_cells, spread
from workbench.runs.terminal import aligned
from workbench.scoring.wer import interval_text, p_text

ABLATION_FILES = (
    "ablation.csv",
    "ablation.md",
    "ablation.tex",
    "ablation.svg",
    "pairs.csv",
    "params.yaml",
)


class Ablation:
    def __init__(self, rows: Sequence[Row], title: str, notes: Sequence[str]) -> None:
        self.rows, self.title = {row.name: row for row in rows}, title
        self.summaries = {row.name: self._summary(row) for row in rows}
        self.notes = [*notes, *caveats(self.summaries.values())]
        if (seeds := len(rows[0].scores)) > 1:
            self.notes.append(f"Errors are pooled over {seeds} seeds, and SD is between them.")

    def table(self) -> pd.DataFrame:
        rows = [
            {"system": name, "against": self.rows[name].against}
            | figure_cells(summary)
            | _change_cells(summary)
            | {key: summary[key] for key in ("seeds", "wer_sd")}
            for name, summary in self.summaries.items()
        ]
        return pd.DataFrame(rows).round(6)

    def pairs(self) -> pd.DataFrame:
        """The paired test of every row against every earlier one."""
        rows = [
            {"system": other.name, "against": baseline.name}
            | _change_cells(compared(baseline.score, other.score, "test"))
            for baseline, other in combinations(self.rows.values(), 2)
        ]
        return pd.DataFrame(rows).round(6)

    def cells(self) -> list[list[str]]:
        """The table as text, its header first."""
        rows = [
            [self.title, "WER %", "95% interval", "SD", "against", "change", "95% interval", "p"]
        ]
        for name, summary in self.summaries.items():
            deviation = "" if summary["wer_sd"] is None else f"{summary['wer_sd']:.1f}"
            cells = [name, f"{summary['wer']:.1f}", interval_text(summary["interval"]), deviation]
            if against := self.rows[name].against:
                interval = interval_text(summary["difference_interval"], "+.1f")
                test = [
                    against,
                    f"{summary['difference']:+.1f}",
                    interval,
                    p_text(summary["p_value"]),
                ]
            rows.append(cells + (test if against else [""] * 4))
        has_seeds = any(row[3] for row in rows[1:])
        return [row if has_seeds else row[:3] + row[4:] for row in rows]

    def __str__(self) -> str:
        return "\n".join([aligned(self.cells()), "", *(f"Note: {note}" for note in self.notes)])

    def save(self, folder: Path, settings: dict[str, Any]) -> None:
        figure = ablation_changes(self.table(), self.title).get_figure(root=True)
        assert figure
        caption = " ".join(["What each scorer is worth.", *self.notes])
        save(figure, folder / "ablation.svg", caption, self.table())
        write_table(folder / "pairs.csv", self.pairs())
        (folder / "ablation.md").write_bytes(markdown_table(self.cells(), self.notes).encode())
        (folder / "ablation.tex").write_bytes(latex_table(self.cells(), self.notes).encode())
        write_settings(folder / "params.yaml", settings)

    def _summary(self, row: Row) -> dict[str, Any]:
        summary = row.score.summary() | spread([score.summary() for score in row.scores])
        if row.against:
            summary |= compared(self.rows[row.against].score, row.score, "test")
        return summary


def _change_cells(test: dict[str, Any]) -> dict[str, Any]:
    low, high = test.get("difference_interval") or (None, None)
    cells = test.get("difference"), low, high, test.get("p_value")
    return dict(
        zip(("difference", "difference_low", "difference_high", "p_value"), cells, strict=True)
    )
