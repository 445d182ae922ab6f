"""The same settings at several seeds: their mean and spread."""

from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import Any

from workbench.runs.terminal import aligned

COUNTS = ("errors", "words", "substitutions", "deletions", "insertions")
Repeats = Mapping[str, Sequence[dict[str, Any]]]
"""By name, a ``Score.summary`` for each seed."""


def spread(summaries: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    rates = [summary["wer"] for summary in summaries]
    deviation = stdev(rates) if len(rates) > 1 else None
    return {"seeds": len(rates), "wer_mean": fmean(rates), "wer_sd": deviation}


def seed_table(title: str, repeats: Repeats) -> str:
    rows = [[title, "mean WER %", "SD", "range", "seeds"]]
    for name, summaries in repeats.items():
        seeds, mean, deviation = spread(summaries).values()
        rates = [summary["wer"] for summary in summaries]
        extent = f"{min(rates):.1f} to {max(rates):.1f}"
        scatter = [f"{deviation:.1f}", extent] if seeds > 1 else ["", ""]
        rows.append([name, f"{mean:.1f}", *scatter, str(seeds)])
    return aligned(rows)


def figure_cells(summary: dict[str, Any]) -> dict[str, Any]:
    """A summary as a row of a CSV file."""
    return {
        **{name: summary[name] for name in (*COUNTS, "wer")},
        **dict(zip(("wer_low", "wer_high"), summary["interval"] or (None, None), strict=True)),
        **{name: summary.get(name) for name in ("difference", "p_value", "unit", "sample_size")},
    }
