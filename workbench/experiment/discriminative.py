"""The stages that refine a maximum-likelihood first pass discriminatively."""

from dataclasses import dataclass, replace
from typing import NamedTuple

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
from workbench.experiment.acoustic import TrainedAcoustics, transcripts_of
from workbench.experiment.evaluation import score_words
from workbench.experiment.first_pass import Alternatives, TrainedFirstPass, tuning_lists
from workbench.experiment.stages import stage, uncached
from workbench.hmm.first_pass import Search
from workbench.parallel import parallel_map
from workbench.records.frames import Frames
from workbench.records.hypothesis import Hypothesis
from workbench.records.lattice import Lattice
from workbench.records.speech import FIRST_PASS, HeldOutSet, TrainingSet
from workbench.search.language import estimate
from workbench.segmental.combination import Scores, fit_first_pass


class LatticeSettings(NamedTuple):
    criterion: str
    criterion_scale: float
    boost: float
    ebw_e: float
    tau: float


class MceSettings(NamedTuple):
    criterion_scale: float
    mce_alpha: float
    mce_eta: float
    mce_optimiser: str
    mce_step: float
    seed: int

    @property
    def loss(self) -> mce.Loss:
        return mce.Loss(self.criterion_scale, self.mce_alpha, self.mce_eta)


@dataclass(frozen=True, eq=False)
class StartingPoint:
    """A maximum-likelihood model and its training set, and the rivals that it finds there."""

    training: TrainingSet
    trained: TrainedAcoustics

    @property
    def model(self) -> mce.Model:
        return self.trained.acoustics.model

    def frames(self) -> Frames:
        heard = self.training.heard_as(self.trained.stream(self.training.speech))
        return heard.speech.frames(FIRST_PASS)

    @stage("discriminative training", stored=False)
    def references(self) -> tuple[Frames, list[Hypothesis]]:
        """The frames and alignments of the training utterances that have an alignment."""
        aligned = {i: path for i, path in enumerate(self.trained.aligned.utterances) if path}
        return self.frames().take(list(aligned)), list(aligned.values())

    @stage("making denominator lattices")
    def lattices(self) -> list[Lattice]:
        """A phone lattice for each of the ``references``."""
        frames, references = self.references()
        unigram = Unigram.estimate(self.training.lexicon, references)
        return phone_lattices(self.model, unigram, frames, references)

    @stage("making denominator lattices", stored=False)
    def batches(self) -> list[Batch]:
        frames, references = self.references()
        return batches(self.model.tying, frames, self.lattices(), references)

    def unigram_search(self) -> Search:
        """A weak language model leaves more rivals to learn from."""
        sentences = [reference.words for reference in self.references()[1]]
        unigram = estimate(sentences, sorted(set().union(*sentences)), 1)
        return Search(self.training.lexicon, unigram, BEAMS)

    @stage("finding competitors")
    def competitors(self) -> list[list[Hypothesis]]:
        """For MCE, each of the ``references`` and then its best wrong strings."""
        (frames, references), search = self.references(), self.unigram_search()
        jobs = zip(references, search.lattices(self.model, frames), strict=True)
        return parallel_map(lambda job: mce.competitors(*job, search.ngram), jobs)

    @stage("discriminative training", stored=False)
    def competitor_groups(self, seed: int) -> list[Strings]:
        return mce.grouped(self.model.tying, self.references()[0], self.competitors(), seed)

    def criterion(self, settings: LatticeSettings | MceSettings) -> Criterion:
        if isinstance(settings, LatticeSettings):
            return LatticeCriterion(self.batches(), *settings)
        groups = self.competitor_groups(settings.seed)
        job = (self.model, groups, settings.loss, settings.mce_step)
        by_gpd = settings.mce_optimiser == "gpd"
        models = mce.gpd(*job, settings.seed) if by_gpd else mce.quickprop(*job)
        return ErrorCriterion(groups, settings.loss, models)


@stage("discriminative training")
def train_discriminatively(
    start: StartingPoint,
    settings: LatticeSettings | MceSettings,
    passes: int,
    *,
    search: Search,
    dev: HeldOutSet,
    same: dict[str, str],
    usual_scale: float,
) -> Training:
    """Every pass, each judged by recognising the dev set with weights tuned for its model."""
    acoustics = start.trained.acoustics
    if acoustics.unadapted is None:
        frames = acoustics.frames(acoustics.features(dev.speech))
    else:
        frames = TrainedFirstPass(search, acoustics).decode(dev.speech).speech.frames(FIRST_PASS)

    @uncached()
    def try_on_dev(model: mce.Model) -> Trial:
        alternatives = Alternatives(dev.speech, search.lattices(model, frames))
        lists, errors = tuning_lists(alternatives, dev.references, same)
        weights = fit_first_pass(Scores.of_lists(lists), errors, usual_scale)
        heard = [best.words for best in alternatives.best(weights, same, consensus=False)]
        words = np.array([len(string.words) for entries in lists for string in entries])
        strings = Strings(model.tying, frames, lists)
        return Trial(score_words(dev, heard, same), strings, errors, words, weights)

    return train(start.model, start.criterion(settings), try_on_dev, passes)


@stage("discriminative training")
def refined(
    start: StartingPoint, settings: LatticeSettings | MceSettings, chosen: Training, *, again: bool
) -> TrainedAcoustics:
    """The model that dev kept. ``again`` makes its choices on a training set that holds dev."""
    trained = start.trained
    if not chosen.kept:
        return trained
    model = (
        replay(start.model, start.criterion(settings), chosen.choices) if again else chosen.model
    )
    transcripts = transcripts_of(start.training.lexicon, start.training.words)
    aligned = transcripts.align(model, start.frames(), misfits=trained.aligned.misfits)
    adapter = start.model if trained.acoustics.unadapted else None
    acoustics = replace(trained.acoustics, model=model, adapter=adapter)
    return replace(trained, acoustics=acoustics, aligned=aligned)
