"""``workbench score``"""

from collections.abc import Collection
from pathlib import Path, PureWindowsPath
from typing import Annotated, Literal

import typer

from workbench.errors import InputError
lazy from workbench.corpora.pronunciations import spelling_of
lazy from workbench.corpora.speaker_lists import speakers_of
lazy from workbench.formats.spelling import Spelling
lazy from workbench.formats.transcripts import read_transcript_file
lazy from workbench.formats.words import characters, comparable
lazy from workbench.records.corpus import Utterance
lazy from workbench.runs.terminal import aligned
lazy from workbench.scoring import edits, wer
lazy from workbench.scoring.wer import Score

_NO_WORDS = "{} holds no words. Expected 'words (id)' or 'id words' lines."


def score(
    reference: Annotated[Path, typer.Argument(help="What was said: trn, Kaldi text or MLF.")],
    hypothesis: Annotated[
        Path, typer.Argument(help="What was recognised: the same, or the output of transcribe.")
    ],
    equivalent: Annotated[
        list[str] | None,
        typer.Option(metavar="O=OH", help="Words that count as the same. May be repeated."),
    ] = None,
    lexicon: Annotated[
        Path | None, typer.Option(help="Its words stay whole, and apart if they differ in case.")
    ] = None,
    raw: Annotated[
        bool, typer.Option("--raw", help="Compare the tokens as they are written.")
    ] = False,
    unit: Annotated[
        Literal["word", "character"], typer.Option(case_sensitive=False, help="What is counted.")
    ] = "word",
    speakers: Annotated[
        str | None,
        typer.Option(
            metavar="SOURCE", help="Add a table by speaker: a corpus, a utt2spk file, or prefix."
        ),
    ] = None,
) -> None:
    """Count errors as a run does, matching utterances by id."""
    if raw and lexicon:
        raise InputError("--raw respells nothing, so it takes no --lexicon. Give one of the two.")
    groups = [_group(option) for option in equivalent or []]
    files = [
        read_transcript_file(p, null_word=None if raw else "@") for p in (reference, hypothesis)
    ]
    said, heard = (file.tokens for file in files)
    if not said:
        raise InputError(_NO_WORDS.format(reference))
    names = _matched(heard, said)
    heard = {names.get(id, id): words for id, words in heard.items()}
    if heard and not heard.keys() & said.keys():
        raise InputError(
            f"{reference} and {hypothesis} share no ids: they begin with {next(iter(said))!r} and "
            f"{next(iter(heard))!r}. Give each utterance the same id in both."
        )
    if missing := sorted(said.keys() - heard.keys()):
        typer.echo(f"No hypothesis, so scored as deletions: {', '.join(missing)}", err=True)
    if extra := sorted(heard.keys() - said.keys()):
        typer.echo(f"No reference, so not scored: {', '.join(extra)}", err=True)

    if not raw:
        groups = [group for file in files for group in file.equivalent] + groups
        spelling = Spelling(spelling_of(lexicon).words.union(*(file.words for file in files)))
        spelling = spelling.including(word for group in groups for word in group)
        groups = [list(map(spelling, group)) for group in groups]
        for id in said:
            said[id], heard[id] = comparable(said[id], heard.get(id, ()), spelling)
    if not any(said.values()):
        raise InputError(_NO_WORDS.format(reference))

    same, rate = edits.equivalence(groups), "WER"
    if unit == "character":
        cased = None if raw else spelling.twins()
        said, heard = (
            {id: characters(w, same, cased) for id, w in s.items()} for s in (said, heard)
        )
        same, rate = {}, "CER"
    named = speakers_of(said, speakers) if speakers else {}
    utterances = [Utterance(id, Path(), words, named.get(id)) for id, words in said.items()]
    result = wer.score(utterances, heard, same)
    rows = {
        "utterances": f"{len(said)}" + (f", {len(missing)} with no hypothesis" if missing else ""),
        f"{unit}s": result.total_words,
        "substitutions": result.substitutions,
        "deletions": result.deletions,
        "insertions": result.insertions,
        rate: result,
        "interval over": f"{result.sample_size} {result.unit}",
    }
    typer.echo("\n".join(f"{name:<15}{value}" for name, value in rows.items()))
    if speakers:
        typer.echo("\n" + _speaker_table(result, f"{unit}s", rate))


def _speaker_table(result: Score, counted: str, rate: str) -> str:
    rows = [
        ["speaker", "utterances", counted, "substitutions", "deletions", "insertions", f"{rate} %"]
    ]
    for name, own in result.by_speaker().items():
        counts = len(own.ids), own.total_words, own.substitutions, own.deletions, own.insertions
        rows.append([name, *map(str, counts), f"{own.wer:.1f}"])
    return aligned(rows)


def _group(option: str) -> list[str]:
    words = [word.strip() for word in option.split("=")]
    if len(words) < 2 or any(len(word.split()) != 1 for word in words):
        raise InputError(f"--equivalent {option}: join single words with '=', as in O=OH.")
    return words


def _matched(ids: Collection[str], known: Collection[str]) -> dict[str, str]:
    """The known id that an id stands for, where it differs in case or is a path that ends in it."""
    free = {id.casefold(): id for id in known if id not in ids}
    claims: dict[str, list[str]] = {}
    for id in (id for id in ids if id not in known):
        path = PureWindowsPath(id.casefold())  # which splits at either kind of slash
        parts = (*path.parent.parts, path.stem)
        forms = [id.casefold(), *("/".join(parts[start:]) for start in range(len(parts)))]
        if form := next((form for form in forms if form in free), None):
            claims.setdefault(free[form], []).append(id)
    return {claimants[0]: id for id, claimants in claims.items() if len(claimants) == 1}
