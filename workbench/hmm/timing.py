"""Giving phone times, by forced alignment, to lists and lattices that came without them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from workbench.hmm.alignment import Transcripts, even_segments
from workbench.hmm.model import AcousticModel
from workbench.records.corpus import Words
from workbench.records.hypothesis import Hypothesis
from workbench.records.lattice import NULL, Lattice
from workbench.records.lexicon import SILENCE
from workbench.search.decoder import Weights


def is_untimed(lattice: Lattice) -> np.ndarray:
    """Whether each arc takes time but names no phone."""
    return (lattice.phone == NULL) & (lattice.ends > lattice.starts)


def untimed_words(lattice: Lattice) -> set[str]:
    numbers = lattice.word[is_untimed(lattice)].tolist()
    return {lattice.words[number] for number in numbers if number != NULL}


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
        return [[phone, start + last] for phone, _, last, _ in segments.tolist()]

    # New nodes go before the last one, which must stay last.
    times, final = lattice.times.clip(max=len(values)).tolist(), len(lattice.times) - 1
    last_time = times.pop()
    rows = []
    for arc in range(len(lattice)):
        source, target = int(lattice.source[arc]), int(lattice.target[arc])
        start, end = times[source], last_time if target == final else times[target]
        pieces = [[lattice.phone[arc] if end > start else NULL, end]]
        if end > start and lattice.phone[arc] == NULL:
            pieces = segments_of(int(lattice.word[arc]), start, end)
        for number, (phone, time) in enumerate(pieces):
            onward = -1 if target == final else target
            if number < len(pieces) - 1:
                onward = len(times)
                times.append(time)
            rows.append((arc, source, onward, phone, number == 0))
            source = onward
    arcs, sources, targets, phones, first = np.array(rows, np.int32).T.copy()
    targets[targets < 0] = len(times)
    times.append(last_time)
    # A word and its scores stay on the first of its arcs.
    cut = replace(
        lattice,
        times=np.array(times, np.int32),
        source=sources,
        target=targets,
        phone=phones,
        word=np.where(first, lattice.word[arcs], np.int32(NULL)),
        acoustic=first * lattice.acoustic[arcs],
        language=first * lattice.language[arcs],
    )
    table = np.array([sources, targets, phones])
    scores = Weights().of_arcs(cut)
    after = _likeliest_before(table[[1, 0, 2], ::-1], scores[::-1])[::-1].copy()
    return replace(cut, left=_likeliest_before(table, scores), right=after)


def _likeliest_before(arcs: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each column of source, target and phone, the last phone on the best path up to it."""
    best = {arcs[0, 0]: (0.0, SILENCE)}
    for (source, target, phone), score in zip(arcs.T.tolist(), scores.tolist(), strict=True):
        total, previous = best[source]
        arriving = (total + score, previous if phone == NULL else phone)
        best[target] = max(best.get(target, arriving), arriving)
    return np.array([best[source][1] for source in arcs[0].tolist()], np.int32)


def _segments(
    model: AcousticModel, aligner: Transcripts, values: np.ndarray, words: Words
) -> np.ndarray:
    """A word with no pronunciation gets no phones. Its neighbours and silence take its frames."""
    known = [place for place, word in enumerate(words) if word in aligner.lexicon.pronunciations]
    segments = _aligned(model, aligner, values, tuple(words[place] for place in known))
    segments[:, 3] = np.array([*known, -1])[segments[:, 3]]
    return segments


def _aligned(
    model: AcousticModel, aligner: Transcripts, values: np.ndarray, words: Words
) -> np.ndarray:
    lexicon = aligner.lexicon
    if alignment := aligner.align_one(model, words, values):
        return alignment.segments
    # Too short for three states a phone: the phones share the frames equally.
    labels = [
        (lexicon.phone_numbers[phone], position)
        for position, word in enumerate(words)
        for phone in lexicon.pronunciations[word][0]
    ]
    segments = even_segments(labels or [(SILENCE, -1)], np.arange(len(values)), len(values))
    return segments[segments[:, 1] < segments[:, 2]]
