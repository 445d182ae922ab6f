"""Evaluating a grid, point by point, in a way that survives being stopped."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed, parallel_config

from workbench.errors import InputError
from workbench.experiment import added_reference, store
from workbench.experiment.data import SPLITS
from workbench.experiment.experiment import Experiment
from workbench.experiment.keys import digest
from workbench.experiment.parameter_types import FILE_PARAMETERS
from workbench.experiment.parameters import Parameters
from workbench.experiment.settings_file import setting_text, write_settings
from workbench.experiment.stages import call_key
from workbench.formats.tables import write_table
from workbench.runs.folder import OutputFolder
from workbench.runs.grid import Grid, point_text
from workbench.runs.kernel import Kernel
from workbench.runs.point_counts import write_point
from workbench.runs.results import score_systems, split_title, summarise, wer_table
from workbench.runs.run import Run
from workbench.runs.seeds import COUNTS, Repeats, figure_cells, seed_table, spread
from workbench.runs.terminal import say

SWEEP_FILES = ("results.csv", "best.yaml", "comparison.ipynb", "figures", "counts")
_MOST_SUBMITTED = 256

Record = dict[str, Any]
"""A point's ``scores`` and ``figures`` by split and system, with the ``key`` of the inputs that
they hold for. A point that failed has a ``failure`` and no figures."""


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
    def is_diagnostic(self) -> bool:
        return Parameters.of(self.settings).add_reference

    @property
    def run_folder(self) -> Path:
        return self.sweep / "runs" / self.name

    def evaluate(self, shared: Experiment) -> Record:
        experiment = shared.replace(**self.settings)
        splits = dict.fromkeys([self.judged_on, *["test"] * self.with_test])
        scores = score_systems(experiment, list(splits))
        if self.notebooks:
            Run.of(experiment).save(self.run_folder, self.notebooks)
        return {
            "figures": {split: summarise(systems, split) for split, systems in scores.items()},
            "scores": scores,
            "utterances": digest(scores[self.judged_on]["hmm"].ids),
            "key": _key(experiment),
        }

    def evaluate_on_worker(self) -> Record:
        with parallel_config(backend="sequential"):  # the worker's other threads have other points
            return self.evaluate(Experiment())

    def still_holds(self, record: Record, shared: Experiment) -> bool:
        """Whether no audio, text, setting or code that the record rests on has changed."""
        if self.notebooks and not (self.run_folder / "results.json").is_file():
            return False
        return record["key"] == _key(shared.replace(**self.settings))


class Sweep:
    def __init__(self, grid: Grid, path: Path, with_test: bool, notebooks: Sequence[Path]) -> None:
        self.folder = OutputFolder(path, SWEEP_FILES)
        notebooks = [notebook.absolute() for notebook in notebooks]
        self.points = [
            Point(varied, grid.base | varied, with_test, notebooks, path.absolute())
            for varied in grid.points()
        ]
        self.records: dict[Point, Record] = {}
        self.base = grid.base
        self.over_seeds = len(grid.axes.get("seed", ())) > 1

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

    def ranking(self) -> list[list[Point]]:
        """Each choice of settings as its points that worked, one for each seed.

        The lowest mean of the hybrid's WER leads, and of equals the first in the grid. A choice
        that failed at some seed follows the others, since its mean may lack its worst.
        Diagnostics come last.
        """
        choices: dict[str, list[Point]] = {}
        for point in self.points:
            if self.records[point]["figures"]:
                choices.setdefault(self._label(point), []).append(point)
        if not choices:
            raise InputError(f"Every point failed. {self.records[self.points[0]]['failure']}")
        return sorted(
            choices.values(),
            key=lambda points: (
                points[0].is_diagnostic,
                -len(points),
                spread(list(map(self._hybrid, points)))["wer_mean"],
            ),
        )

    def overview(self) -> str:
        """The ten best choices, then the winner's systems."""
        ranking = self.ranking()
        best, folds = ranking[0], ranking[0][0].judged_on == "test"
        leaders = {self._label(p[0]): list(map(self._hybrid, p)) for p in ranking[:10]}
        parts = [self._text(f"hybrid, {split_title(best[0].judged_on, folds)}", leaders)]
        if self._choice(best[0]):
            parts.append(f"Best{' by the mean' * self.over_seeds}: {self._label(best[0])}")
        for split in self.records[best[0]]["figures"]:
            parts.append(self._text(split_title(split, folds), self._systems(best, split)))
        if folds and len(ranking) > 1:
            parts.append("Note: These folds also chose the winner, so its figures are optimistic.")
        working = [point for points in ranking for point in points]
        # A seed may draw other dev speakers, and then does so for every choice alike.
        sets = {(p.varied.get("seed"), self.records[p]["utterances"]) for p in working}
        if len(sets) > len(dict(sets)):
            parts.append("Note: The points were not all scored on the same utterances.")
        if any(point.is_diagnostic for point in working):
            parts.append(f"Note: {added_reference.NOTE}")
        if failed := len(self.points) - len(working):
            parts.append(f"Note: {failed} of {len(self.points)} points failed. See results.csv.")
        return "\n\n".join(parts)

    def table(self) -> pd.DataFrame:
        """A row for each point, set and system, or one that says why the point failed."""
        ranking, rows = self.ranking(), []
        repeats = {point: points for points in ranking for point in points}
        any_diagnostic = any(point.is_diagnostic for point in repeats)
        for number, point in enumerate(self.points, start=1):
            record = self.records[point]
            head = {"point": number} | {n: setting_text(v) for n, v in point.varied.items()}
            tail = {"best": point in ranking[0], "failure": record.get("failure")}
            if any_diagnostic:
                tail["diagnostic"] = "failure" not in record and point.is_diagnostic
            if "failure" in record:
                rows.append(head | tail)
            elif point.notebooks:
                tail["run"] = f"runs/{point.name}"
            for split, figures in record["figures"].items():
                title = split_title(split, point.judged_on == "test")
                for system, summaries in self._systems(repeats[point], split).items():
                    cells = figure_cells(figures[system]) | (
                        spread(summaries) if self.over_seeds else {}
                    )
                    rows.append(head | {"split": title, "system": system} | cells | tail)
        fullest = max(rows, key=len)
        table = pd.DataFrame(rows, columns=list(fullest))
        whole = table.columns.intersection([*COUNTS, "sample_size", "seeds"])
        return table.astype(dict.fromkeys(whole, "Int64")).round(6)

    def save(self) -> None:
        with self.folder.draft() as draft:
            write_table(draft / "results.csv", self.table())
            write_settings(draft / "best.yaml", self.base | self._choice(self.ranking()[0][0]))
            numbers = {point: number for number, point in enumerate(self.points, start=1)}
            for points in self.ranking():
                repeats = [numbers[point] for point in points]
                for number, point in zip(repeats, points, strict=True):
                    settings = dict(Parameters.of(point.settings))
                    write_point(draft, number, settings, self.records[point]["scores"], repeats)
            source = Path(__file__).with_name("comparison.ipynb")
            with Kernel(draft / "figures", cwd=draft) as kernel:
                kernel.execute(source, draft / source.name, {})

    def _choice(self, point: Point) -> dict[str, Any]:
        """The grid's settings at a point. Seeds are repeats of a choice, and no part of it."""
        return {n: v for n, v in point.varied.items() if not (self.over_seeds and n == "seed")}

    def _label(self, point: Point) -> str:
        return point_text(self._choice(point)) or "the base settings"

    def _systems(self, points: Sequence[Point], split: str) -> Repeats:
        """Each system's figures at these points."""
        figures = [self.records[point]["figures"][split] for point in points]
        return {system: [at_seed[system] for at_seed in figures] for system in figures[0]}

    def _text(self, title: str, rows: Repeats) -> str:
        if self.over_seeds:
            return seed_table(title, rows)
        return wer_table(title, {name: summary for name, (summary,) in rows.items()})

    def _hybrid(self, point: Point) -> dict[str, Any]:
        return self.records[point]["figures"][point.judged_on]["hybrid"]

    def _record_file(self, point: Point) -> Path:
        return self.folder.private / f"{point.name}.npz"


def _key(experiment: Experiment) -> str:
    """Of all the audio, text and code that a point's figures rest on."""
    data, inputs = experiment.data, experiment.first_pass.inputs
    sets = [(data.recordings(s), [u.words for u in data.utterances(s)]) for s in SPLITS]
    files = [inputs.file(experiment.parameters.file(n)) for n in FILE_PARAMETERS if n != "corpus"]
    plug_ins = experiment.second_pass.plug_ins()
    return call_key(Experiment, sets, files, data.lexicon_file, plug_ins).digest
