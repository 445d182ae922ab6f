"""Embedded training of an MLP: train on the present labels, realign, and train again."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from workbench.frontend.context import delta_projection, project
from workbench.hmm.alignment import Aligned, Transcripts
from workbench.hmm.fit import without_misfits
from workbench.hmm.mlp import Network, train_network
from workbench.hmm.model import AcousticModel, Tying
from workbench.parallel import parallel_map
from workbench.records.frames import Frames
from workbench.records.hypothesis import Hypothesis

_TANDEM_DIMENSIONS = 8


@dataclass(frozen=True, eq=False)
class Round:
    """A network, and the alignments that it then made."""

    model: AcousticModel[Network]
    aligned: Aligned
    frame_accuracy: float
    """The share of frames whose state the network names as its training labels did."""
    labels_changed: float
    """The share of frames that realignment gave to another phone."""
    pronunciations_switched: int


def train_embedded(
    frames: Frames,
    transcripts: Transcripts,
    aligned: Aligned,
    tying: Tying,
    *,
    statics: int,
    rounds: int,
    width: int,
    epochs: float,
    seed: int,
) -> list[Round]:
    """Run the loop from these labels. The first ``statics`` features of a frame are no deltas.

    A network that hears neighbouring frames can learn that every boundary comes late, and then
    keeps them so. The window therefore opens by stages: statics, one whole frame, nine frames.
    """
    history: list[Round] = []
    network = None
    for number in range(rounds):
        rows, states = aligned.labels.frame_states(tying)
        last = number == rounds - 1
        narrow = statics if number < rounds // 2 else frames.dimensions
        network = train_network(
            frames,
            rows,
            states,
            classes=len(tying),
            width=width,
            # Brief training learns what the labels have in common and not their mistakes.
            epochs=epochs if last else min(1, epochs),
            seed=seed + number,
            start=network,
            narrow=None if last else narrow,
        )
        model = AcousticModel(tying, aligned.labels.transitions(tying), network)
        before, aligned = aligned, transcripts.align(model, frames, misfits=aligned.misfits)
        if number == rounds - 2:  # labels that no GMM made have not been screened
            aligned = without_misfits(model, frames, aligned)
        accuracy = _frame_accuracy(network, frames, rows, states)
        history.append(Round(model, aligned, accuracy, *disagreement(before, aligned)))
    return history


def _frame_accuracy(
    network: Network, frames: Frames, rows: np.ndarray, states: np.ndarray
) -> float:
    named = np.full(len(frames.values), -1)
    for i in range(0, len(frames), 1 + len(frames) // 100):
        likeliest = network.log_posteriors(frames[i]).argmax(axis=1)
        named[frames.offsets[i] : frames.offsets[i + 1]] = likeliest
    return float((named[rows] == states).sum() / max(1, (named[rows] >= 0).sum()))


def disagreement(first: Aligned, second: Aligned) -> tuple[float, int]:
    """The share of frames that differ in phone, and how many words differ in pronunciation."""
    differing = frames = switched = 0
    for one, other in zip(first.utterances, second.utterances, strict=True):
        if one is not None and other is not None:
            by_frame = [h.phones.repeat(h.ends - h.starts) for h in (one, other)]
            shared = min(map(len, by_frame))
            differing += int(np.count_nonzero(by_frame[0][:shared] != by_frame[1][:shared]))
            frames += shared
            switched += sum(
                a != b for a, b in zip(_spellings(one), _spellings(other), strict=False)
            )
    return differing / max(frames, 1), switched


def _spellings(alignment: Hypothesis) -> list[list[int]]:
    by_word = groupby(alignment.segments.tolist(), key=lambda segment: segment[3])
    return [[segment[0] for segment in word] for position, word in by_word if position >= 0]


def corrupt(
    frames: Frames,
    transcripts: Transcripts,
    aligned: Aligned,
    *,
    shift: int,
    share: float,
    seed: int,
) -> Aligned:
    """Spoil alignments on purpose, to see how much the loop repairs.

    Boundaries come ``shift`` frames late, and this share of the words that have another
    pronunciation take one, spread evenly over the word's time.
    """
    random, lexicon = np.random.default_rng(seed), transcripts.lexicon

    def spoil(alignment: Hypothesis) -> Hypothesis:
        segments: list[Sequence[int]] = []
        for position, group in groupby(alignment.segments.tolist(), key=lambda segment: segment[3]):
            word = list(group)
            variants = lexicon.pronunciations[alignment.words[position]] if position >= 0 else ()
            spellings = [[lexicon.phone_numbers[phone] for phone in v] for v in variants]
            others = [phones for phones in spellings if phones != [segment[0] for segment in word]]
            if others and random.random() < share:
                phones = others[random.integers(len(others))]
                edges = np.linspace(word[0][1], word[-1][2], len(phones) + 1).round()
                word = [(p, *edges[i : i + 2], position) for i, p in enumerate(phones)]
            segments += word
        spoilt = np.array(segments, np.int32)
        spoilt[1:, 1] = spoilt[:-1, 2] = (spoilt[1:, 1] + shift).clip(0, spoilt[-1, 2])
        return Hypothesis(alignment.words, spoilt)

    return Aligned.of(frames, [a and spoil(a) for a in aligned.utterances])


@dataclass(frozen=True, eq=False)
class Tandem:
    """Appends a network's log posteriors, decorrelated, to the cepstra that it listens to."""

    network: Network
    mean: np.ndarray
    components: np.ndarray

    @classmethod
    def fit(cls, network: Network, frames: Frames) -> Tandem:
        """``frames`` are the network's inputs: cepstra with their deltas."""
        chosen = range(0, len(frames), 1 + len(frames) // 200)
        sample = np.concatenate([network.log_posteriors(frames[i]) for i in chosen])
        directions = np.linalg.eigh(np.cov(sample.T))[1][:, ::-1][:, :_TANDEM_DIMENSIONS]
        return cls(network, sample.mean(axis=0), directions.astype(np.float32))

    def __call__(self, cepstra: Frames) -> Frames:
        def decorrelated(values: np.ndarray) -> np.ndarray:
            return (self.network.log_posteriors(values) - self.mean) @ self.components

        extra = parallel_map(decorrelated, project(cepstra, delta_projection(cepstra.dimensions)))
        return cepstra.with_values(np.hstack([cepstra.values, np.concatenate(extra)]))
