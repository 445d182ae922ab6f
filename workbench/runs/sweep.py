"""Evaluating a grid, point by point, in a way that survives being stopped."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed, parallel_config

from workbench.errors import InputError
from workbench.experiment import store
from workbench.experiment.cache import digest
from workbench.experiment.experiment import Experiment
from workbench.experiment.parameters import Parameters
from workbench.experiment.settings_file import setting_text, write_settings
from workbench.experiment.stages import untraced
from workbench.formats.tables import write_table
from workbench.runs.folder import OutputFolder
from workbench.runs.grid import Grid, point_text
from workbench.runs.notebooks import execute
from workbench.runs.results import score_systems, split_title, summarise, wer_table
from workbench.runs.run import Run
from workbench.runs.terminal import say

SWEEP_FILES = ("results.csv", "best.yaml", "comparison.ipynb", "figures")
_COUNTS = ("errors", "words", "substitutions", "deletions", "insertions")
_MOST_SUBMITTED = 256

Record = dict[str, Any]
"""A point's ``figures`` by split and system, with the ``inputs`` and the ``key`` that they hold
for. A point that failed has a ``failure`` and no figures."""


@dataclass(frozen=True, eq=False)
class Point:
    """The work at one point of the grid. It travels to a cluster's worker."""

    varied: dict[str, Any]
    settings: dict[str, Any]
    with_test: bool
    notebooks: Sequence[Path]
    sweep: Path

    @property
    def name(self) -> str:
        return digest(sorted(self.settings.items()), self.with_test, bool(self.notebooks))[:12]

    @property
    def judged_on(self) -> str:
        """Under cross-validation, the test set is the pooled held-out folds."""
        return "test" if Parameters.of(self.settings).folds else "dev"

    @property
    def run_folder(self) -> Path:
        return self.sweep / "runs" / self.name

    def evaluate(self, shared: Experiment) -> Record:
        experiment = shared.replace(**self.settings)
        splits = dict.fromkeys([self.judged_on, *["test"] * self.with_test])
        with untraced() as trace:
            scores = score_systems(experiment, list(splits))
            if self.notebooks:
                Run.of(experiment).save(self.run_folder, self.notebooks)
        inputs = tuple(sorted(trace.inputs))
        return {
            "figures": {split: summarise(own) for split, own in scores.items()},
            "utterances": digest(scores[self.judged_on]["hmm"].ids),
            "inputs": inputs,
            "key": _key(experiment, inputs),
        }

    def evaluate_on_worker(self) -> Record:
        with parallel_config(backend="sequential"):  # the worker's other threads have other points
            return self.evaluate(Experiment())

    def still_holds(self, record: Record, shared: Experiment) -> bool:
        """Whether no audio, text, setting or code that the record rests on has changed."""
        if self.notebooks and not (self.run_folder / "results.json").is_file():
            return False
        return record["key"] == _key(shared.replace(**self.settings), record["inputs"])


class Sweep:
    def __init__(self, grid: Grid, path: Path, with_test: bool, notebooks: Sequence[Path]) -> None:
        self.folder = OutputFolder(path, SWEEP_FILES)
        notebooks = [notebook.absolute() for notebook in notebooks]
        self.points = [
            Point(own, grid.base | own, with_test, notebooks, path.absolute())
            for own in grid.points()
        ]
        self.records: dict[Point, Record] = {}

    def evaluate(self, cluster: Any = None) -> None:
        """Here, each point in turn has all the cores. A Dask client takes many at once."""
        self.folder.claim()
        shared = Experiment()
        for point in self.points:
            with suppress(InputError):
                if point.still_holds(record := store.load(self._record_file(point)), shared):
                    self.records[point] = record
        if self.records:
            say(f"Resuming: {len(self.records)} of {len(self.points)} points are done.")

        def attempt(point: Point) -> tuple[Point, Record]:
            try:
                if cluster:
                    return point, cluster.submit(point.evaluate_on_worker, pure=False).result()
                return point, point.evaluate(shared)
            except Exception as error:  # a plug-in may raise anything
                failure = str(error) if isinstance(error, InputError) else repr(error)
                return point, {"failure": failure, "figures": {}}

        at_once = min(len(self.points), _MOST_SUBMITTED) if cluster else 1
        workers = Parallel(at_once, backend="threading", return_as="generator_unordered")
        pending = [point for point in self.points if point not in self.records]
        for point, record in workers(map(delayed(attempt), pending)):
            self.records[point] = record
            if "failure" in record:
                outcome = f"failed: {record['failure']}"
            else:
                store.save(self._record_file(point), record)
                outcome = f"hybrid WER {self._hybrid(point)['wer']:.1f}%"
            say(f"[{len(self.records)}/{len(self.points)}] {point_text(point.varied)}: {outcome}")

    def ranking(self) -> list[Point]:
        """The points that worked, by the hybrid's WER. Of equals, the first in the grid leads."""
        working = [point for point in self.points if self.records[point]["figures"]]
        if not working:
            raise InputError(f"Every point failed. {self.records[self.points[0]]['failure']}")
        return sorted(working, key=lambda point: self._hybrid(point)["wer"])

    def overview(self) -> str:
        """The ten best points, then the winner's systems."""
        ranking = self.ranking()
        best = ranking[0]
        title = split_title(best.judged_on, best.judged_on == "test")
        leaders = {point_text(point.varied): self._hybrid(point) for point in ranking[:10]}
        parts = [wer_table(f"hybrid, {title}", leaders), f"Best: {point_text(best.varied)}"]
        for split, figures in self.records[best]["figures"].items():
            parts.append(wer_table(split_title(split, best.judged_on == "test"), figures))
        if len({self.records[point]["utterances"] for point in ranking}) > 1:
            parts.append("Note: The points were not all scored on the same utterances.")
        if failed := len(self.points) - len(ranking):
            parts.append(f"Note: {failed} of {len(self.points)} points failed. See results.csv.")
        return "\n\n".join(parts)

    def table(self) -> pd.DataFrame:
        """A row for each point, set and system, or one that says why the point failed."""
        best, rows = self.ranking()[0], []
        for number, point in enumerate(self.points, start=1):
            record = self.records[point]
            head = {"point": number} | {n: setting_text(v) for n, v in point.varied.items()}
            tail = {"best": point is best, "failure": record.get("failure")}
            if "failure" in record:
                rows.append(head | tail)
            elif point.notebooks:
                tail["run"] = f"runs/{point.name}"
            for split, figures in record["figures"].items():
                title = split_title(split, point.judged_on == "test")
                for system, own in figures.items():
                    rows.append(head | {"split": title, "system": system} | _cells(own) | tail)
        fullest = max(rows, key=len)
        table = pd.DataFrame(rows, columns=list(fullest))
        return table.astype(dict.fromkeys(_COUNTS, "Int64")).round(6)

    def save(self) -> None:
        with self.folder.draft() as draft:
            write_table(draft / "results.csv", self.table())
            write_settings(draft / "best.yaml", self.ranking()[0].settings)
            source = Path(__file__).with_name("comparison.ipynb")
            execute(source, draft / source.name, {}, draft / "figures", cwd=draft)

    def _hybrid(self, point: Point) -> dict[str, Any]:
        return self.records[point]["figures"][point.judged_on]["hybrid"]

    def _record_file(self, point: Point) -> Path:
        return self.folder.private / f"{point.name}.npz"


def _key(experiment: Experiment, inputs: tuple[str, ...]) -> str:
    return digest([fold.key(inputs) for fold in experiment.folds()])


def _cells(summary: dict[str, Any]) -> dict[str, Any]:
    return {
        **{name: summary[name] for name in (*_COUNTS, "wer")},
        **dict(zip(("wer_low", "wer_high"), summary["interval"], strict=True)),
        **{name: summary.get(name) for name in ("difference", "p_value")},
    }
