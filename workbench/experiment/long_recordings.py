"""Recordings of hours: cut at pauses, heard piece by piece, and joined again."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np

from workbench.corpora.problems import duration
from workbench.errors import InputError
from workbench.experiment.batches import ModelInput, OnProblem, in_batches
from workbench.formats.audio import read_audio
from workbench.frontend.activity import detect_activity
from workbench.frontend.mfcc import mfcc
from workbench.frontend.pauses import LONGEST_PIECE, cuts_at_pauses
from workbench.hmm.fit import Alignment
from workbench.records.corpus import Utterance, Words
from workbench.records.hypothesis import FRAME_SECONDS, Hypothesis, Interval
from workbench.records.speech import Speech
from workbench.scoring.anchors import RUN, anchors
from workbench.segmental.decision import Decision

LONGEST_RECOGNISED, LONGEST_ALIGNED = 60, 600
"""The seconds that are searched whole."""
_ADAPTED_SECONDS = 600  # of pieces that are held, normalised and adapted together
_WINDOW_SECONDS = 2 * LONGEST_PIECE * FRAME_SECONDS
_ALIGNED_SECONDS = (30, 300)  # the least that is cut off at an anchor, and the most without one


def pieces_of(utterance: Utterance, expected: ModelInput, longest: float) -> list[Utterance]:
    """The utterance cut at pauses, or whole if it is short or has a fault for others to report."""
    if expected.dimensions or (seconds := duration(utterance)) <= longest:
        return [utterance]
    edges, end, rate = [utterance.start], utterance.start + seconds, expected.sample_rate
    try:
        while edges[-1] < end:
            start, stop = edges[-1], min(edges[-1] + _WINDOW_SECONDS, end)
            activity = detect_activity(mfcc(read_audio(utterance.audio, rate, start, stop), rate))
            edges += [round(start + cut * FRAME_SECONDS, 6) for cut in cuts_at_pauses(activity)]
            edges += [end] * (stop == end)
    except InputError:
        edges.append(end)
    return [_piece(utterance, *times, ()) for times in pairwise(edges)]


def in_pieces[Result](
    work: Callable[[Speech], Iterable[Result]],
    wholes: Sequence[tuple[Utterance, list[Utterance]]],
    expected: ModelInput,
    on_problem: OnProblem,
) -> list[tuple[Utterance, list[tuple[Utterance, Result]]]]:
    """Each utterance of which anything could be heard, with those pieces and their results."""
    everything = [piece for _, pieces in wholes for piece in pieces]
    results, found = in_batches(work, everything, expected, on_problem), []
    firsts = accumulate((len(pieces) for _, pieces in wholes), initial=0)
    for (whole, pieces), first in zip(wholes, firsts, strict=False):
        heard = [(p, results[i]) for i, p in enumerate(pieces, first) if i in results]
        lost = [p for i, p in enumerate(pieces, first) if i not in results]
        if heard and lost:
            on_problem(
                [f"{whole.id} is left out from {p.start:.2f} to {p.end:.2f} s." for p in lost]
            )
        if heard:
            found.append((whole, heard))
    return found


def with_transcript(whole: Utterance, heard: Sequence[tuple[Utterance, Words]]) -> list[Utterance]:
    """Share out a transcript, cutting where the words recognised on both sides agree with it."""
    recognised = [word for _, words in heard for word in words]
    known = anchors(recognised, whole.words)
    # An anchor stands for the middle of its run.
    across = [0, *(position + RUN // 2 for position in known), len(recognised) + 1e-9]
    down = [0, *(place + RUN // 2 for place in known.values()), len(whole.words)]
    edges, end = [(whole.start, 0)], whole.start + duration(whole)
    counts = accumulate((len(words) for _, words in heard), initial=0)
    for (piece, _), count in zip(heard, counts, strict=False):
        anchored = count - RUN // 2 in known
        if piece.start - edges[-1][0] >= _ALIGNED_SECONDS[not anchored]:
            place = (
                known[count - RUN // 2] + RUN // 2 if anchored else np.interp(count, across, down)
            )
            edges.append((piece.start, round(place)))
    return [
        _piece(whole, start, stop, whole.words[first:last])
        for (start, first), (stop, last) in pairwise([*edges, (end, len(whole.words))])
    ]


def joined_decision(whole: Utterance, parts: Sequence[tuple[Utterance, Decision]]) -> Decision:
    decisions = [decision for _, decision in parts]
    best = _joined_path(whole, [(piece, decision.best) for piece, decision in parts])
    confidences = tuple(c for decision in decisions for c in decision.confidences or ())
    words = tuple(word for decision in decisions for word in decision.words)
    return Decision(words, best, None if decisions[0].confidences is None else confidences)


def joined_alignment(
    whole: Utterance, parts: Sequence[tuple[Utterance, Alignment | None]]
) -> Alignment | None:
    """The words of a piece that is too short for them get no times, and are among the misfits."""
    timed = [(piece, alignment) for piece, alignment in parts if alignment]
    if not timed or parts[0][0] == whole:
        return parts[0][1]
    misfits = []
    for piece, found in parts:
        offset = piece.start - whole.start
        if found and found.fits:
            misfits += [Interval(words, a + offset, b + offset) for words, a, b in found.misfits]
        else:
            misfits.append(Interval(" ".join(piece.words), offset, offset + duration(piece)))
    fits = [found.fit if found else 0 for _, found in parts]
    return Alignment(
        **vars(_joined_path(whole, timed)),
        fit=float(np.average(fits, weights=[len(piece.words) + 1 for piece, _ in parts])),
        word_fits=tuple(fit for _, found in timed for fit in found.word_fits),
        misfits=tuple(misfits),
    )


def _piece(whole: Utterance, start: float, end: float, words: Words) -> Utterance:
    speaker = f"{whole.audio} {whole.id} {(start - whole.start) // _ADAPTED_SECONDS}"
    return replace(whole, words=words, speaker=speaker, start=start, end=end)


def _joined_path(whole: Utterance, parts: Sequence[tuple[Utterance, Hypothesis]]) -> Hypothesis:
    words, tables = list[str](), []
    for piece, path in parts:
        segments = path.segments.copy()
        segments[:, 1:3] += round((piece.start - whole.start) / FRAME_SECONDS)
        segments[path.word_positions >= 0, 3] += len(words)
        tables.append(segments)
        words += path.words
    acoustic, language = np.sum([(path.acoustic, path.language) for _, path in parts], axis=0)
    return Hypothesis(tuple(words), np.concatenate(tables), float(acoustic), float(language))
