"""The single examples that the notebooks work through, picked so that any corpus has one."""

from collections import Counter
from itertools import groupby

import numpy as np

from workbench.experiment.experiment import Experiment
from workbench.frontend.mfcc import WINDOW_SECONDS
from workbench.records.lattice import NULL, Lattice
from workbench.records.speech import FIRST_PASS
from workbench.search.decoder import STATES

_MOST_TOKENS = 40


def loud_window(experiment: Experiment) -> tuple[np.ndarray, int]:
    """25 ms round a training utterance's peak, and the sample rate.

    A corpus of feature files has no audio, so it borrows the demo's synthetic speech.
    """
    data = Experiment().data if experiment.data.dimensions else experiment.data
    samples = data.speech("train").samples(data.utterances("train")[0])
    size = int(data.sample_rate * WINDOW_SECONDS)
    first = np.clip(np.abs(samples).argmax() - size // 2, 0, len(samples) - size)
    return samples[first : first + size].astype(float), data.sample_rate


def common_word(experiment: Experiment) -> tuple[str, list[str], list[np.ndarray]]:
    """A common word of several phones, its phones, and the frames of some of its tokens."""
    speech, aligned = experiment.first_pass.aligned("train")
    frames, tokens = speech.frames(FIRST_PASS), []
    for place, path in enumerate(aligned.utterances[:1000]):
        for position, group in groupby(path.segments.tolist() if path else (), lambda s: s[3]):
            phones, starts, ends, _ = zip(*group, strict=True)
            if path and position >= 0 and ends[-1] - starts[0] >= STATES * len(phones):
                tokens.append(((path.words[position], phones), frames[place][starts[0] : ends[-1]]))
    counts = Counter(spelt for spelt, _ in tokens)
    word, phones = max(counts, key=lambda spelt: counts[spelt] * min(len(spelt[1]), 3) ** 3)
    own = [values.astype(float) for spelt, values in tokens if spelt == (word, phones)]
    return word, [experiment.phones[phone] for phone in phones], own[:_MOST_TOKENS]


def common_phone(experiment: Experiment) -> int:
    """The briefest of the commonest phones, since brief ones give a classifier some trouble."""
    labels = experiment.first_pass.aligned("train")[1].labels.without_silence()
    counts = np.bincount(labels.contexts[:, 1])
    frames = np.bincount(labels.contexts[:, 1], np.ptp(labels.bounds, axis=1))
    commonest = np.argsort(-counts, kind="stable")[: 1 + np.count_nonzero(counts) // 3]
    return int(commonest[(frames[commonest] / counts[commonest]).argmin()])


def segment_frames(experiment: Experiment, row: int) -> np.ndarray:
    """The frames of one row of ``segments("train")``, before scaling."""
    segments = experiment.segments()
    frames = experiment.second_pass.examples().frames()
    return frames[segments.utterances[row]][segments.starts[row] : segments.ends[row]]


def most_improved(experiment: Experiment) -> int:
    """The place of the dev utterance that rescoring helps most. With no dev lists, the first."""
    if "dev" not in experiment.first_pass.splits:
        return 0
    fold = experiment.folds()[0]
    before, after = (fold.score(system, "dev").counts.sum(axis=1) for system in ("hmm", "hybrid"))
    return int((before - after).argmax())


def most_mistaken(experiment: Experiment) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What was said and what the first pass heard, in a short test utterance with many errors."""
    fold = experiment.folds()[0]
    score, same = fold.score("hmm"), fold.first_pass.same_words
    place = int((np.count_nonzero(score.counts, axis=1) - np.abs(score.words - 6) / 20).argmax())
    said, heard = fold.utterances("test")[place].words, fold.decisions("hmm")[place].words
    return tuple(same.get(w, w) for w in said[:12]), tuple(same.get(w, w) for w in heard[:12])


def lattice_of(source: np.ndarray, target: np.ndarray) -> Lattice:
    """A bare lattice of these arcs, whose nodes are a frame apart."""
    none = np.zeros(len(source), np.int32)
    nodes = np.arange(max(target) + 1, dtype=np.int32)
    ends = np.asarray(source, np.int32), np.asarray(target, np.int32)
    return Lattice((), nodes, *ends, none, none, none, none + NULL, 0.0 * none, 0.0 * none)
