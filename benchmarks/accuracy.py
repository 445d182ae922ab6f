"""Each system's word errors on the test set, for three seeds, and their mean.

python benchmarks/accuracy.py params/best.yaml [--set NAME=VALUE]...
"""

from pathlib import Path

import numpy as np
import typer
from tables import print_header, print_row

from workbench import Experiment
from workbench.commands.run import Assignments
from workbench.experiment.settings_file import parse_assignments, read_settings


def main(params: Path, assignments: Assignments = None) -> None:
    experiment = Experiment(**read_settings(params) | parse_assignments(assignments or []))
    print_header("Seed", *experiment.systems)
    errors = []
    for seed in range(3):
        errors.append([experiment.replace(seed=seed).score(s).errors for s in experiment.systems])
        print_row(seed, *errors[-1])
    print_row("Mean", *(f"{mean:.1f}" for mean in np.mean(errors, axis=0)))


if __name__ == "__main__":
    typer.run(main)
