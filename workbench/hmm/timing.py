"""Giving phone times, by forced alignment, to lists and lattices that came without them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from workbench.errors import InputError
from workbench.hmm.alignment import Transcripts
from workbench.hmm.model import AcousticModel, contexts_of
from workbench.records.corpus import Words
from workbench.records.hypothesis import Hypothesis
from workbench.records.lattice import NULL, Lattice
from workbench.records.lexicon import SILENCE


def timed_list(
    model: AcousticModel, aligner: Transcripts, values: np.ndarray, entries: Sequence[Hypothesis]
) -> list[Hypothesis]:
    """The same hypotheses with the same scores."""
    return [
        h if len(h.segments) else replace(h, segments=_segments(model, aligner, values, h.words))
        for h in entries
    ]


def timed_lattice(
    model: AcousticModel | None, aligner: Transcripts, values: np.ndarray, lattice: Lattice
) -> Lattice:
    """The same paths with the same scores, each word's arc cut into phones within its times."""

    @cache
    def segments_of(word: int, start: int, end: int) -> list[list[int]]:
        assert model is not None, "only a lattice with all its phone times needs no model"
        words = () if word == NULL else (lattice.words[word],)
        segments = _segments(model, aligner, values[start:end], words)
        ends = (start + segments[:, 2:3]).astype(np.int32)
        return np.hstack([contexts_of(segments[:, 0]), ends]).tolist()

    # New nodes go before the last one, which must stay last.
    times, final = lattice.times.clip(max=len(values)).tolist(), len(lattice.times) - 1
    last_time = times.pop()
    rows, copied = [], []
    for arc in range(len(lattice)):
        source, target = int(lattice.source[arc]), int(lattice.target[arc])
        start, end = times[source], last_time if target == final else times[target]
        pieces = [[lattice.left[arc], lattice.phone[arc], lattice.right[arc], end]]
        if end == start:
            pieces[0][1] = NULL
        elif lattice.phone[arc] == NULL:
            pieces = segments_of(int(lattice.word[arc]), start, end)
        for number, (left, phone, right, time) in enumerate(pieces):
            onward = -1 if target == final else target
            if number < len(pieces) - 1:
                onward = len(times)
                times.append(time)
            rows.append((source, onward, left, phone, right, number == 0))
            copied.append(arc)
            source = onward
    sources, targets, lefts, phones, rights, first = np.array(rows, np.int32).T.copy()
    spread = lattice.take(np.array(copied))
    return Lattice(
        lattice.words, np.array([*times, last_time], np.int32),
        sources, np.where(targets < 0, np.int32(len(times)), targets), phones, lefts, rights,
        np.where(first, spread.word, np.int32(NULL)),
        first * spread.acoustic, first * spread.language,
    )  # fmt: skip


def _segments(
    model: AcousticModel, aligner: Transcripts, values: np.ndarray, words: Words
) -> np.ndarray:
    lexicon = aligner.lexicon
    if unknown := sorted(set(words) - lexicon.pronunciations.keys()):
        raise InputError(
            f"The lists have no phone times, and the lexicon lacks {', '.join(unknown)}."
            " Give the lexicon that the other recogniser used."
        )
    if alignment := aligner.align_one(model, words, values):
        return alignment.segments
    # Too short for three states a phone: the phones share the frames equally.
    said = [
        (lexicon.phone_numbers[phone], position)
        for position, word in enumerate(words)
        for phone in lexicon.pronunciations[word][0]
    ]
    phones, positions = np.transpose(said or [(SILENCE, -1)])
    edges = np.arange(len(phones) + 1) * len(values) // len(phones)
    segments = np.column_stack([phones, edges[:-1], edges[1:], positions]).astype(np.int32)
    return segments[edges[:-1] < edges[1:]]
