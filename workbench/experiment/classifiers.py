"""The stages from aligned speech to one calibrated classifier per phone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.errors import InputError
from workbench.experiment.plug_ins import PlugIn
from workbench.experiment.stages import stage
from workbench.frontend.normalise import SpeakerNormaliser
from workbench.hmm.alignment import Aligned
from workbench.kernels.expansion import KernelExpansion
from workbench.kernels.kernel import scale_gamma
from workbench.kernels.rvm import train_rvms
from workbench.kernels.svm import train_svms
from workbench.kernels.tasks import Subsets
from workbench.records.frames import Frames
from workbench.records.speech import ENCODER, FIRST_PASS, Speech, TrainingSet
from workbench.segmental import selection
from workbench.segmental.features import MinMaxScaler, OwnFeatures, PartMeans, Segments, tabulate
from workbench.segmental.pool import OwnClassifiers, fit_sigmoids

Classifiers = KernelExpansion | OwnClassifiers


class Selection(NamedTuple):
    """How each phone's negatives are drawn."""

    ratio_class: tuple[float, ...] | None
    """None takes them all."""
    ratio_similar: tuple[float, ...]
    similar_phones: dict[str, tuple[str, ...]]
    seed: int


class MachineSettings(NamedTuple):
    classifier: str | PlugIn
    gamma: float | str
    penalty: float
    degree: int = 0
    """Of a polynomial kernel, or 0 for the RBF."""


@stage("cutting segments")
def fit_scaler(
    training: TrainingSet, scaling: str, stream: str
) -> MinMaxScaler | SpeakerNormaliser:
    frames = training.speech.frames(stream)
    if scaling == "minmax":
        return MinMaxScaler.fit(frames)
    # An encoder's components keep their sizes, which say how much each matters.
    return SpeakerNormaliser.fit(frames, variance=stream != ENCODER)


@dataclass(frozen=True, eq=False)
class AlignedSegments:
    """The phones of some aligned speech, and how each becomes a vector."""

    speech: Speech
    aligned: Aligned
    scaler: MinMaxScaler | SpeakerNormaliser
    features: PartMeans | OwnFeatures
    stream: str = FIRST_PASS

    @stage("cutting segments", stored=False)
    def table(self) -> Segments:
        none = np.empty((0, 3), np.int32)
        paths = self.aligned.utterances
        spans = [path.segments[path.ends > path.starts, :3] if path else none for path in paths]
        if not any(map(len, spans)):
            raise InputError("No utterance of the train or dev set fits its transcript.")
        segments = tabulate(self.features, self.scaler(self.speech.frames(self.stream)), spans)
        if not np.isfinite(segments.rows).all():
            raise InputError("segment_features gave a value that is not a finite number.")
        return segments

    @stage("fitting the sigmoids")
    def distances(self, classifiers: Classifiers) -> np.ndarray:
        return classifiers.distances(self.table().rows)

    @stage("fitting the sigmoids")
    def sigmoids(self, classifiers: Classifiers) -> np.ndarray:
        return fit_sigmoids(self.distances(classifiers), self.table().phones)


@dataclass(frozen=True, eq=False)
class Examples:
    """The training segments, from which each phone's classifier takes its own and its negatives."""

    training: TrainingSet
    aligned: Aligned
    scaler: MinMaxScaler | SpeakerNormaliser
    features: PartMeans | OwnFeatures
    stream: str = FIRST_PASS

    def frames(self) -> Frames:
        """The training frames, before scaling."""
        return self.training.speech.frames(self.stream)

    def describing(self, speech: Speech, aligned: Aligned) -> AlignedSegments:
        """Any speech's segments, made into vectors as the training set's are."""
        return AlignedSegments(speech, aligned, self.scaler, self.features, self.stream)

    def table(self) -> Segments:
        return self.describing(self.training.speech, self.aligned).table()

    @stage("cutting segments")
    def auto_gamma(self) -> float:
        return scale_gamma(self.table().rows)

    def gamma(self, setting: float | str) -> float:
        return self.auto_gamma() if isinstance(setting, str) else setting

    @stage("cutting segments", stored=False)
    def similar_phones(self, edited: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
        names = self.training.lexicon.phones
        if unknown := sorted(set(edited).union(*edited.values()) - set(names)):
            raise InputError(
                f"similar_phones names {' '.join(unknown)}. The phones are {' '.join(names)}."
            )
        return selection.similar_phones(names, self.table()) | edited

    def choice(self, phone: int, drawing: Selection) -> selection.Choice:
        """The rows of ``table()`` that one phone's classifier learns from."""
        names = self.training.lexicon.phones
        similar = [
            names.index(n) for n in self.similar_phones(drawing.similar_phones)[names[phone]]
        ]
        ratios = drawing.ratio_class, drawing.ratio_similar
        return selection.select(self.table().phones, phone, similar, *ratios, drawing.seed)

    def train(
        self, phones: Sequence[int], drawing: Selection | None, machine: MachineSettings
    ) -> Classifiers:
        """One for each of these phones. With no ``drawing``, each learns from every segment."""
        subsets = drawing and {phone: self.choice(phone, drawing).rows for phone in phones}
        return self.train_on(subsets, phones, machine)

    def train_on(
        self, subsets: Subsets | None, phones: Sequence[int], machine: MachineSettings
    ) -> Classifiers:
        """The same, given each phone's rows of ``table()``."""
        segments = self.table()
        table = (segments.rows, segments.phones, list(phones))
        if isinstance(machine.classifier, PlugIn):
            return OwnClassifiers.fit(machine.classifier.value, *table, subsets)
        gamma = self.gamma(machine.gamma)
        if machine.classifier == "rvm":
            return train_rvms(*table, gamma=gamma, subsets=subsets, degree=machine.degree)
        return train_svms(
            *table, gamma=gamma, penalty=machine.penalty, subsets=subsets, degree=machine.degree
        )


train_classifiers = stage("training the classifiers")(Examples.train)
