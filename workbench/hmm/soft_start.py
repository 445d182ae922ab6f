"""A flat start for recordings of minutes.

Phones spread evenly over so long a time are seconds from their places, and Viterbi training keeps
them there. Only a recording's two ends are in step with its transcript. Baum-Welch therefore learns
from the ends first, and trusts more of the middle in each round. One state a phone and every third
frame keep it quick.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from workbench.hmm.alignment import Transcripts
from workbench.hmm.mixtures import Mixtures
from workbench.hmm.model import AcousticModel, Tying
from workbench.jit import jit
from workbench.parallel import parallel_map
from workbench.progress import in_turn, step
from workbench.records.corpus import Words
from workbench.records.frames import Activity, Frames
from workbench.records.lexicon import SILENCE, Lexicon
from workbench.search.decoder import STATES

_STEP = 3
_MOST_FRAMES = 90_000
_BAND = 600  # the places in a transcript, around its even spread, that a frame may be in
_SCALE = 0.2  # of the log likelihoods
_REACHES = np.geomspace(150, 4000, 24)  # how many frames from an end are trusted in each round
_LEAST_TRUST = 0.01
_LEAVING = 0.3
_PAUSING = 0.3  # the chance of a silence between two words


@step("placing long transcripts")
def soft_start(frames: Frames, transcripts: Transcripts) -> AcousticModel[Mixtures]:
    """Monophones with one Gaussian a phone, learnt from the shortest recordings."""
    lengths, phones = np.diff(frames.offsets), len(transcripts.lexicon.phones)
    shortest = np.argsort(lengths, kind="stable")
    recordings = []
    for i in shortest[: 1 + lengths[shortest].cumsum().searchsorted(_MOST_FRAMES)]:
        rows = np.flatnonzero(frames.activity_of(i) != Activity.PAUSE)[::_STEP]
        chain = _chain(transcripts.words[i], transcripts.lexicon)
        if len(rows) > len(chain):
            speech = frames.activity_of(i)[rows] == Activity.SPEECH
            recordings.append((frames[i][rows], speech, chain))

    mixtures = Mixtures.flat(frames.values, phones)
    sums = np.zeros((phones, 1 + 2 * frames.dimensions))
    for values, speech, _ in recordings:
        sums += _sums(values, speech[:, None] != (np.arange(phones) == SILENCE))
    for reach in in_turn(list(_REACHES)):
        # With variances of its own, a phone that is still out of place would spread to take all.
        mixtures = mixtures.reestimate(sums)
        shared = np.tile(mixtures.variances.mean(axis=0), (phones, 1))
        expected = partial(_expected_sums, replace(mixtures, variances=shared), reach)
        sums = sum(parallel_map(expected, recordings, local=True), 0 * sums)
    transitions = np.log(np.tile([1 - _LEAVING, _LEAVING], (STATES * phones, 1)))
    states = mixtures.reestimate(sums).copies(np.arange(phones).repeat(STATES))
    return AcousticModel(Tying.monophones(phones), transitions, states)


def _expected_sums(
    mixtures: Mixtures, reach: float, recording: tuple[np.ndarray, np.ndarray, np.ndarray]
) -> np.ndarray:
    values, speech, chain = recording
    scores = _SCALE * mixtures.log_likelihoods(values).astype(np.float64)
    chances = np.exp(scores - scores.max(axis=1, keepdims=True)) + 1e-4
    even_spread = len(chain) * speech.cumsum() // max(1, speech.sum())
    firsts = (even_spread - _BAND // 2).clip(0, max(0, len(chain) - _BAND))
    shares = _occupancies(chances, chain, firsts, min(_BAND, len(chain)))
    times = np.arange(len(values))
    trust = np.exp(-np.minimum(times, times[::-1]) / reach) + _LEAST_TRUST
    return _sums(values, shares * trust[:, None])


def _sums(values: np.ndarray, shares: np.ndarray) -> np.ndarray:
    return shares.T @ np.column_stack([np.ones(len(values)), values, values**2])


def _chain(words: Words, lexicon: Lexicon) -> np.ndarray:
    """The phones of each word's first pronunciation, with a silence on each side."""
    chain = [SILENCE]
    for word in words:
        chain += [*map(lexicon.phone_numbers.__getitem__, lexicon.pronunciations[word][0]), SILENCE]
    return np.array(chain)


@jit
def _occupancies(
    chances: np.ndarray, chain: np.ndarray, firsts: np.ndarray, width: int
) -> np.ndarray:
    """Forward-backward along a chain whose silences may be skipped. Returns (frames, phones).

    Frame t is at one of the ``width`` places from ``firsts[t]``.
    """
    frames, places = len(chances), len(chain)
    onward, skipping = np.full(places + 2, _LEAVING), np.zeros(places + 2)
    for place in range(places - 1):
        if chain[place + 1] == SILENCE:
            onward[place], skipping[place] = _LEAVING * _PAUSING, _LEAVING * (1 - _PAUSING)

    forward, reaching = np.zeros((frames, width)), np.zeros(places + 2)
    reaching[:2] = 1.0
    for t in range(frames):
        first = firsts[t]
        for k in range(width):
            forward[t, k] = reaching[first + k] * chances[t, chain[first + k]] + 1e-200
        forward[t] /= forward[t].sum()
        reaching[first : first + width + 2] = 0.0
        for k in range(width):
            reaching[first + k] += forward[t, k] * (1 - _LEAVING)
            reaching[first + k + 1] += forward[t, k] * onward[first + k]
            reaching[first + k + 2] += forward[t, k] * skipping[first + k]

    shares, backward, ahead = np.zeros(chances.shape), np.zeros(width), np.zeros(places + 2)
    backward[-2:] = 1.0
    for t in range(frames - 1, -1, -1):
        first = firsts[t]
        if t < frames - 1:
            for k in range(width):
                backward[k] = ahead[first + k] * (1 - _LEAVING) + 1e-200
                backward[k] += ahead[first + k + 1] * onward[first + k]
                backward[k] += ahead[first + k + 2] * skipping[first + k]
            backward /= backward.sum()
        ahead[first + width : first + width + 2] = 0.0
        for k in range(width):
            shares[t, chain[first + k]] += forward[t, k] * backward[k]
            ahead[first + k] = backward[k] * chances[t, chain[first + k]]
        shares[t] /= shares[t].sum()
    return shares
