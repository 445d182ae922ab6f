"""``workbench check``"""

from pathlib import Path
from typing import Annotated

import typer


def check(
    corpus: Annotated[str, typer.Argument(help="A manifest, a folder, or demo, an4 or fsdd.")],
    lexicon: Annotated[
        Path | None, typer.Option(help="Pronunciations, in place of the corpus's own or cmudict's.")
    ] = None,
) -> None:
    """Summarise a corpus and list all its problems."""
    from workbench.corpora.check import check_corpus

    report = check_corpus(corpus, lexicon)
    typer.echo(report)
    if report.problems:
        raise typer.Exit(2)
