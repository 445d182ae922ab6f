"""``workbench transcribe``"""

from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Literal

import typer

from workbench.commands.align import Overwrite
from workbench.errors import InputError
lazy from workbench.corpora.loading import gather
lazy from workbench.experiment.exports import adding_to, word_rows, write_times
lazy from workbench.experiment.recogniser import Recogniser, Transcription
lazy from workbench.formats.ctm import ctm_text
lazy from workbench.formats.transcripts import trn_text
lazy from workbench.runs.terminal import showing_progress


def transcribe(
    run: Annotated[Path, typer.Argument(help="A run folder.")],
    audio: Annotated[list[str], typer.Argument(help="Recordings, folders of them, or manifests.")],
    format: Annotated[
        Literal["text", "trn", "ctm", "textgrid"] | None,
        typer.Option(
            case_sensitive=False,
            help="Path, tab and words; sclite's lines; word times; a file an utterance.",
            show_default="text, unless --out ends in .trn or .ctm",
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="A file to write in UTF-8, or for TextGrids a folder.")
    ] = None,
    overwrite: Overwrite = False,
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
    recogniser = Recogniser.load(run)
    for note in recogniser.notes:
        typer.echo(note, err=True)
    if consensus:
        recogniser = recogniser.with_consensus()
    kind = format or {".trn": "trn", ".ctm": "ctm"}.get(out.suffix.lower() if out else "", "text")
    utterances, corpora = gather(audio, transcripts=False)
    for note in (note for corpus in corpora for note in corpus.notes):
        typer.echo(note, err=True)
    repeated = [id for id, uses in Counter(u.id for u in utterances).items() if uses > 1]
    if repeated and kind != "text":
        raise InputError(f"Two utterances share the id {repeated[0]}. Transcribe them separately.")
    folder = out and (out if kind == "textgrid" else out.parent)
    if kind == "textgrid" and not out:
        raise InputError("--format textgrid writes a file for each utterance. Give --out a folder.")
    if out and kind != "textgrid":
        _require_apart(out, {*map(Path, audio), *(utterance.audio for utterance in utterances)})
    problems: list[str] = []
    with adding_to(folder, overwrite) if folder else nullcontext(Path()) as scratch:
        with showing_progress():
            heard = recogniser.transcribe(
                utterances,
                one_speaker=one_speaker,
                rescore=system == "hybrid",
                on_problem=problems.extend,
            )
        if not out:
            typer.echo(_text(heard, kind), nl=False)
        elif kind == "textgrid":
            write_times([(h.utterance, h.hybrid) for h in heard], recogniser.phones, kind, scratch)
        elif heard:
            (scratch / out.name).write_bytes(_text(heard, kind).encode())
    if problems:
        raise InputError("\n  ".join(["These were not transcribed:", *dict.fromkeys(problems)]))


def _require_apart(out: Path, inputs: set[Path]) -> None:
    if out.is_dir() or out.parent.is_file():
        raise InputError(f"--out {out} is a folder, or lies under a file. Name a file to write.")
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise InputError(f"--out {out} is one of the inputs. Name another file.")


def _text(heard: Sequence[Transcription], kind: str) -> str:
    if kind == "ctm":
        return ctm_text({each.utterance.id: word_rows(each.hybrid) for each in heard})
    if kind == "trn":
        return trn_text({each.utterance.id: each.words for each in heard})
    names = (u.id if u.start or u.end else u.audio for u in (each.utterance for each in heard))
    lines = zip(names, heard, strict=True)
    return "".join(f"{name}\t{' '.join(each.words)}\n" for name, each in lines)
