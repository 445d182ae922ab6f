"""The stages that train the first pass's acoustic models, each from a simpler one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from workbench.experiment.stages import stage
from workbench.frontend.context import delta_projection, project
from workbench.frontend.normalise import SpeakerNormaliser
from workbench.hmm import training as gmm
from workbench.hmm.alignment import Aligned, Transcripts
from workbench.hmm.embedded import Round, Tandem, train_embedded
from workbench.hmm.first_pass import Acoustics
from workbench.hmm.fit import without_misfits
from workbench.hmm.model import AcousticModel, Tying
from workbench.hmm.transforms import transformed
from workbench.records.corpus import Words
from workbench.records.frames import Frames
from workbench.records.lexicon import Lexicon
from workbench.records.speech import ENCODER, Speech, Stream, TrainingSet

_ENCODER_COMPONENTS = 48  # more suit an SVM, but not a Gaussian


@dataclass(frozen=True, eq=False)
class TrainedAcoustics:
    """An acoustic model, with what its training left: alignments, a curve and transforms."""

    acoustics: Acoustics
    aligned: Aligned
    curve: list[gmm.Step]
    transforms: np.ndarray | None = None
    """Each training speaker's fMLLR transform, if the model adapts."""

    def stream(self, speech: Speech) -> Stream:
        """The training features after projection and any fMLLR."""
        front = self.acoustics
        parts = front.normaliser, front.front_end, front.tandem, front.projection
        return partial(model_input, speech.only(front.front_end), *parts, self.transforms)


class GmmSettings(NamedTuple):
    kind: str
    """``monophone``, ``triphone``, ``lda`` or ``adapted``."""
    seed: int
    gaussians: int | str = "auto"
    tied_states: int | str = "auto"


class MlpSettings(NamedTuple):
    mlp_rounds: int
    mlp_width: int
    mlp_epochs: float
    seed: int


@stage("computing features")
def fit_normaliser(training: TrainingSet) -> SpeakerNormaliser:
    frames = training.speech.frames(training.front_end)
    if training.front_end == ENCODER:
        return SpeakerNormaliser.fit(frames.leading(_ENCODER_COMPONENTS), variance=False)
    return SpeakerNormaliser.fit(frames, variance=False, background=True)


@stage("computing features", stored=False)
def model_input(
    speech: Speech,
    normaliser: SpeakerNormaliser,
    front_end: str = "mfcc",
    tandem: Tandem | None = None,
    projection: np.ndarray | None = None,
    transforms: np.ndarray | None = None,
) -> Frames:
    """Normalised features under a projection, which by default appends deltas, and any fMLLR."""
    statics = _statics(speech.frames(front_end), normaliser, tandem)
    if projection is None:
        projection = delta_projection(statics.dimensions)
    return transformed(project(statics, projection), transforms)


def with_deltas(training: TrainingSet, tandem: Tandem | None = None) -> Frames:
    return model_input(training.speech, fit_normaliser(training), training.front_end, tandem)


@stage("preparing the search", stored=False)
def transcripts_of(lexicon: Lexicon, words: Sequence[Words]) -> Transcripts:
    return Transcripts(lexicon, words)


@stage("training the first pass")
def train_gmm(
    training: TrainingSet,
    settings: GmmSettings,
    labels: Aligned | None = None,
    tandem: Tandem | None = None,
) -> TrainedAcoustics:
    """Train by maximum likelihood, from the kind of model below, or from any given ``labels``."""
    kind, seed = settings.kind, settings.seed
    transcripts, size = transcripts_of(training.lexicon, training.words), _size(training, settings)
    if kind == "monophone":
        frames = with_deltas(training, tandem)
        if labels is None:
            trained = gmm.train_monophones(frames, transcripts, size, seed)
        else:
            trained = gmm.train_from_labels(frames, transcripts, labels, size, seed)
        acoustics = _with_deltas_acoustics(training, trained.model, tandem)
        return TrainedAcoustics(acoustics, trained.aligned, trained.curve)

    simpler = GmmSettings("lda" if kind == "adapted" else "monophone", seed)
    below = train_gmm(training, simpler, labels, tandem)
    acoustics, transforms = below.acoustics, None
    job = (transcripts, below.aligned, size, seed)
    if kind == "triphone":
        trained = gmm.train_from_labels(with_deltas(training, tandem), *job)
    elif kind == "lda":
        statics = _statics(acoustics.features(training.speech), acoustics.normaliser, tandem)
        trained, projection = gmm.train_projected(statics, *job)
        acoustics = replace(acoustics, projection=projection)
    else:
        projected = acoustics.frames(acoustics.features(training.speech))
        trained, transforms = gmm.train_adapted(projected, *job)
        acoustics = replace(acoustics, unadapted=acoustics.model)
    acoustics = replace(acoustics, model=trained.model)
    return TrainedAcoustics(acoustics, trained.aligned, trained.curve, transforms)


@stage("refitting the first pass")
def refit_gmm(
    earlier: TrainedAcoustics, training: TrainingSet, settings: GmmSettings
) -> TrainedAcoustics:
    """Train again on a set that is ``earlier``'s with more utterances after it.

    The earlier model is nearly right. Its projection, its speakers' transforms and its alignments
    are kept, and it aligns the new speech.
    """
    acoustics, known = earlier.acoustics, len(earlier.aligned.utterances)
    plain, model = acoustics.frames(acoustics.features(training.speech)), acoustics.model
    added = Transcripts(training.lexicon, training.words[known:])
    new = plain.take(range(known, len(plain)))
    transforms = acoustics.transforms_knowing(new, added)
    heard = transformed(new, transforms)
    fitting = without_misfits(model, heard, added.align(model, heard))
    if transforms is not None and earlier.transforms is not None:
        transforms = np.concatenate([earlier.transforms, transforms])
    trained = gmm.train_further(
        model,
        transformed(plain, transforms),
        transcripts_of(training.lexicon, training.words),
        earlier.aligned.followed_by(fitting, int(plain.offsets[known])),
        _size(training, settings),
        settings.seed,
    )
    acoustics = replace(acoustics, model=trained.model)
    return TrainedAcoustics(acoustics, trained.aligned, trained.curve, transforms)


@stage("training the first pass")
def flat_start(training: TrainingSet, seed: int) -> Aligned:
    transcripts = transcripts_of(training.lexicon, training.words)
    return gmm.flat_start(with_deltas(training), transcripts, seed)


@stage("embedded training")
def train_mlp(
    training: TrainingSet, labels: Aligned, tying: Tying, settings: MlpSettings
) -> list[Round]:
    """Each round of embedded training from these labels."""
    return train_embedded(
        with_deltas(training),
        transcripts_of(training.lexicon, training.words),
        labels,
        tying,
        statics=len(fit_normaliser(training).mean),
        rounds=settings.mlp_rounds,
        width=settings.mlp_width,
        epochs=settings.mlp_epochs,
        seed=settings.seed,
    )


@stage("embedded training", stored=False)
def mlp_acoustics(training: TrainingSet, rounds: list[Round], number: int = -1) -> TrainedAcoustics:
    """One round's network as an acoustic model."""
    chosen = rounds[number]
    return TrainedAcoustics(_with_deltas_acoustics(training, chosen.model), chosen.aligned, [])


@stage("computing features")
def fit_tandem(training: TrainingSet, rounds: list[Round]) -> Tandem:
    return Tandem.fit(rounds[-1].model.scorer, with_deltas(training))


def _size(training: TrainingSet, settings: GmmSettings) -> gmm.Size:
    heard = int(np.count_nonzero(training.speech.frames(training.front_end).activity))
    size = gmm.Size.suiting(heard, tied=settings.kind != "monophone")
    if isinstance(settings.gaussians, int):
        size = size._replace(gaussians=settings.gaussians)
    if size.states and isinstance(settings.tied_states, int):
        size = size._replace(states=settings.tied_states)
    return size


def _statics(features: Frames, normaliser: SpeakerNormaliser, tandem: Tandem | None) -> Frames:
    normalised = normaliser(features.leading(len(normaliser.mean)))
    return tandem(normalised) if tandem else normalised


def _with_deltas_acoustics(
    training: TrainingSet, model: AcousticModel, tandem: Tandem | None = None
) -> Acoustics:
    normaliser = fit_normaliser(training)
    width = len(normaliser.mean) + (tandem.components.shape[1] if tandem else 0)
    return Acoustics(
        normaliser, tandem, delta_projection(width), model, front_end=training.front_end
    )
