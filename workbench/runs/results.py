"""A run's figures: measured, stored, read back and laid out as tables."""

import json
import platform
from collections import defaultdict
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.errors import InputError
from workbench.formats.text import read_text
from workbench.runs.terminal import aligned
from workbench.scoring.wer import Score, paired_test

if TYPE_CHECKING:
    from workbench.experiment.experiment import Experiment

FORMAT_VERSION = 1
SPLITS = ("dev", "test")
_LIBRARIES = ("speech-workbench", "numpy", "scipy", "numba", "scikit-learn", "soundfile", "soxr")

Scores = dict[str, dict[str, Score]]
"""By split, then by system."""
Summaries = dict[str, dict[str, Any]]
"""One split's figures as plain data, by system."""


def score_systems(experiment: "Experiment", splits: Sequence[str]) -> Scores:
    return {
        split: {system: experiment.score(system, split) for system in experiment.systems}
        for split in splits
    }


def summarise(scores: Mapping[str, Score]) -> Summaries:
    """Counts and WER, and for the second passes the paired test against the first."""
    summaries = {system: score.summary() for system, score in scores.items()}
    for system in scores.keys() - {"hmm", "oracle"}:
        summaries[system] |= compared(scores["hmm"], scores[system])
    return summaries


def compared(baseline: Score, other: Score) -> dict[str, Any]:
    test = paired_test(baseline, other)
    return {
        "difference": test.difference,
        "difference_interval": list(test.interval),
        "p_value": test.p_value,
        "resampled": test.unit,
    }


def results_of(experiment: "Experiment", scores: Scores) -> dict[str, Any]:
    """What ``results.json`` holds."""
    from workbench.experiment.stages import described

    notes, seconds = experiment.notes(), defaultdict[str, float](float)
    for stage, own in experiment.seconds.items():
        seconds[described(stage)] += own
    return {
        "format": FORMAT_VERSION,
        **{split: summarise(scores.get(split, {})) for split in SPLITS},
        "notes": notes,
        "seconds": {stage: round(own, 3) for stage, own in seconds.items()},
        "versions": {
            "python": platform.python_version(),
            **{name: metadata.version(name) for name in _LIBRARIES},
        },
    }


def write_results(run: Path, results: Mapping[str, Any], scores: Scores) -> None:
    """``counts.json`` keeps each utterance's errors, for paired tests between runs."""
    counts = {
        split: {
            system: [score.ids, score.speakers, score.words.tolist(), score.counts.tolist()]
            for system, score in by_system.items()
        }
        for split, by_system in scores.items()
    }
    (run / "counts.json").write_bytes(json.dumps(counts).encode())
    (run / "results.json").write_bytes(json.dumps(results, indent=2).encode() + b"\n")


def read_scores(run: Path) -> Scores:
    """A finished run's errors, utterance by utterance."""
    if not (run / "results.json").is_file():
        raise InputError(
            f"{run} is not a finished run: it has no results.json. Give a folder that"
            " `workbench run` wrote."
        )
    try:
        if (version := json.loads(read_text(run / "results.json"))["format"]) <= FORMAT_VERSION:
            return {
                split: {system: _score(*columns) for system, columns in by_system.items()}
                for split, by_system in json.loads(read_text(run / "counts.json")).items()
            }
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{run} has damaged results ({error}). Run it again.") from None
    raise InputError(
        f"{run} has format version {version}, and this workbench reads up to version"
        f" {FORMAT_VERSION}. Upgrade the workbench to open it."
    )


def _score(ids: list[str], speakers: list[str], words: list[int], counts: list[Any]) -> Score:
    rows = np.array(counts, np.int64).reshape(len(ids), 3)
    return Score(tuple(ids), tuple(speakers), np.array(words, np.int64).reshape(len(ids)), rows)


def split_title(split: str, folds: int) -> str:
    return "held-out folds" if split == "test" and folds else split


def wer_cells(summary: Mapping[str, Any]) -> list[str]:
    """WER, its interval, errors, and where there is a paired test its change and p."""
    cells = [
        f"{summary['wer']:.1f}",
        "{:.1f} to {:.1f}".format(*summary["interval"]),
        f"{summary['errors']}/{summary['words']}",
    ]
    if "p_value" not in summary:
        return [*cells, "", "", ""]
    change = "{:+.1f} to {:+.1f}".format(*summary["difference_interval"])
    p_value = f"{summary['p_value']:.3f}" if summary["p_value"] >= 0.001 else "<0.001"
    return [*cells, f"{summary['difference']:+.1f}", change, p_value]


def wer_table(title: str, summaries: Summaries, baseline: str = "hmm") -> str:
    header = [title, "WER %", "95% interval", "errors", f"vs {baseline}", "95% interval", "p"]
    return aligned([header, *([name, *wer_cells(own)] for name, own in summaries.items())])
