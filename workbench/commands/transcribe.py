"""``workbench transcribe``"""

from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

import typer

from workbench.errors import InputError


def transcribe(
    run: Annotated[Path, typer.Argument(help="A run folder.")],
    audio: Annotated[list[str], typer.Argument(help="Recordings, folders of them, or manifests.")],
    format: Annotated[
        Literal["text", "trn", "ctm"],
        typer.Option(case_sensitive=False, help="Path, tab and words; sclite's lines; word times."),
    ] = "text",
    system: Annotated[
        Literal["hybrid", "hmm"], typer.Option(help="Both passes, or the first alone.")
    ] = "hybrid",
    one_speaker: Annotated[
        bool, typer.Option("--one-speaker", help="Adapt to all the audio together.")
    ] = False,
    consensus: Annotated[
        bool, typer.Option("--consensus", help="Decode by consensus, which gives CTM confidences.")
    ] = False,
) -> None:
    """Recognise speech with a trained run."""
    from workbench.corpora.loading import gather
    from workbench.experiment.exports import word_rows
    from workbench.experiment.recogniser import Recogniser
    from workbench.formats.ctm import ctm_text
    from workbench.formats.transcripts import trn_text
    from workbench.runs.terminal import showing_progress

    recogniser = Recogniser.load(run)
    for note in recogniser.notes:
        typer.echo(note, err=True)
    utterances = gather(audio, transcripts=False)[0]
    repeated = [id for id, uses in Counter(u.id for u in utterances).items() if uses > 1]
    if repeated and format != "text":
        raise InputError(f"Two utterances share the id {repeated[0]}. Transcribe them separately.")
    problems: list[str] = []
    with showing_progress():
        heard = (recogniser.with_consensus() if consensus else recogniser).transcribe(
            utterances, one_speaker=one_speaker, rescore=system == "hybrid",
            on_problem=problems.extend,
        )  # fmt: skip
    if format == "ctm":
        typer.echo(ctm_text({own.utterance.id: word_rows(own.hybrid) for own in heard}), nl=False)
    elif format == "trn":
        typer.echo(trn_text({own.utterance.id: own.words for own in heard}), nl=False)
    else:
        for own in heard:
            name = own.utterance.id if own.utterance.start or own.utterance.end else None
            typer.echo(f"{name or own.utterance.audio}\t{' '.join(own.words)}")
    if problems:
        raise InputError("\n  ".join(["These were not transcribed:", *problems]))
