"""The stages from segments to calibrated classifiers."""

import runpy
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.experiment.discriminative import DiscriminativeStages
from workbench.experiment.parameter_types import PythonObject, ratio_parts
from workbench.experiment.stages import stage
from workbench.frontend.normalise import SpeakerNormaliser
from workbench.kernels.expansion import KernelExpansion
from workbench.kernels.rvm import train_rvms
from workbench.kernels.svm import train_svms
from workbench.segmental import selection
from workbench.segmental.features import (
    MinMaxScaler,
    OwnFeatures,
    PartMeans,
    Segments,
    spans_of,
    tabulate,
)
from workbench.segmental.pool import OwnClassifiers, Pool, fit_sigmoids, log_posteriors

SEGMENTAL = ("frontend", "segmental", "kernels")


class ClassifierStages(DiscriminativeStages):
    @stage(*SEGMENTAL)
    def scaler(self, part: str = "train") -> MinMaxScaler | SpeakerNormaliser:
        if self._read.scaling == "minmax":
            return MinMaxScaler.fit(self.training_frames(part))
        return SpeakerNormaliser.fit(self.training_frames(part), variance=True)

    @stage(*SEGMENTAL, stored=False)
    def describer(self) -> PartMeans | OwnFeatures:
        """What turns a segment into a vector."""
        read = self._read
        if read.segment_features != "parts":
            return OwnFeatures(self._plug_in("segment_features"))
        return PartMeans(ratio_parts(read.ratio), read.context, read.duration)

    @stage(*SEGMENTAL, stored=False)
    def segments(self, part: str = "train") -> Segments:
        """The aligned phones of a training part or of the dev set."""
        if part == "dev":
            scaler, frames, alignments = self.scaler(), self.frames(part), self.alignments(part)
        else:
            scaler, frames = self.scaler(part), self.training_frames(part)
            alignments = self.training_alignments(part).utterances
        spans = [spans_of(alignment) for alignment in alignments]
        if not any(map(len, spans)):
            raise InputError(f"No {part} utterance could be aligned to its transcript.")
        segments = tabulate(self.describer(), scaler(frames), spans)
        if not np.isfinite(segments.rows).all():
            raise InputError("segment_features gave a value that is not a finite number.")
        return segments

    @stage(*SEGMENTAL, stored=False)
    def similar_phones(self, part: str = "train") -> dict[str, tuple[str, ...]]:
        edited = self._read.similar_phones
        if unknown := sorted(set(edited).union(*edited.values()) - set(self.phones)):
            raise InputError(
                f"similar_phones names {' '.join(unknown)}. The phones are {' '.join(self.phones)}."
            )
        return selection.similar_phones(self.phones, self.segments(part)) | edited

    def choice(self, phone: int, part: str = "train") -> selection.Choice:
        """The rows of ``segments(part)`` that one phone's classifier learns from."""
        read, names = self._read, self.phones
        similar = [names.index(name) for name in self.similar_phones(part)[names[phone]]]
        ratio_class = None if read.ratio_class == "all" else ratio_parts(read.ratio_class)
        labels, ratio_similar = self.segments(part).phones, ratio_parts(read.ratio_similar)
        return selection.select(labels, phone, similar, ratio_class, ratio_similar, read.seed)

    def kernel_gamma(self, part: str = "train") -> float:
        """``gamma`` as a number."""
        return self._auto_gamma(part) if self._read.gamma == "auto" else self._read.gamma

    @stage(*SEGMENTAL)
    def classifiers(self, part: str = "train") -> KernelExpansion | OwnClassifiers:
        """One classifier per phone."""
        return self.train_classifiers(range(len(self.phones)), part)

    def train_classifiers(
        self, phones: Sequence[int], part: str = "train"
    ) -> KernelExpansion | OwnClassifiers:
        """Classifiers for some phones only, uncached: the quick way to try a setting."""
        segments, kind, subsets = self.segments(part), self._read.classifier, None
        if self._read.ratio_class != "all":
            subsets = {phone: self.choice(phone, part).rows for phone in phones}
        table = (segments.rows, segments.phones, list(phones))
        if kind == "svm":
            gamma, penalty = self.kernel_gamma(part), self._read.penalty
            return train_svms(*table, gamma=gamma, penalty=penalty, subsets=subsets)
        if kind == "rvm":
            return train_rvms(*table, gamma=self.kernel_gamma(part), subsets=subsets)
        return OwnClassifiers.fit(self._plug_in("classifier"), *table, subsets)

    @stage(*SEGMENTAL)
    def distances(self, split: str = "dev") -> np.ndarray:
        """(segments, phones): every classifier's distance for ``segments(split)``."""
        return self.classifiers().distances(self.segments(split).rows)

    @stage(*SEGMENTAL)
    def sigmoids(self) -> np.ndarray:
        """(phones, 2): A and B, fitted on the dev speakers."""
        return fit_sigmoids(self.distances("dev"), self.segments("dev").phones)

    def posteriors(self, split: str = "dev") -> np.ndarray:
        """(segments, phones) for ``segments(split)``."""
        return np.exp(log_posteriors(self.distances(split), self.sigmoids()))

    def pool(self, part: str = "train") -> Pool:
        return Pool(self.scaler(part), self.describer(), self.classifiers(part), self.sigmoids())

    @stage(*SEGMENTAL)
    def _auto_gamma(self, part: str) -> float:
        return 1 / max(float(self.segments(part).rows.var(axis=0, dtype=np.float64).sum()), 1e-9)

    def _plug_in(self, parameter: str) -> Any:
        value = getattr(self._read, parameter)
        if isinstance(value, PythonObject):
            return value.value
        file, _, name = value.rpartition(":")
        if not Path(file).is_file():
            raise InputError(f"{parameter}: there is no file {file}.")
        if name not in (defined := runpy.run_path(file)):
            raise InputError(f"{parameter}: {file} defines no {name}.")
        return defined[name]
