"""How well a transcript fits its audio, once the two are aligned.

A frame's aligned state is placed between the frame's median state, at 0, and its likeliest, at 1.
The ratio means the same for every kind and size of model.
"""

from dataclasses import dataclass, replace

import numpy as np

from workbench.hmm.alignment import Aligned
from workbench.hmm.mixtures import Mixtures
from workbench.hmm.model import AcousticModel, Labels
from workbench.hmm.silence import favour_silence
from workbench.parallel import parallel_map
from workbench.records.corpus import Words
from workbench.records.frames import Activity, Frames
from workbench.records.hypothesis import FRAME_SECONDS, Hypothesis, Interval
from workbench.search.decoder import STATES

LEAST_FIT = 0.78
"""An utterance below this does not fit its transcript."""
_LEAST_LOCAL_FIT = 0.5
_SHORTEST_MISFIT = 25  # frames of speech; a briefer stretch may just be a slurred word
_BELOW_MEDIAN = 0.15
_DOUBT_FRAMES = 20  # a short utterance's fit is unsteady, so frames of the usual fit join it
_SCREENING_STEP = 2  # a whole utterance is judged as well on every other frame
_BLOCK = 6000  # frames scored at a time


@dataclass(frozen=True, eq=False, kw_only=True)
class Alignment(Hypothesis):
    """A forced alignment, and how well it fits: near 0.95 for the right words, 0.6 for others."""

    fit: float
    word_fits: tuple[float, ...]
    misfits: tuple[Interval, ...]
    """The stretches that fit worst, labelled with their words. Untranscribed speech has none."""

    @property
    def fits(self) -> bool:
        return self.fit >= LEAST_FIT


def with_fit(model: AcousticModel, frames: Frames, aligned: Aligned) -> list[Alignment | None]:
    """Each utterance's alignment, judged by the model that made it."""
    pairs = zip(aligned.utterances, _frame_fits(model, frames, aligned.labels), strict=True)
    return [_alignment_with_fit(path, leads) if path else None for path, leads in pairs]


def without_misfits(model: AcousticModel, frames: Frames, aligned: Aligned) -> Aligned:
    """Leave out the utterances that do not fit.

    The threshold follows the median, since a model in training fits its own speech ever better.
    """
    tables = _frame_fits(model, frames, aligned.labels, _SCREENING_STEP)
    fits = {i: _ratio(tables[i]) for i, path in enumerate(aligned.utterances) if path}
    usual, misfits = np.median([*fits.values()] or [0]), []
    for place, fit in fits.items():
        judged = _SCREENING_STEP * np.count_nonzero(tables[place][:, 1])
        if (usual - fit) * judged / (judged + _DOUBT_FRAMES) > _BELOW_MEDIAN:
            misfits.append(place)
    return aligned.without(frames, misfits)


def _frame_fits(
    model: AcousticModel, frames: Frames, labels: Labels, step: int = 1
) -> list[np.ndarray]:
    """Per utterance, (frames, 2): how far the aligned and the likeliest state top the median."""
    rows, aligned_states = replace(labels, skipped=None).frame_states(model.tying)
    states = np.full(len(frames.values), -1)
    states[rows] = aligned_states
    judged = (states >= STATES) | ((states >= 0) & (frames.activity == Activity.SPEECH))
    judged &= np.arange(len(judged)) % step == 0
    leads = np.zeros((len(judged), 2))

    def fill(block: slice) -> None:
        values, chosen = frames.values[block], judged[block]
        if isinstance(model.scorer, Mixtures):
            scores = model.scorer.log_likelihoods(values[chosen])
        else:  # a network also hears each frame's neighbours
            scores = model.scorer.log_likelihoods(values)[chosen]
        scores = favour_silence(scores, frames.activity[block][chosen])
        own = scores[np.arange(len(scores)), states[block][chosen]]
        ranked = np.sort(scores.copy("C"), axis=1)  # quicker than np.median
        median = (ranked[:, ranked.shape[1] // 2] + ranked[:, (ranked.shape[1] - 1) // 2]) / 2
        leads[block][chosen] = np.column_stack([own, ranked[:, -1]]) - median[:, None]

    blocks = [slice(first, first + _BLOCK) for first in range(0, len(judged), _BLOCK)]
    parallel_map(fill, blocks, local=True)
    return np.split(leads, frames.offsets[1:-1])


def _ratio(leads: np.ndarray) -> float:
    chosen, best = leads.sum(axis=0)
    return float(np.clip(chosen / best, 0, 1)) if best else 1.0


def _alignment_with_fit(path: Hypothesis, leads: np.ndarray) -> Alignment:
    firsts = np.flatnonzero(np.diff(path.word_positions, prepend=-2))
    edges = np.append(path.starts[firsts], path.ends[-1]).tolist()
    word_fits: list[float] = []
    stretches: list[tuple[Words, int, int]] = []
    for position, start, end in zip(path.word_positions[firsts], edges, edges[1:], strict=False):
        fit = _ratio(leads[start:end])
        words = path.words[position : position + 1] if position >= 0 else ()
        word_fits += [fit] * len(words)
        if fit < _LEAST_LOCAL_FIT:
            if stretches and start - stretches[-1][2] < _SHORTEST_MISFIT:
                earlier, start, _ = stretches.pop()
                words = earlier + words
            stretches.append((words, start, end))
    misfits = tuple(
        Interval(" ".join(words), round(start * FRAME_SECONDS, 2), round(end * FRAME_SECONDS, 2))
        for words, start, end in stretches
        if np.count_nonzero(leads[start:end, 1]) >= _SHORTEST_MISFIT
    )
    return Alignment(**vars(path), fit=_ratio(leads), word_fits=tuple(word_fits), misfits=misfits)
