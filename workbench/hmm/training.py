"""Maximum-likelihood training: align, re-estimate and split in turn, one system from the last."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from workbench.errors import InputError
from workbench.frontend.context import project
from workbench.hmm.alignment import Aligned, Transcripts
from workbench.hmm.mixtures import Mixtures
from workbench.hmm.model import AcousticModel, Labels, Tying
from workbench.hmm.transforms import adapt, lda, mllt
from workbench.hmm.tree import grow_trees
from workbench.progress import steps
from workbench.records.frames import Frames

# Each round's share of the final number of Gaussians. Small models move boundaries the most.
_FLAT_START = (0, 0, 0, 0, 0.15, 0.2, 0.3, 0.4, 0.55, 0.7, 0.85, 1, 1, 1)
_FROM_LABELS = (0.4, 0.8, 1)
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


def monophone_gaussians(frames: int) -> int:
    """A size that suits this much training speech."""
    return round(1500 * (frames / 200_000) ** 0.6)


def triphone_sizes(frames: int) -> tuple[int, int]:
    """Numbers of tied states and of Gaussians that suit this much training speech."""
    return round(400 * (frames / 200_000) ** 0.5), round(2500 * (frames / 200_000) ** 0.7)


class Trainer:
    """A mixture model in training, with its frames, their labels and the curve so far."""

    def __init__(
        self, frames: Frames, transcripts: Transcripts, aligned: Aligned, seed: int
    ) -> None:
        self.frames, self.transcripts, self.aligned = frames, transcripts, aligned
        self.random = np.random.default_rng(seed)
        self.curve: list[Step] = []
        self.model: AcousticModel[Mixtures]

    @property
    def labels(self) -> Labels:
        if not len(self.aligned.labels.bounds):
            raise InputError(
                "No training utterance could be aligned: each is too short for its transcript."
                " A phone needs 30 ms. Check that the transcripts belong to the audio."
            )
        return self.aligned.labels

    def start(self, tying: Tying) -> None:
        """Begin again with one Gaussian a state."""
        flat = Mixtures.flat(self.frames.values, len(tying))
        self.model = AcousticModel(tying, self.labels.transitions(tying), flat)
        self.update(0, 1)

    def start_tied(self, leaves: int) -> None:
        phones = len(self.transcripts.lexicon.phones)
        self.start(grow_trees(self.frames.values, self.labels, phones, leaves))

    def update(self, gaussians: float, times: int = _UPDATES_PER_ROUND) -> None:
        """Re-estimate from the present labels, splitting first while there is room to grow."""
        tying, mixtures = self.model.tying, self.model.scorer
        rows, states = self.labels.frame_states(tying)
        occupancies = np.bincount(states, minlength=len(tying))
        for _ in range(times):
            mixtures = mixtures.split(round(gaussians), occupancies, self.random)
            sums, total = mixtures.accumulate(self.frames.values, rows, states)
            self.curve.append(Step(len(mixtures), total / len(rows)))
            mixtures = mixtures.reestimate(sums)
        self.model = AcousticModel(tying, self.labels.transitions(tying), mixtures)

    def realign(self, every: int = 1) -> None:
        self.aligned = self.transcripts.align(self.model, self.frames, every=every)

    def result(self) -> Trained:
        return Trained(self.model, self.aligned, self.curve)


def train_monophones(
    frames: Frames, transcripts: Transcripts, gaussians: int, seed: int
) -> Trained:
    """Embedded training from a flat start."""
    flat_start = transcripts.spread_evenly(frames, np.random.default_rng(seed))
    trainer = Trainer(frames, transcripts, flat_start, seed)
    trainer.start(Tying.monophones(len(transcripts.lexicon.phones)))
    thinning = min(max(1, len(frames.values) // _EARLY_FRAMES), max(1, len(frames) // 200))
    for share in steps(_FLAT_START, "monophones"):
        trainer.realign(every=thinning if share < 0.5 else 1)
        trainer.update(share * gaussians, _UPDATES_PER_ROUND if share else 1)
    trainer.realign()
    return trainer.result()


def train_from_labels(
    frames: Frames,
    transcripts: Transcripts,
    aligned: Aligned,
    leaves: int,
    gaussians: int,
    seed: int,
) -> Trained:
    """Cross-word triphones from an earlier system's alignments, or monophones if no ``leaves``."""
    trainer = Trainer(frames, transcripts, aligned, seed)
    if leaves:
        trainer.start_tied(leaves)
    else:
        trainer.start(Tying.monophones(len(transcripts.lexicon.phones)))
    for share in steps(_FROM_LABELS, "tied states" if leaves else "monophones"):
        trainer.update(share * gaussians, 4)
        trainer.realign()
    return trainer.result()


def train_projected(
    cepstra: Frames,
    tying: Tying,
    transcripts: Transcripts,
    aligned: Aligned,
    leaves: int,
    gaussians: int,
    seed: int,
) -> tuple[Trained, np.ndarray]:
    """Triphones on spliced frames under LDA and MLLT. Also returns the whole projection."""
    projection = lda(cepstra, aligned.labels, tying)
    trainer = Trainer(project(cepstra, projection), transcripts, aligned, seed)
    trainer.start_tied(leaves)
    for share in steps((0.2, 0.4, 0.7), "LDA and MLLT"):
        trainer.update(share * gaussians, 2)
        model, values = trainer.model, trainer.frames.values
        rotation = mllt(model.scorer, values, *trainer.labels.frame_states(model.tying)).T
        projection = projection @ rotation
        trainer.frames = trainer.frames.with_values(values @ rotation.astype(np.float32))
        rotated = replace(model.scorer, means=model.scorer.means @ rotation)
        trainer.model = replace(model, scorer=rotated)
    trainer.update(gaussians, 4)
    trainer.realign()
    trainer.update(gaussians)
    return trainer.result(), projection


def train_adapted(
    frames: Frames,
    model: AcousticModel[Mixtures],
    transcripts: Transcripts,
    aligned: Aligned,
    leaves: int,
    gaussians: int,
    seed: int,
) -> tuple[Trained, Frames]:
    """Speaker-adaptive training. Also returns the frames under their speakers' transforms."""
    adapted = adapt(model, frames, aligned.labels)
    trainer = Trainer(adapted, transcripts, aligned, seed)
    trainer.start_tied(leaves)
    for share in steps((0.2, 0.4, 0.7), "speaker-adaptive training"):
        trainer.update(share * gaussians, 2)
        if share > 0.5:
            trainer.realign()
        trainer.frames = adapt(trainer.model, frames, trainer.labels, trainer.frames)
    trainer.update(gaussians, 4)
    trainer.realign()
    trainer.update(gaussians)
    return trainer.result(), trainer.frames
