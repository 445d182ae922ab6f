"""``workbench ablate``"""

from pathlib import Path
from typing import Annotated

import typer

from workbench.commands.run import Assignments, Scheduler
lazy from workbench.experiment import ablation
lazy from workbench.experiment.experiment import Experiment
lazy from workbench.experiment.settings_file import parse_assignments, read_settings
lazy from workbench.resources import params_file
lazy from workbench.runs.ablation import ABLATION_FILES, Ablation
lazy from workbench.runs.cluster import spread_over
lazy from workbench.runs.folder import OutputFolder
lazy from workbench.runs.results import split_title
lazy from workbench.runs.terminal import showing_progress


def ablate(
    params: Annotated[Path, typer.Argument(help="A params file, or a shipped one's name.")] = Path(
        "params/demo.yaml"
    ),
    assignments: Assignments = None,
    seeds: Annotated[int, typer.Option(min=1, max=100, help="How often to train everything.")] = 3,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder. ablations/NAME if left out.")
    ] = None,
    scheduler: Scheduler = None,
) -> None:
    """Measure what each scorer is worth, added alone and left out."""
    params = params_file(params)
    settings = read_settings(params) | parse_assignments(assignments or [])
    experiment = Experiment(**settings)
    folder = OutputFolder(out or Path("ablations", params.stem), ABLATION_FILES)
    folder.check()
    with showing_progress(), spread_over(scheduler):
        notes = experiment.notes()
        rows = ablation.ablate(experiment, seeds)
    table = Ablation(rows, split_title("test", experiment.parameters.folds), notes)
    typer.echo(table)
    with folder.draft() as draft:
        table.save(draft, settings)
    typer.echo(f"Ablation folder: {folder.path}")
