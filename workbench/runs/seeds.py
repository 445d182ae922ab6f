"""The same settings at several seeds: their mean and spread."""

from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import Any

from workbench.runs.terminal import aligned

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
