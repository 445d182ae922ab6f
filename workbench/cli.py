"""The ``workbench`` command. Commands import lazily, so that ``--help`` is quick."""

import gc
import io
import sys
from collections.abc import Sequence
lazy from importlib import metadata

import typer

from workbench.commands.ablate import ablate
from workbench.commands.align import align
from workbench.commands.cache import cache
from workbench.commands.check import check
from workbench.commands.compare import compare
from workbench.commands.export import export
from workbench.commands.lab import init, lab
from workbench.commands.parameters import parameters
from workbench.commands.run import run
from workbench.commands.score import score
from workbench.commands.sweep import sweep
from workbench.commands.transcribe import transcribe
from workbench.errors import InputError

app = typer.Typer(
    help="Build, study and use a hybrid HMM/SVM speech recogniser.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_EXPERIMENTS = (run, lab, init, sweep, ablate, compare)
_SPEECH = (check, transcribe, align, export, score)
for command in (*_EXPERIMENTS, *_SPEECH, parameters, cache):
    app.command()(command)


@app.callback(invoke_without_command=True)
def _options(version: bool = typer.Option(False, "--version", help="Show the version.")) -> None:
    if version:
        typer.echo(metadata.version("speech-workbench"))
        raise typer.Exit


def main(arguments: Sequence[str] | None = None) -> None:
    """Exit with 0, with 2 for bad input, or with 1 when something else stops the work."""
    gc.set_threshold(100_000)  # lists of hypotheses are many small objects, none of them garbage
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(arguments, prog_name="workbench")
    except InputError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        typer.echo(f"Error: {place}{error.strerror or error}.", err=True)
        sys.exit(1)
