"""A run's figures: measured, stored, read back and laid out as tables."""

import json
import platform
from collections.abc import Iterable, Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.formats.text import read_text
from workbench.formats.version import FORMAT_VERSION, require_version
from workbench.runs.terminal import aligned
from workbench.scoring.permutation import FEWEST_UNITS
from workbench.scoring.wer import Score, interval_text, p_text, paired_test, too_few
lazy from workbench.experiment.experiment import Experiment

SPLITS = ("dev", "test")
ROLES = ("hmm", "classifier alone", "hybrid", "oracle")
_LIBRARIES = ("speech-workbench", "numpy", "scipy", "numba", "scikit-learn", "soundfile", "soxr")
_BY_UTTERANCE = (
    "Fewer than two speakers are named, so the statistics go by utterance and say nothing of"
    " other speakers."
)

Scores = dict[str, dict[str, Score]]
"""By split, then by system."""
Summaries = dict[str, dict[str, Any]]
"""One split's figures as plain data, by system."""


def score_systems(experiment: Experiment, splits: Sequence[str]) -> Scores:
    return {
        split: {system: experiment.score(system, split) for system in experiment.systems}
        for split in splits
    }


def summarise(scores: Mapping[str, Score], split: str = "test") -> Summaries:
    """Counts and WER, and for the second passes the comparison with the first."""
    summaries = {system: score.summary() for system, score in scores.items()}
    for system in scores.keys() - {"hmm", "oracle"}:
        summaries[system] |= compared(scores["hmm"], scores[system], split)
    return summaries


def compared(baseline: Score, other: Score, split: str) -> dict[str, Any]:
    """Weights are tuned on dev, so a test there would flatter them."""
    if split == "dev":
        return {"difference": other.wer - baseline.wer}
    test = paired_test(baseline, other)
    return {
        "difference": test.difference,
        "difference_interval": test.interval and list(test.interval),
        "p_value": test.p_value,
        "resampled": test.unit,
        "pairs": test.sample_size,
    }


def results_of(scores: Scores, notes: list[str], seconds: Mapping[str, float]) -> dict[str, Any]:
    """What ``results.json`` holds."""
    return {
        "format": FORMAT_VERSION,
        **{split: summarise(scores.get(split, {}), split) for split in SPLITS},
        "notes": notes,
        "seconds": {stage: round(spent, 3) for stage, spent in seconds.items()},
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
        results = json.loads(read_text(run / "results.json"))
        require_version(run, results["format"])
        return _scores_in(json.loads(read_text(run / "counts.json")), results)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{run} has damaged results ({error}). Run it again.") from None


def _scores_in(counts: Mapping[str, Any], results: Mapping[str, Any]) -> Scores:
    """The counts of every set and system that the results have, in the order of ``ROLES``."""
    scores: Scores = {}
    for split in SPLITS:
        if split == "dev" and not results[split]:
            continue  # imported lists may be of the test set alone
        alone = results[split].keys() - set(ROLES)
        if len(alone) != 1 or len(results[split]) != len(ROLES):
            raise ValueError(f"results.json lacks a system of the {split} set")
        scores[split] = {}
        for system in (role if role in results[split] else min(alone) for role in ROLES):
            if system not in counts.get(split, {}):
                raise ValueError(f"counts.json lacks {system} on the {split} set")
            score = scores[split][system] = _score(*counts[split][system])
            figures = results[split][system]
            if (score.errors, score.total_words) != (figures["errors"], figures["words"]):
                raise ValueError(f"counts.json and results.json differ for {system} on {split}")
    return scores


def _score(ids: list[str], speakers: list[str], words: list[int], counts: list[Any]) -> Score:
    rows = np.array(counts, np.int64).reshape(len(ids), 3)
    return Score(tuple(ids), tuple(speakers), np.array(words, np.int64).reshape(len(ids)), rows)


def split_title(split: str, folds: int) -> str:
    return "held-out folds" if split == "test" and folds else split


def rate_name(units: str) -> str:
    return "PER" if units == "phones" else "WER"


def classification_text(summary: Mapping[str, Any]) -> str:
    return (
        f"Classification of the given test segments: {summary['accuracy']:.1f}%"
        f" ({interval_text(summary['interval'])}), {summary['correct']}/{summary['segments']}."
    )


def wer_cells(summary: Mapping[str, Any]) -> list[str]:
    """WER, its interval and errors; then any change, with the paired test's interval and p."""
    cells = [
        f"{summary['wer']:.1f}",
        interval_text(summary["interval"]),
        f"{summary['errors']}/{summary['words']}",
        f"{summary['difference']:+.1f}" if "difference" in summary else "",
    ]
    if "p_value" not in summary:
        return [*cells, "", ""]
    interval = interval_text(summary["difference_interval"], "+.1f")
    return [*cells, interval, p_text(summary["p_value"])]


def wer_table(title: str, summaries: Summaries, baseline: str = "hmm", rate: str = "WER") -> str:
    header = [title, f"{rate} %", "95% interval", "errors", f"vs {baseline}", "95% interval", "p"]
    rows = [[name, *wer_cells(summary)] for name, summary in summaries.items()]
    if not any("p_value" in summary for summary in summaries.values()):
        header[-2:] = "", ""
    return "\n".join([aligned([header, *rows]), *caveats(summaries.values())])


def caveats(summaries: Iterable[Mapping[str, Any]]) -> list[str]:
    """What these intervals and tests cannot show."""
    notes = []
    for summary in summaries:
        if summary["unit"] == "utterances":
            notes.append(_BY_UTTERANCE)
        if "p_value" in summary and summary["pairs"] < FEWEST_UNITS:
            notes.append(too_few(summary["pairs"], summary["resampled"]))
    return list(dict.fromkeys(notes))
