"""One experiment, from its settings to its run folder."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from workbench.errors import InputError
from workbench.experiment import stages
from workbench.experiment.experiment import Experiment
from workbench.experiment.exports import dev_segments, write_reference
from workbench.experiment.phone_results import classify, write_confusions
from workbench.experiment.recogniser import Recogniser
from workbench.experiment.settings_file import SETTING_NAMES, write_settings
from workbench.formats.tables import write_table
from workbench.formats.transcripts import write_trn
from workbench.runs.folder import OutputFolder, new_folder
from workbench.runs.notebooks import NotebookError
from workbench.runs.results import Scores, results_of, score_systems, write_results
lazy from workbench.runs.execution import execute_all
lazy from workbench.runs.report import write_report

RUN_FILES = (
    "results.json",
    "counts.json",
    "params.yaml",
    "reference.trn",
    "hypotheses",
    "model",
    "dev_segments.csv",
    "confusions",
    "notebooks",
    "figures",
    "report.html",
)


@dataclass(frozen=True, eq=False)
class Run:
    experiment: Experiment
    scores: Scores
    results: dict[str, Any]

    @classmethod
    def of(cls, experiment: Experiment) -> Self:
        """Compute every stage, so that the notebooks find them in the cache."""
        before = dict(stages.seconds)
        scores = score_systems(experiment, experiment.first_pass.splits)
        notes = experiment.notes()
        timed = experiment.data.phone_times("test")
        phones = {"classification": classify(experiment).summary()} if timed else {}
        spent = {name: total - before.get(name, 0) for name, total in dict(stages.seconds).items()}
        results = results_of(scores, notes, {n: s for n, s in spent.items() if s})
        return cls(experiment, scores, results | phones)

    @property
    def settings(self) -> dict[str, Any]:
        return {name: getattr(self.experiment.parameters, name) for name in SETTING_NAMES}

    def save(self, path: Path, notebooks: Sequence[Path]) -> None:
        """Write the run folder. With no notebooks there is no report either."""
        experiment, settings = self.experiment, self.settings
        with OutputFolder(path, RUN_FILES).draft() as run:
            write_settings(run / "params.yaml", settings)
            write_reference(run / "reference.trn", experiment)
            (run / "hypotheses").mkdir()
            for system in experiment.systems:
                write_trn(run / "hypotheses" / f"{system}.trn", experiment.hypotheses(system))
            Recogniser.of(experiment).save(run / "model")
            write_table(run / "dev_segments.csv", dev_segments(experiment))
            if experiment.parameters.units == "phones":
                write_confusions(run / "confusions", experiment)
            if notebooks:
                try:
                    execute_all(notebooks, run, experiment, settings)
                except NotebookError as error:
                    kept = shutil.move(run / "notebooks", new_folder(path / "failed"))
                    raise InputError(f"{error}\nThe traceback is in {kept}.") from None
                write_report(run, path.absolute().name, self.results, settings)
            write_results(run, self.results, self.scores)
