"""``workbench align``"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from workbench.errors import InputError

Out = Annotated[Path, typer.Option(help="The folder to write into.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files of the same name.")]


def align(
    run: Annotated[Path, typer.Argument(help="A run folder.")],
    corpus: Annotated[str, typer.Argument(help="A manifest or a folder, with transcripts.")],
    out: Out,
    format: Annotated[
        Literal["textgrid", "ctm"],
        typer.Option(
            case_sensitive=False, help="A file an utterance, or words.ctm and phones.ctm."
        ),
    ] = "textgrid",
    lexicon: Annotated[
        Path | None, typer.Option(help="More pronunciations, in the run's phones.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Find the times of known words and their phones."""
    from workbench.experiment.exports import adding_to, write_times
    from workbench.experiment.recogniser import Recogniser
    from workbench.runs.terminal import showing_progress
    from workbench.segmental.decision import Decision

    recogniser = Recogniser.load(run)
    problems: list[str] = []
    with adding_to(out, overwrite) as scratch, showing_progress():
        aligned = recogniser.align(corpus, lexicon=lexicon, on_problem=problems.extend)
        heard = [(utterance, Decision(own.words, own)) for utterance, own in aligned if own]
        write_times(heard, recogniser.phones, format, scratch)
    typer.echo(f"Aligned {len(heard)} utterance(s) into {out}.", err=True)
    problems += [
        f"{utterance.origin}: {utterance.id} does not fit its transcript. Check both."
        for utterance, own in aligned
        if own is None
    ]
    if problems:
        raise InputError("\n  ".join(["Some utterances were not aligned:", *problems]))
