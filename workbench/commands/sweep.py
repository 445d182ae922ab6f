"""``workbench sweep``"""

from pathlib import Path
from typing import Annotated

import typer

from workbench.commands.run import Assignments, Scheduler
lazy from workbench.experiment.settings_file import parse_assignments
lazy from workbench.resources import params_file
lazy from workbench.runs.cluster import connect
lazy from workbench.runs.grid import read_grid
lazy from workbench.runs.notebooks import find_notebooks
lazy from workbench.runs.sweep import Sweep
lazy from workbench.runs.terminal import showing_progress


def sweep(
    file: Annotated[
        Path, typer.Argument(metavar="SWEEP", help="A YAML file of base settings and a grid.")
    ],
    assignments: Assignments = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The folder to write or resume. sweeps/NAME if left out."),
    ] = None,
    test: Annotated[
        bool, typer.Option("--test", help="Score the test set too. Dev still picks the winner.")
    ] = False,
    notebooks: Annotated[
        bool, typer.Option("--notebooks", help="Write a whole run folder for every point.")
    ] = False,
    scheduler: Scheduler = None,
) -> None:
    """Try a grid of settings, and pick the best on dev."""
    grid = read_grid(params_file(file), parse_assignments(assignments or []))

    out = out or Path("sweeps", file.stem)
    work = Sweep(grid, out, test, find_notebooks() if notebooks else [])
    work.folder.check()
    with showing_progress(), connect(scheduler) as cluster:
        work.evaluate(cluster)
    typer.echo(work.overview() + "\n")
    work.save()
    typer.echo(f"Sweep folder: {out}\nTo run the best point: workbench run {out / 'best.yaml'}")
