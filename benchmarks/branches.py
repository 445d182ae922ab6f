"""Two branches' word errors at each step, on speakers held out by folds.

python benchmarks/branches.py params/best.yaml --set second_branch=plp [--set NAME=VALUE]...
"""

from collections import Counter
from pathlib import Path

import typer
from tables import print_header, print_row

from workbench import Experiment
from workbench.commands.run import Assignments
from workbench.experiment.settings_file import parse_assignments, read_settings


def main(params: Path, assignments: Assignments = None) -> None:
    settings = {"folds": 5, "refit": False} | read_settings(params)
    errors = Counter()
    for fold in Experiment(**settings | parse_assignments(assignments or [])).folds():
        errors.update({step: s.errors for step, s in fold.first_pass.branch_scores("test").items()})
    print_header("Branch", "Step", "Errors")
    for step, count in errors.items():
        print_row(*step, count)


if __name__ == "__main__":
    typer.run(main)
