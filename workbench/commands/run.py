"""``workbench run``"""

from pathlib import Path
from typing import Annotated

import typer

from workbench.errors import InputError
lazy from workbench.experiment.experiment import Experiment
lazy from workbench.experiment.parameters import Parameters
lazy from workbench.experiment.settings_file import parse_assignments, read_settings
lazy from workbench.resources import params_file
lazy from workbench.runs.cluster import spread_over
lazy from workbench.runs.folder import OutputFolder, new_folder
lazy from workbench.runs.notebooks import find_notebooks
lazy from workbench.runs.results import classification_text, rate_name, split_title, wer_table
lazy from workbench.runs.run import RUN_FILES, Run
lazy from workbench.runs.terminal import showing_progress

Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Override a setting. May be repeated."),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Do the work on this Dask cluster.")
]


def run(
    params: Annotated[
        Path | None,
        typer.Argument(help="A params file, or a shipped one's name. The demo if left out."),
    ] = None,
    assignments: Assignments = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The run folder. A new one in runs/.")
    ] = None,
    no_notebooks: Annotated[
        bool, typer.Option("--no-notebooks", help="Leave out the notebooks and the report.")
    ] = False,
    notebook: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Execute this in place of 00 to 06. May be repeated."),
    ] = None,
    scheduler: Scheduler = None,
) -> None:
    """Train, decode, rescore and score, and write a run folder."""
    if no_notebooks and notebook:
        raise InputError("--notebook and --no-notebooks contradict each other. Give one.")
    params = params_file(params or Path("params/demo.yaml"))
    settings = read_settings(params) | parse_assignments(assignments or [])
    folds = Parameters.of(settings).folds
    notebooks = [] if no_notebooks else find_notebooks(notebook or [])

    OutputFolder(out or Path("runs"), RUN_FILES if out else ()).check()
    with showing_progress(), spread_over(scheduler):
        finished = Run.of(Experiment(**settings))
    for split in finished.scores:
        rate = rate_name(finished.experiment.parameters.units)
        typer.echo(wer_table(split_title(split, folds), finished.results[split], rate=rate) + "\n")
    if classification := finished.results.get("classification"):
        typer.echo(classification_text(classification) + "\n")
    for note in finished.results["notes"]:
        typer.echo(f"Note: {note}")
    out = out or new_folder(Path("runs", params.stem))
    with showing_progress():
        finished.save(out, notebooks)
    typer.echo(f"Run folder: {out}" + (f"\nReport: {out / 'report.html'}" if notebooks else ""))
