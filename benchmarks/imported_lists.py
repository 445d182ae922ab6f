"""Rescore Kaldi's monophone 50-best lists for AN4, tuning on the other test speakers in turn.

    python benchmarks/imported_lists.py FOLDER

FOLDER holds train.phones.ctm and test.50best.{words,ac_cost,lm_cost,phones.ctm}.
"""

from pathlib import Path

import typer

from workbench import Experiment
from workbench.runs.results import score_systems, summarise, wer_table


def main(folder: Path) -> None:
    experiment = Experiment(
        corpus="an4",
        alignments=folder / "train.phones.ctm",
        test_lists=folder / "test.50best",
        equivalent_words="O=OH",
        tune_on_test=True,
    )
    print(wer_table("test", summarise(score_systems(experiment, ["test"])["test"])))
    print(*experiment.notes(), sep="\n")


if __name__ == "__main__":
    typer.run(main)
