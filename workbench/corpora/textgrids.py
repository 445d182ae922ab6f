"""Recordings with TextGrids: a tier for each speaker, and an interval for each utterance."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from workbench.corpora.files import by_stem
from workbench.corpora.held_out import split_by_folders
from workbench.corpora.speakers import name_speakers
from workbench.errors import InputError
from workbench.formats.audio import AUDIO_SUFFIXES
from workbench.formats.listing import Listing, parse_times
from workbench.formats.spelling import composed
from workbench.formats.textgrid import is_phone_tier, read_textgrid
from workbench.records.corpus import Utterance

_NO_SPEECH = re.compile(
    r"(.*[\W_])?(phone(me|tic)?s?|phon|MAU|fit|notes?|comments?|noises?|translations?)",
    re.IGNORECASE,
)
_WORDS = re.compile(r"(.*\W)?words?|ORT(-MAU)?", re.IGNORECASE)
_NO_SPEAKER = re.compile(
    r"|text|speech|ortho\w*|transcript\w*|(utterance|sentence|phrase|segment)s?", re.IGNORECASE
)


def read_textgrids(root: Path, files: Sequence[Path], transcripts: bool) -> Listing | None:
    grids = by_stem(files, (".textgrid",))
    recordings = by_stem(files, AUDIO_SUFFIXES) if grids else {}
    if grids.keys().isdisjoint(recordings):
        return None
    listing, unused = Listing("recordings with TextGrids"), set[str]()
    for stem, audio in sorted(recordings.items()):
        try:
            if transcripts and stem not in grids:
                raise InputError(f"{audio}: has no TextGrid. Put {audio.stem}.TextGrid beside it.")
            marked = (
                list(_utterances(grids[stem], audio, unused, transcripts)) if stem in grids else []
            )
            listing.utterances += marked if marked or transcripts else [Utterance("", audio)]
        except InputError as error:
            listing.problems.append(str(error))
    if unused:
        listing.notes.append(f"Tiers that are not read as speech: {', '.join(sorted(unused))}.")
    if alone := [path.name for stem, path in sorted(grids.items()) if stem not in recordings]:
        listing.notes.append(f"{len(alone)} TextGrid(s) have no recording, such as {alone[0]}.")
    split_by_folders(listing, root)
    if not any(utterance.speaker for utterance in listing.utterances):
        name_speakers(listing, root, strict=transcripts)
    return listing


def _utterances(
    grid: Path, audio: Path, unused: set[str], transcripts: bool
) -> Iterator[Utterance]:
    tiers = read_textgrid(grid)
    labels = grid if any(map(is_phone_tier, tiers)) else None
    spoken = [name for name in tiers if not _NO_SPEECH.fullmatch(name)]
    by_word = [name for name in spoken if _WORDS.fullmatch(name)]
    used = [name for name in spoken if name not in by_word] or by_word
    if not used or (used is by_word and used[1:]):
        if not transcripts:  # The recording is then taken whole.
            yield Utterance("", audio, labels=labels)
            return
        raise InputError(
            f"{grid}: has no tier of utterances among {list(tiers)}. Add an interval tier for each"
            " speaker, with their name."
        )
    unused.update(tiers.keys() - set(used))
    if used is by_word:  # An aligner's output is one utterance.
        words = " ".join(interval.label for interval in tiers[used[0]]).split()
        yield Utterance("", audio, tuple(words), origin=str(grid), labels=labels)
        return
    starts = Counter(each.start for name in used for each in tiers[name] if each.label)
    for name in used:
        speaker = None if _NO_SPEAKER.fullmatch(name) else composed(name)
        for text, start, end in (interval for interval in tiers[name] if interval.label):
            origin = f"{grid}, tier {name} at {start:g} s"
            try:
                times = parse_times(str(start), str(end))
            except InputError as error:
                raise InputError(f"{origin}: {error}") from None
            # Two people may speak through the same stretch.
            id = f"{audio.stem}-{name}-{start * 1000:08.0f}" if starts[start] > 1 else ""
            yield Utterance(
                id, audio, tuple(text.split()), speaker, None, *times, origin, labels=labels
            )
