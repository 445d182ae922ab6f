"""``workbench export``"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from workbench.commands.align import Out, Overwrite
from workbench.errors import InputError
lazy from workbench.experiment import exports
lazy from workbench.experiment.experiment import Experiment
lazy from workbench.experiment.recogniser import Recogniser
lazy from workbench.experiment.settings_file import read_settings
lazy from workbench.formats.transcripts import read_transcripts
lazy from workbench.runs.terminal import showing_progress


def export(
    run: Annotated[Path, typer.Argument(help="A run folder, whose corpus is still in place.")],
    format: Annotated[
        Literal["ctm", "textgrid", "trn", "slf", "nbest", "libsvm"],
        typer.Option(case_sensitive=False, help="slf: lattices. nbest: scores. libsvm: segments."),
    ],
    out: Out,
    system: Annotated[str, typer.Option(help="hmm, svm or rvm, hybrid or oracle.")] = "hybrid",
    split: Annotated[
        Literal["train", "dev", "test"], typer.Option(help="train gives forced alignments.")
    ] = "test",
    overwrite: Overwrite = False,
    trust: Annotated[
        bool, typer.Option("--trust", help="Run the Python files that the run's settings name.")
    ] = False,
) -> None:
    """Write a run's results in other tools' formats."""
    Recogniser.load(run)  # refuses what is no run, or is of a newer format
    experiment = Experiment(**read_settings(run / "params.yaml"))
    if (plug_ins := experiment.parameters.plug_ins()) and not trust:
        raise InputError("This run's {} is code, {}. Add --trust to run it.".format(*plug_ins[0]))
    # Results come from the stage cache or are computed again, so they might not be the run's.
    with showing_progress():
        repeated = experiment.hypotheses(system)
    if repeated != read_transcripts(run / "hypotheses" / f"{system}.trn"):
        raise InputError(
            f"The settings of {run} no longer give its hypotheses, so the corpus or the workbench"
            " has changed. Repeat the run, or use transcribe and align, which need only its model."
        )
    with exports.adding_to(out, overwrite) as scratch:
        exports.export(experiment, format, scratch, system, split)
    typer.echo(f"Wrote {format} files into {out}.", err=True)
