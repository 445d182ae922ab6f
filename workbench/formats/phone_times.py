"""Another system's phone times, as segments over an utterance's frames."""

import numpy as np

from workbench.errors import InputError
from workbench.formats.labels import phone_number
from workbench.records.corpus import Utterance, Words
from workbench.records.hypothesis import FRAME_SECONDS, Interval
from workbench.records.lexicon import SILENCE, Lexicon

_SPARE_FRAMES = 10  # front ends disagree by a few frames on where an utterance ends


def require_within(where: str, last: int, frames: int) -> None:
    if last > frames + _SPARE_FRAMES:
        raise InputError(
            f"{where} ends at {last * FRAME_SECONDS:.2f} s, but its audio lasts only"
            f" {frames * FRAME_SECONDS:.2f} s. Give times in seconds from the utterance's start."
        )


def from_utterance_start(
    intervals: list[Interval], utterance: Utterance, seconds: float
) -> list[Interval]:
    """Times that fit only the recording's clock are moved to the utterance's."""
    begins_inside = intervals[0].start > utterance.start - FRAME_SECONDS
    if not begins_inside or intervals[-1].end <= seconds + 3 * FRAME_SECONDS:
        return intervals
    return [Interval(label, a - utterance.start, b - utterance.start) for label, a, b in intervals]


def phone_segments(
    source: str,
    utterance: Utterance,
    frames: int,
    intervals: list[Interval],
    words: Words,
    lexicon: Lexicon,
) -> np.ndarray:
    """Phones in frames, with silence in any gaps, and each tied to its word where that is clear."""
    if not intervals:
        return np.empty((0, 4), np.int32)
    intervals = from_utterance_start(intervals, utterance, frames * FRAME_SECONDS)
    require_within(f"{source}: {utterance.id}", round(intervals[-1].end / FRAME_SECONDS), frames)
    rows: list[list[int]] = []
    reached = 0
    for label, start, end in intervals:
        if (phone := phone_number(label, lexicon.phones)) is None:
            raise InputError(
                f"{source}: {utterance.id} has the phone {label}, which no word of the lexicon has."
                " Give phone times, not word times, and the lexicon that they were made with."
            )
        for said, time in ((SILENCE, start), (phone, end)):
            if (until := min(round(time / FRAME_SECONDS), frames)) > reached:
                if said == SILENCE and rows and rows[-1][0] == SILENCE:
                    reached = rows.pop()[1]  # a short pause and a silence are one segment here
                rows.append([said, reached, until, -1])
                reached = until
    segments = np.array(rows, np.int32).reshape(-1, 4)
    spoken = segments[:, 0] != SILENCE
    names = tuple(lexicon.phones[phone] for phone in segments[spoken, 0].tolist())
    segments[spoken, 3] = _word_positions(names, words, lexicon)
    return segments


def _word_positions(said: tuple[str, ...], words: Words, lexicon: Lexicon) -> list[int]:
    """The word of each phone, or -1 throughout if no choice of pronunciations spells them."""
    spelt: dict[int, list[int]] = {0: []}
    for position, word in enumerate(words):
        spelt = {
            done + len(variant): positions + [position] * len(variant)
            for done, positions in spelt.items()
            for variant in lexicon.pronunciations.get(word, ())
            if said[done : done + len(variant)] == variant
        }
    return spelt.get(len(said), [-1] * len(said))
