"""The stages that train the first pass's acoustic models, each from a simpler one."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.experiment.imported import ImportStages
from workbench.experiment.stages import stage
from workbench.frontend.context import delta_projection, project
from workbench.frontend.normalise import SpeakerNormaliser
from workbench.hmm import training
from workbench.hmm.alignment import Aligned
from workbench.hmm.embedded import Round, Tandem, train_embedded
from workbench.hmm.first_pass import Acoustics
from workbench.hmm.model import AcousticModel, Tying
from workbench.records.frames import Frames

LADDER = ("monophone", "triphone", "lda", "adapted")
HMM = ("frontend", "hmm", "search")


@dataclass(frozen=True, eq=False)
class System:
    """A trained first pass, with the training set as it sees it."""

    acoustics: Acoustics
    aligned: Aligned
    curve: list[training.Step]
    adapted_frames: Frames | None = None


class AcousticStages(ImportStages):
    def system(self, part: str = "train") -> System:
        """The acoustic models that ``first_pass`` names."""
        if self.imports_lists:
            return self._from_given_labels(part)
        if self._read.first_pass == "mlp":
            last = self.embedded_rounds(part)[-1]
            return System(self._plain_acoustics(part, last.model), last.aligned, [])
        return self.rung(self._read.first_pass, part)

    def rung(self, name: str, part: str = "train") -> System:
        """One GMM system of the ``LADDER``. Sizes that are set apply to ``first_pass``'s alone."""
        return self._rung(name, part, self._read.tandem, name == self._read.first_pass)

    @stage(*HMM, stored=False)
    def training_frames(self, part: str = "train") -> Frames:
        """The training set as the system hears it, adapted if the system adapts."""
        if self.imports_lists:
            return self._deltas(part, False)
        system = self.system(part)
        return system.adapted_frames or system.acoustics.frames(self.cepstra(part))

    def training_alignments(self, part: str = "train") -> Aligned:
        """Forced alignments of ``training_frames``."""
        return self.given_alignments(part) if self.imports_lists else self.system(part).aligned

    @stage(*HMM)
    def embedded_rounds(self, part: str = "train") -> list[Round]:
        """Each round of the MLP's embedded training."""
        return self.embed(*self.embedded_start(part), part)

    def embedded_start(self, part: str = "train") -> tuple[Aligned, Tying]:
        """The labels that embedded training starts from, and the states that it learns."""
        start, monophones = self._read.mlp_start, Tying.monophones(len(self.phones))
        if start == "labels":
            return self.given_alignments(part), monophones
        if start == "flat":
            frames, seed = self._deltas(part, False), self._read.seed
            return training.flat_start(frames, self.transcripts(part), seed), monophones
        system = self._rung(start, part, False, False)
        return system.aligned, system.acoustics.model.tying

    def embed(self, aligned: Aligned, tying: Tying, part: str = "train") -> list[Round]:
        """Run embedded training from any labels."""
        read = self._read
        return train_embedded(
            self._deltas(part, False), self.transcripts(part), aligned, tying,
            statics=self.cepstra(part).dimensions,
            rounds=read.mlp_rounds, width=read.mlp_width, epochs=read.mlp_epochs, seed=read.seed,
        )  # fmt: skip

    @stage(*HMM, stored=False)
    def normaliser(self, part: str = "train") -> SpeakerNormaliser:
        return SpeakerNormaliser.fit(self.cepstra(part), variance=False)

    @stage(*HMM)
    def _rung(self, name: str, part: str, tandem: bool, sized: bool) -> System:
        transcripts, seed = self.transcripts(part), self._read.seed
        speech = int(np.count_nonzero(self.cepstra(part).activity))
        size = training.Size.suiting(speech, tied=name != "monophone")
        if sized and self._read.gaussians != "auto":
            size = size._replace(gaussians=self._read.gaussians)
        if sized and size.states and self._read.tied_states != "auto":
            size = size._replace(states=self._read.tied_states)

        if name == "monophone":
            frames = self._deltas(part, tandem)
            if self._read.alignments == "none":
                trained = training.train_monophones(frames, transcripts, size, seed)
            else:
                given = self.given_alignments(part)
                trained = training.train_from_labels(frames, transcripts, given, size, seed)
            acoustics = self._plain_acoustics(part, trained.model, tandem)
            return System(acoustics, trained.aligned, trained.curve)

        below = self._rung("lda" if name == "adapted" else "monophone", part, tandem, False)
        acoustics, adapted = below.acoustics, None
        job = (transcripts, below.aligned, size, seed)
        if name == "triphone":
            trained = training.train_from_labels(self._deltas(part, tandem), *job)
        elif name == "lda":
            trained, projection = training.train_projected(self._statics(part, tandem), *job)
            acoustics = replace(acoustics, projection=projection)
        else:
            frames = acoustics.frames(self.cepstra(part))
            trained, adapted = training.train_adapted(frames, *job)
            acoustics = replace(acoustics, unadapted=acoustics.model)
        return System(
            replace(acoustics, model=trained.model), trained.aligned, trained.curve, adapted
        )

    def _from_given_labels(self, part: str) -> System:
        """Only lists that lack phone times, and later transcription, need these monophones."""
        return self._rung("monophone", part, False, False)

    @stage(*HMM)
    def _tandem(self, part: str) -> Tandem:
        return Tandem.fit(self.embedded_rounds(part)[-1].model.scorer, self._deltas(part, False))

    def _statics(self, part: str, tandem: bool) -> Frames:
        normalised = self.normaliser(part)(self.cepstra(part))
        return self._tandem(part)(normalised) if tandem else normalised

    @stage(*HMM, stored=False)
    def _deltas(self, part: str, tandem: bool) -> Frames:
        statics = self._statics(part, tandem)
        return project(statics, delta_projection(statics.dimensions))

    def _plain_acoustics(self, part: str, model: AcousticModel, tandem: bool = False) -> Acoustics:
        extra = self._tandem(part) if tandem else None
        width = self.cepstra(part).dimensions + (extra.components.shape[1] if extra else 0)
        return Acoustics(self.normaliser(part), extra, delta_projection(width), model)
