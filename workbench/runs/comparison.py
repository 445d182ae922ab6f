"""Finished runs, or points of sweeps, side by side."""

from collections.abc import Sequence
from pathlib import Path

from workbench.experiment.settings_file import read_mapping, setting_text
from workbench.runs.point_counts import Counted, read_point
from workbench.runs.results import (
    ROLES,
    SPLITS,
    compared,
    read_scores,
    split_title,
    wer_table,
)
from workbench.runs.terminal import aligned
from workbench.scoring.wer import Score
lazy from workbench.experiment.added_reference import NOTE


def compare_runs(runs: Sequence[Path]) -> str:
    """The settings that differ, then a table for each set and system. Run 1 is the baseline."""
    settings, scores = zip(*(read_point(run) or _read_run(run) for run in runs), strict=True)
    labels = [f"run {number}" for number in range(1, len(runs) + 1)]
    parts = ["\n".join(f"{label}: {run}" for label, run in zip(labels, runs, strict=True))]
    names = dict.fromkeys(name for values in settings for name in values)
    rows = [[name, *(setting_text(values.get(name, "")) for values in settings)] for name in names]
    differing = [row for row in rows if len(set(row[1:])) > 1]
    parts.append(aligned([["setting", *labels], *differing]) if differing else "The same settings.")

    for split in SPLITS:
        present = {
            label: list(by_split[split].values())
            for label, by_split in zip(labels, scores, strict=True)
            if split in by_split
        }
        if not present:
            continue
        first, baselines = next(iter(present.items()))
        unpaired = [
            label for label, systems in present.items() if not _pair(baselines[0], systems[0])
        ]
        summaries = {}
        for place, role in enumerate(ROLES):
            for label, systems in present.items():
                paired = label != first and label not in unpaired
                test = compared(baselines[place], systems[place], split) if paired else {}
                summaries[f"{role}, {label}"] = systems[place].summary() | test
        title = split_title(split, all(values.get("folds") for values in settings))
        parts.append(wer_table(title, summaries, first))
        if absent := [label for label in labels if label not in present]:
            parts.append(f"No {split} set in {', '.join(absent)}.")
        if unpaired:
            others = ", ".join(unpaired)
            missing = "difference" if split == "dev" else "paired test"
            parts.append(f"No {missing} for {others}: the {split} utterances are not {first}'s.")
    pairs = zip(labels, settings, strict=True)
    parts += [f"{label}: {NOTE}" for label, values in pairs if values.get("add_reference")]
    return "\n\n".join(parts)


def _read_run(run: Path) -> Counted:
    scores = read_scores(run)
    # Not checked against the parameter model, since another version may have written them.
    return Counted(read_mapping(run / "params.yaml"), scores)


def _pair(one: Score, other: Score) -> bool:
    """Whether two scores are of the same utterances."""
    first, second = (sorted(zip(s.ids, s.words.tolist(), strict=True)) for s in (one, other))
    return first == second
