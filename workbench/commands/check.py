"""``workbench check``"""

from pathlib import Path
from typing import Annotated, Literal

import typer

lazy from workbench.corpora.check import check_corpus


def check(
    corpus: Annotated[str, typer.Argument(help="A manifest, a folder, or demo, an4 or fsdd.")],
    lexicon: Annotated[
        Path | None,
        typer.Option(help="A file, or letters, in place of the corpus's own or cmudict."),
    ] = None,
    frame_period: Annotated[
        float, typer.Option(min=0.001, max=0.1, help="In seconds, of Kaldi or NumPy features.")
    ] = 0.01,
    units: Annotated[
        Literal["words", "phones"], typer.Option(help="What a run would recognise.")
    ] = "words",
) -> None:
    """Summarise a corpus and list all its problems."""
    report = check_corpus(corpus, lexicon, frame_period, units)
    typer.echo(report)
    if report.problems:
        raise typer.Exit(2)
