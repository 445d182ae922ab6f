"""The stages that train the first pass discriminatively."""

from dataclasses import replace

import numpy as np

from workbench.discriminative import mce
from workbench.discriminative.lattices import BEAMS, Batch, batches, phone_lattices
from workbench.discriminative.network import Unigram
from workbench.discriminative.strings import Strings
from workbench.discriminative.training import (
    Criterion,
    ErrorCriterion,
    LatticeCriterion,
    Training,
    Trial,
    replay,
    train,
)
from workbench.experiment.acoustic import HMM, System
from workbench.experiment.decoding import TUNING_N, DecodingStages
from workbench.experiment.stages import stage
from workbench.hmm.first_pass import SEARCH_WEIGHTS, Search
from workbench.parallel import parallel_map
from workbench.records.frames import Frames
from workbench.records.hypothesis import Hypothesis
from workbench.records.lattice import Lattice
from workbench.scoring.wer import score
from workbench.search.language import estimate
from workbench.segmental.decision import Rule

DISCRIMINATIVE = (*HMM, "discriminative", "segmental", "scoring")


class DiscriminativeStages(DecodingStages):
    """Refines the maximum-likelihood system by ``criterion``."""

    def system(self, part: str = "train") -> System:
        return self.ml_system(part) if self._read.criterion == "ml" else self._refined(part)

    def ml_system(self, part: str = "train") -> System:
        """The system that discriminative training starts from."""
        return super().system(part)

    @stage(*DISCRIMINATIVE)
    def discriminative_training(self) -> Training:
        """Every pass on the training set, with its objectives and dev errors."""
        start, passes = self.ml_system().acoustics.model, self._read.criterion_passes
        passes *= self._read.criterion != "ml"
        return train(start, self._course("train"), self._try_on_dev, passes)

    @stage(*DISCRIMINATIVE, stored=False)
    def aligned_training_set(self, part: str = "train") -> tuple[Frames, list[Hypothesis]]:
        """The frames and alignments of the training utterances that have an alignment."""
        system = self.ml_system(part)
        frames, found = self._frames_for(system, part), system.aligned.utterances
        aligned = {i: own for i, own in enumerate(found) if own is not None}
        return frames.take(list(aligned)), list(aligned.values())

    @stage(*DISCRIMINATIVE)
    def phone_lattices(self, part: str = "train") -> list[Lattice]:
        """The denominator lattices of ``aligned_training_set``."""
        frames, references = self.aligned_training_set(part)
        unigram = Unigram.estimate(self.lexicon(), references)
        return phone_lattices(self.ml_system(part).acoustics.model, unigram, frames, references)

    @stage(*DISCRIMINATIVE, stored=False)
    def lattice_batches(self, part: str = "train") -> list[Batch]:
        frames, references = self.aligned_training_set(part)
        tying = self.ml_system(part).acoustics.model.tying
        return batches(tying, frames, self.phone_lattices(part), references)

    def unigram_search(self, part: str = "train") -> Search:
        """A weak language model leaves more rivals to learn from."""
        sentences = [reference.words for reference in self.aligned_training_set(part)[1]]
        unigram = estimate(sentences, sorted(set().union(*sentences)), 1)
        return Search(self.lexicon(), unigram, BEAMS)

    @stage(*DISCRIMINATIVE)
    def contests(self, part: str = "train") -> list[list[Hypothesis]]:
        """For MCE, each reference of ``aligned_training_set``, then its best wrong strings."""
        (frames, references), search = self.aligned_training_set(part), self.unigram_search(part)
        lattices = search.lattices(self.ml_system(part).acoustics.model, frames)
        jobs = zip(references, lattices, strict=True)
        return parallel_map(lambda job: mce.competitors(*job, search.language_model), jobs)

    @stage(*DISCRIMINATIVE, stored=False)
    def contest_groups(self, part: str = "train") -> list[Strings]:
        frames, tying = (
            self.aligned_training_set(part)[0],
            self.ml_system(part).acoustics.model.tying,
        )
        return mce.grouped(tying, frames, self.contests(part), self._read.seed)

    @property
    def mce_loss(self) -> mce.Loss:
        return mce.Loss(self._read.criterion_scale, self._read.mce_alpha, self._read.mce_eta)

    @stage(*DISCRIMINATIVE)
    def _refined(self, part: str) -> System:
        system, training = self.ml_system(part), self.discriminative_training()
        if not training.kept:
            return system
        start, model = system.acoustics.model, training.model
        if part != "train":  # dev is among these speakers, so it must not choose again
            model = replay(start, self._course(part), training.choices)
        aligned = self.transcripts(part).align(
            model, self._frames_for(system, part), misfits=system.aligned.misfits
        )
        adapter = start if system.acoustics.unadapted else None
        acoustics = replace(system.acoustics, model=model, adapter=adapter)
        return replace(system, acoustics=acoustics, aligned=aligned)

    def _frames_for(self, system: System, part: str) -> Frames:
        return system.adapted_frames or system.acoustics.frames(self.cepstra(part))

    def _course(self, part: str) -> Criterion:
        read = self._read
        if read.criterion != "mce":
            settings = (read.criterion, read.criterion_scale, read.boost, read.ebw_e, read.tau)
            return LatticeCriterion(self.lattice_batches(part), *settings)
        groups, loss = self.contest_groups(part), self.mce_loss
        job = (self.ml_system(part).acoustics.model, groups, loss, read.mce_step)
        models = mce.gpd(*job, read.seed) if read.mce_optimiser == "gpd" else mce.quickprop(*job)
        return ErrorCriterion(groups, loss, models)

    @stage(*HMM, stored=False)
    def _dev_frames(self) -> Frames:
        acoustics, cepstra = self.ml_system().acoustics, self.cepstra("dev")
        if acoustics.unadapted is None:
            return acoustics.frames(cepstra)
        return self.search().recognise(acoustics, cepstra).frames

    def _try_on_dev(self, model: mce.Model) -> Trial:
        """Recognise the dev set just as the first pass would, with weights tuned for this model."""
        frames, rule = self._dev_frames(), Rule(TUNING_N, self.same_words, False)
        lattices, utterances = self.search().lattices(model, frames), self.utterances("dev")
        lists = rule.lists(lattices, SEARCH_WEIGHTS)
        weights = self.tune_first_pass(lists, "dev")
        best = rule.on_lattices(lattices, [weights.of_arcs(own) for own in lattices])
        heard = {u.id: decision.words for u, decision in zip(utterances, best, strict=True)}
        strings = Strings(model.tying, frames, lists)
        words = np.array([len(string.words) for entries in lists for string in entries])
        errors = self.count_errors(lists, "dev")
        return Trial(score(utterances, heard, rule.same), strings, errors, words, weights)
