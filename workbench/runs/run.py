"""One experiment, from its settings to its run folder."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from workbench.errors import InputError
from workbench.experiment.experiment import Experiment
from workbench.experiment.exports import write_reference
from workbench.experiment.recogniser import Recogniser
from workbench.experiment.settings_file import SETTING_NAMES, write_settings
from workbench.experiment.stages import note_inputs, stage
from workbench.formats.tables import write_table
from workbench.formats.transcripts import write_trn
from workbench.parallel import parallel_map
from workbench.progress import report
from workbench.records.corpus import Words
from workbench.records.hypothesis import FRAME_SECONDS
from workbench.runs.folder import OutputFolder, new_folder
from workbench.runs.notebooks import NotebookError, execute_all
from workbench.runs.results import SPLITS, Scores, results_of, score_systems, write_results
from workbench.scoring.wer import Score

RUN_FILES = (
    "results.json", "counts.json", "params.yaml", "reference.trn", "hypotheses", "model",
    "dev_segments.csv", "notebooks", "figures", "report.html",
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Run:
    experiment: Experiment
    scores: Scores
    results: dict[str, Any]

    @classmethod
    def of(cls, experiment: Experiment) -> Self:
        """Compute every stage, so that the notebooks find them in the cache."""
        _scores(experiment, "test")  # first, since it can train the dev set's MLP beside its own
        scores = {s: _scores(experiment, s) for s in SPLITS if experiment.has_lists(s)}
        return cls(experiment, scores, results_of(experiment, scores))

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
            for system, words in _test_hypotheses(experiment).items():
                write_trn(run / "hypotheses" / f"{system}.trn", words)
            Recogniser.of(experiment).save(run / "model")
            write_table(run / "dev_segments.csv", dev_segments(experiment))
            if notebooks:
                from workbench.runs.report import write_report

                experiment.release_memory()  # each notebook's kernel loads its own copy
                try:
                    execute_all(notebooks, run, settings)
                except NotebookError as error:
                    kept = shutil.move(run / "notebooks", new_folder(path / "failed"))
                    raise InputError(f"{error}\nThe traceback is in {kept}.") from None
                write_report(run, path.absolute().name, self.results, settings)
            write_results(run, self.results, self.scores)


# Stored, so that a repeated run need not load the compiled search to say the same again.
@stage("scoring")
def _scores(experiment: Experiment, split: str) -> dict[str, Score]:
    note_inputs("folds", "seed")  # the key is made of the first fold's data alone
    if experiment.parameters.mlp_weight and experiment.trained_on(split) != "train":
        for fold in experiment.folds():
            _train_networks_together(fold, ("train", "train+dev"))
    return score_systems(experiment, [split])[split]


def _train_networks_together(experiment: Experiment, parts: Sequence[str]) -> None:
    """A network trains on one core. What it learns from is made first, on all of them."""
    for part in parts:
        experiment.training_frames(part), experiment.training_alignments(part)
    report("networks", 0.0)
    parallel_map(experiment.network, parts, local=True)


@stage()
def _test_hypotheses(experiment: Experiment) -> dict[str, dict[str, Words]]:
    note_inputs("folds", "seed")
    return {system: experiment.hypotheses(system) for system in experiment.systems}


def dev_segments(experiment: Experiment) -> pd.DataFrame:
    """Each aligned dev segment, as its own phone's classifier sees it and then as all do."""
    segments, utterances = experiment.segments("dev"), experiment.utterances("dev")
    distances, posteriors = experiment.distances("dev"), experiment.posteriors("dev")
    names, own = np.array(experiment.phones), (np.arange(len(segments)), segments.phones)
    columns = {
        "utterance": [utterances[i].id for i in segments.utterances],
        "speaker": [utterances[i].speaker for i in segments.utterances],
        "start": segments.starts * FRAME_SECONDS,
        "end": segments.ends * FRAME_SECONDS,
        "phone": names[segments.phones],
        "distance": distances[own],
        "posterior": posteriors[own],
        "predicted": names[posteriors.argmax(axis=1)],
        **{f"distance_{name}": column for name, column in zip(names, distances.T, strict=True)},
        **{f"posterior_{name}": column for name, column in zip(names, posteriors.T, strict=True)},
    }
    return pd.DataFrame(columns).round(6)
