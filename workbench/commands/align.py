"""``workbench align``"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from workbench.errors import InputError
lazy from workbench.corpora.loading import gather
lazy from workbench.experiment.boundary_accuracy import boundary_accuracy
lazy from workbench.experiment.exports import adding_to, write_times
lazy from workbench.experiment.recogniser import Recogniser
lazy from workbench.formats.alignments import read_alignments
lazy from workbench.hmm.fit import Alignment
lazy from workbench.runs.terminal import showing_progress
lazy from workbench.segmental.decision import Decision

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
    reference: Annotated[
        Path | None,
        typer.Option(metavar="LABELS", help="Phone times to report boundary accuracy against."),
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Find the times of known words and their phones, and print how well each utterance fits."""
    recogniser = Recogniser.load(run)
    labels = read_alignments(reference) if reference else {}
    for note in (note for found in gather(corpus)[1] for note in found.notes):
        typer.echo(note, err=True)
    problems: list[str] = []
    with adding_to(out, overwrite) as scratch, showing_progress():
        aligned = recogniser.align(corpus, lexicon=lexicon, on_problem=problems.extend)
        timed = [(utterance, alignment) for utterance, alignment in aligned if alignment]
        heard = [(u, Decision(found.words, found, found.word_fits)) for u, found in timed]
        write_times(heard, recogniser.phones, format, scratch)
    if reference and timed:
        accuracy = boundary_accuracy(timed, labels, recogniser.phones)
        typer.echo(accuracy)
        if lacking := accuracy.unlabelled:
            typer.echo(f"{reference} lacks {len(lacking)} utterance(s), as {lacking[0]}.", err=True)
    else:
        for utterance, alignment in timed:
            typer.echo(f"{utterance.id}\t{alignment.fit:.2f}")
    fitting = sum(alignment.fits for _, alignment in timed)
    typer.echo(f"Aligned {len(timed)} utterance(s) into {out}, of which {fitting} fit.", err=True)
    for utterance, alignment in timed:
        for line in _misfits(alignment, utterance.start):
            typer.echo(f"{utterance.origin}: {utterance.id} {line}".removeprefix(": "), err=True)
    problems += [
        f"{utterance.origin}: {utterance.id} does not fit: it is too short for its transcript."
        for utterance, alignment in aligned
        if alignment is None
    ]
    if problems:
        raise InputError(
            "\n  ".join(["Some utterances were not aligned:", *dict.fromkeys(problems)])
        )
    if not fitting:
        raise InputError("No utterance fits its transcript. Check that they belong to the audio.")


def _misfits(alignment: Alignment, offset: float) -> list[str]:
    if not alignment.fits:
        return [f"does not fit its transcript (fit {alignment.fit:.2f}). Check both."]
    return [
        f"from {offset + start:.2f} to {offset + end:.2f} s "
        + (f"does not fit {words}." if words else "has sound that the transcript lacks.")
        for words, start, end in alignment.misfits
    ]
