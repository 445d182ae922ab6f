"""Maximum-likelihood training: align, re-estimate and split in turn, one system from the last."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from workbench.errors import InputError
from workbench.frontend.context import project
from workbench.hmm.alignment import Aligned, Transcripts
from workbench.hmm.fit import without_misfits
from workbench.hmm.mixtures import Mixtures
from workbench.hmm.model import AcousticModel, Labels, Tying
from workbench.hmm.soft_start import soft_start
from workbench.hmm.transforms import lda, mllt, speaker_transforms, transformed
from workbench.hmm.tree import grow_trees
from workbench.progress import in_turn, step
from workbench.records.frames import Frames

# Each round's share of the final number of Gaussians. Small models move boundaries the most.
_FLAT_START = (0, 0, 0, 0, 0.15, 0.2, 0.3, 0.4, 0.55, 0.7, 0.85, 1, 1, 1)
_SCREENED_AT = (0.2, 0.55)  # before the model is large enough to learn wrong transcripts
_LONG_FRAMES = 2000
_GROWTH = (0.2, 0.4, 0.7)
_SPARE_COPIES = 1.25  # tied states are given this many Gaussians for each that they keep
_EARLY_FRAMES = 80_000  # enough to place the boundaries of a small model
_UPDATES_PER_ROUND = 3


class Step(NamedTuple):
    """One point of a training curve."""

    gaussians: int
    log_likelihood: float
    """Per frame, in the feature space of the moment."""


@dataclass(frozen=True, eq=False)
class Trained:
    model: AcousticModel[Mixtures]
    aligned: Aligned
    curve: list[Step]


class Size(NamedTuple):
    states: int
    """The most tied states, or 0 for monophones."""
    gaussians: int

    @classmethod
    def suiting(cls, frames: int, *, tied: bool) -> Size:
        """For this many training frames.

        Sizes grow more slowly than the data: ten times as much took 1.7 times the work to decode
        a frame.
        """
        amount = frames / 200_000
        if tied:
            return cls(round(330 * amount**0.4), round(6500 * amount**0.5))
        return cls(0, round(1500 * min(amount**0.6, amount**0.2)))


class Trainer:
    """A mixture model in training, with its frames, their labels and the curve so far."""

    def __init__(
        self, frames: Frames, transcripts: Transcripts, aligned: Aligned, seed: int
    ) -> None:
        self.frames, self.transcripts, self.aligned = frames, transcripts, aligned
        self.random = np.random.default_rng(seed)
        self.curve: list[Step] = []
        self.phones = len(transcripts.lexicon.phones)
        tying = Tying.monophones(self.phones)
        flat = Mixtures.flat(frames.values, len(tying))
        self.model = AcousticModel(tying, self.labels.transitions(tying), flat)
        self.update(0, 1)

    @property
    def labels(self) -> Labels:
        if not len(self.aligned.labels.bounds):
            raise InputError(
                "No training utterance could be aligned: each is too short for its transcript."
                " A phone needs 30 ms. Check that the transcripts belong to the audio."
            )
        return self.aligned.labels

    def update(self, gaussians: float, times: int = _UPDATES_PER_ROUND) -> None:
        """Re-estimate from the present labels, splitting first while there is room to grow."""
        tying, mixtures = self.model.tying, self.model.scorer
        rows, states = self.labels.frame_states(tying)
        occupancies = np.bincount(states, minlength=len(tying))
        for _ in range(times):
            mixtures = mixtures.split(round(gaussians), occupancies, self.random)
            mixtures = mixtures.reestimate(self._sums(mixtures, rows, states))
        self.model = AcousticModel(tying, self.labels.transitions(tying), mixtures)

    def realign(self, every: int = 1) -> None:
        """Once the model has mixtures, boundaries move little and are sought only nearby."""
        near = self.aligned if len(self.model.scorer) > len(self.model.tying) else None
        self.aligned = self.transcripts.align(
            self.model, self.frames, every=every, misfits=self.aligned.misfits, near=near
        )

    def screen(self, every: int = 1) -> None:
        """Realign, earlier misfits included, and leave out those that do not fit now."""
        aligned = self.transcripts.align(self.model, self.frames, every=every)
        self.aligned = without_misfits(self.model, self.frames, aligned)

    def parent_gaussians(self, size: Size) -> float:
        """How large the monophones should grow before ``tie``."""
        return size.gaussians * min(1, _SPARE_COPIES * len(self.model.tying) / size.states)

    @step("training triphones")
    def tie(self, size: Size) -> Trained:
        """Finish the monophones, and give each tied state an adapted copy of its parent's mixture.

        A rare context is heard from few speakers. Trained alone, its state fits only them.
        """
        self.update(self.parent_gaussians(size), 3)
        tying = grow_trees(self.frames.values, self.labels, self.phones, size.states)
        prior = self.model.scorer.copies(tying.parents)
        sums = prior.accumulate(self.frames.values, *self.labels.frame_states(tying))[0]
        mixtures = prior = prior.thinned(size.gaussians, sums)
        for number in in_turn(range(3)):
            mixtures = prior.adapted(self._sums(mixtures, *self.labels.frame_states(tying)))
            self.model = AcousticModel(tying, self.labels.transitions(tying), mixtures)
            if number == 1:
                self.realign()
        return self.result()

    def result(self) -> Trained:
        return Trained(self.model, self.aligned, self.curve)

    def _sums(self, mixtures: Mixtures, rows: np.ndarray, states: np.ndarray) -> np.ndarray:
        sums, total = mixtures.accumulate(self.frames.values, rows, states)
        self.curve.append(Step(len(mixtures), total / len(rows)))
        return sums


def flat_start(frames: Frames, transcripts: Transcripts, seed: int) -> Aligned:
    """The first labels, made with no model."""
    lengths = np.array([np.count_nonzero(activity) for _, activity in frames.with_activity()])
    if lengths[lengths > _LONG_FRAMES].sum() > lengths.sum() / 2:
        return transcripts.align(soft_start(frames, transcripts), frames)
    return transcripts.spread_evenly(frames, np.random.default_rng(seed))


@step("training monophones")
def train_monophones(frames: Frames, transcripts: Transcripts, size: Size, seed: int) -> Trained:
    """Train monophone GMM-HMMs from a flat start, by Viterbi training with mixture splitting.

    Parameters
    ----------
    frames : Frames
        The training features, with values of shape (frames, dimensions).
    transcripts : Transcripts
        The words of the same utterances.
    size : Size
        Its ``gaussians`` is the most for all states together.
    seed : int
        For the first pronunciations and the splits.

    Returns
    -------
    Trained
        The model, its alignments, and the log likelihood per frame at each update.
    """
    trainer = Trainer(frames, transcripts, flat_start(frames, transcripts, seed), seed)
    thinning = min(max(1, len(frames.values) // _EARLY_FRAMES), max(1, len(frames) // 200))
    for share in in_turn(_FLAT_START):
        align = trainer.screen if share in _SCREENED_AT else trainer.realign
        align(every=thinning if share < 0.5 else 1)
        trainer.update(share * size.gaussians, _UPDATES_PER_ROUND if share else 1)
    trainer.screen()
    return trainer.result()


def train_from_labels(
    frames: Frames, transcripts: Transcripts, aligned: Aligned, size: Size, seed: int
) -> Trained:
    """Monophones or cross-word triphones, from an earlier system's alignments."""
    trainer = Trainer(frames, transcripts, aligned, seed)
    if size.states:
        for share in in_turn(_GROWTH):
            trainer.update(share * trainer.parent_gaussians(size))
        return trainer.tie(size)
    for share in in_turn((*_GROWTH, 1)):
        trainer.update(share * size.gaussians)
        trainer.screen()
    return trainer.result()


def train_further(
    model: AcousticModel[Mixtures],
    frames: Frames,
    transcripts: Transcripts,
    aligned: Aligned,
    size: Size,
    seed: int,
) -> Trained:
    """A model of the same kind as this one, from its alignments of a larger set."""
    if size.states:  # the new speech may have new contexts, so the trees are grown again
        return train_from_labels(frames, transcripts, aligned, size, seed)
    trainer = Trainer(frames, transcripts, aligned, seed)
    trainer.model = model
    for _ in in_turn(range(2)):
        trainer.update(size.gaussians)
        trainer.realign()
    return trainer.result()


@step("fitting LDA and MLLT")
def train_projected(
    cepstra: Frames, transcripts: Transcripts, aligned: Aligned, size: Size, seed: int
) -> tuple[Trained, np.ndarray]:
    """Triphones on spliced frames under LDA and MLLT. Also returns the whole projection."""
    phones = len(transcripts.lexicon.phones)
    classes = grow_trees(cepstra.values, aligned.labels, phones, size.states // 2)
    projection = lda(cepstra, aligned.labels, classes)
    trainer = Trainer(project(cepstra, projection), transcripts, aligned, seed)
    for share in in_turn(_GROWTH):
        trainer.update(share * trainer.parent_gaussians(size), 2)
        model, values = trainer.model, trainer.frames.values
        rotation = mllt(model.scorer, values, *trainer.labels.frame_states(model.tying)).T
        projection = projection @ rotation
        trainer.frames = trainer.frames.with_values(values @ rotation.astype(np.float32))
        rotated = replace(model.scorer, means=model.scorer.means @ rotation)
        trainer.model = replace(model, scorer=rotated)
    return trainer.tie(size), projection


@step("adapting to the training speakers")
def train_adapted(
    frames: Frames, transcripts: Transcripts, aligned: Aligned, size: Size, seed: int
) -> tuple[Trained, np.ndarray]:
    """Speaker-adaptive training. Also returns the speakers' transforms."""
    trainer = Trainer(frames, transcripts, aligned, seed)
    # Transforms are fitted while the model is small, before it can learn each speaker's ways.
    for share in in_turn((0.1, *_GROWTH)):
        trainer.update(share * trainer.parent_gaussians(size), 2)
        if share > 0.5:
            trainer.realign()
        transforms = speaker_transforms(trainer.model, frames, trainer.labels, trainer.frames)
        trainer.frames = transformed(frames, transforms)
    return trainer.tie(size), transforms
