"""Word errors: what each ingredient is worth, and the final figures.

    python benchmarks/accuracy.py ingredients params/best.yaml [--set NAME=VALUE]...
    python benchmarks/accuracy.py test params/best.yaml [--set NAME=VALUE]...

`ingredients` cross-validates over the training speakers and never opens the test set. `test` gives
each of three seeds and their mean.
"""

from pathlib import Path

import numpy as np
import typer
from tables import print_header, print_row

from workbench import Experiment
from workbench.commands.run import Assignments
from workbench.experiment.settings_file import parse_assignments, read_settings
from workbench.scoring.wer import paired_test

app = typer.Typer()
# Each row adds one of the file's settings to those above it. Until then it has the value here.
PLAIN = {"lm_order": 2, "duration_weight": 0, "mlp_weight": 0, "word_class_weight": 0}


@app.command()
def ingredients(params: Path, assignments: Assignments = None) -> None:
    settings = {"folds": 5, "refit": False} | read_settings(params)
    whole = Experiment(**settings | parse_assignments(assignments or []))
    experiment = whole.replace(**PLAIN)
    print_header("Adding", "First pass", "Hybrid", "Fewer, %", "p", "Oracle", "Words")

    def report(title: str) -> None:
        first, hybrid, oracle = map(experiment.score, ("hmm", "hybrid", "oracle"))
        gain, p = 100 - 100 * hybrid.errors / first.errors, paired_test(first, hybrid).p_value
        counts = first.errors, hybrid.errors, f"{gain:.0f}", f"{p:.2g}", oracle.errors
        print_row(title, *counts, first.total_words)

    report("the classifiers")
    for name, plain in PLAIN.items():
        if (value := getattr(whole.parameters, name)) != plain:
            experiment = experiment.replace(**{name: value})
            report(f"`{name}: {value}`")


@app.command()
def test(params: Path, assignments: Assignments = None) -> None:
    experiment = Experiment(**read_settings(params) | parse_assignments(assignments or []))
    print_header("Seed", *experiment.systems)
    errors = []
    for seed in range(3):
        errors.append([experiment.replace(seed=seed).score(s).errors for s in experiment.systems])
        print_row(seed, *errors[-1])
    print_row("Mean", *(f"{mean:.1f}" for mean in np.mean(errors, axis=0)))


if __name__ == "__main__":
    app()
