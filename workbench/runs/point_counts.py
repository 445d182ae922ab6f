"""A sweep's errors by utterance, a file for each point, so that any two can be compared."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from workbench.errors import InputError
from workbench.formats.text import read_text
from workbench.formats.version import FORMAT_VERSION, require_version
from workbench.runs.results import Scores
from workbench.scoring.wer import Score
lazy from workbench.experiment.evaluation import pooled


class Counted(NamedTuple):
    settings: dict[str, Any]
    scores: Scores


def write_point(
    sweep: Path, number: int, settings: Mapping[str, Any], scores: Scores, repeats: Sequence[int]
) -> None:
    """``repeats`` are the points that differ from this one only in their seed, itself included."""
    counts = {
        split: {n: [s.ids, s.speakers, s.words.tolist(), s.counts.tolist()] for n, s in by.items()}
        for split, by in scores.items()
    }
    point = {"format": FORMAT_VERSION, "settings": settings, "repeats": repeats, "counts": counts}
    (sweep / "counts").mkdir(exist_ok=True)
    (sweep / "counts" / f"{number}.json").write_bytes(json.dumps(point, default=str).encode())


def read_point(address: Path) -> Counted | None:
    """The errors of ``SWEEP:NUMBER`` pooled over its seeds, or None for any other path."""
    if address.exists() or not (parts := re.fullmatch(r"(.+):([0-9]+)", str(address))):
        return None
    sweep = Path(parts[1])
    try:
        point = _read(sweep, parts[2])
        repeats = [_read(sweep, number) for number in point["repeats"]]
        scores = {
            split: {n: pooled([_score(*r["counts"][split][n]) for r in repeats]) for n in systems}
            for split, systems in point["counts"].items()
        }
        seeds = {"seed": [each["settings"]["seed"] for each in repeats]} if repeats[1:] else {}
        return Counted(point["settings"] | seeds, scores)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{sweep} has damaged counts ({error}). Run the sweep again.") from None


def _read(sweep: Path, number: int | str) -> dict[str, Any]:
    path = sweep / "counts" / f"{int(number)}.json"
    if not path.is_file():
        raise InputError(
            f"{sweep} has no counts for point {number}. Give a number from the point column of its"
            " results.csv, of a point that did not fail, or run the sweep again."
        )
    point = json.loads(read_text(path))
    require_version(path, point["format"])
    return point


def _score(ids: list[str], speakers: list[str], words: list[int], counts: list[Any]) -> Score:
    rows = np.array(counts, np.int64).reshape(len(ids), 3)
    return Score(tuple(ids), tuple(speakers), np.array(words, np.int64).reshape(len(ids)), rows)
