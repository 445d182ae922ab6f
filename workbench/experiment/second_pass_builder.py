"""Building the second pass that the settings describe."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.experiment.classifiers import (
    AlignedSegments,
    Classifiers,
    Examples,
    MachineSettings,
    Selection,
    fit_scaler,
    train_classifiers,
)
from workbench.experiment.encoded import Encoder
from workbench.experiment.first_pass import are_sentences
from workbench.experiment.first_pass_builder import FirstPassBuilder
from workbench.experiment.layers import LayerDistances, layer_distances
from workbench.experiment.parameter_types import PythonObject, ratio_parts
from workbench.experiment.parameters import DEFAULT_ENCODER, Parameters
from workbench.experiment.plug_ins import PlugIn, given_object, load_plug_in
from workbench.experiment.second_pass import (
    SCORERS,
    SecondPass,
    fit_scorer,
    refit_scorer,
    score_lists,
    tune_on_lattices,
    tune_second_pass,
)
from workbench.experiment.studies import OnePhone
from workbench.records.speech import ENCODER, FIRST_PASS
from workbench.search.decoder import Weights
from workbench.segmental.combination import (
    Combination,
    Scores,
    fit_first_pass,
    starting_points,
)
from workbench.segmental.decision import Decision
from workbench.segmental.features import OwnFeatures, PartMeans
from workbench.segmental.pool import Pool
from workbench.segmental.scorer import Scorer, priors_of
from workbench.segmental.selection import Choice


@dataclass(frozen=True, eq=False)
class SecondPassBuilder:
    """The second pass's stages, given their arguments.

    ``refit`` adds dev to the training set. ``alone`` means the classifiers without the other
    scorers or the HMM's score.
    """

    parameters: Parameters
    first_pass: FirstPassBuilder

    def build(self, split: str, *, alone: bool = False) -> SecondPass:
        """The second pass that recognises the dev or the test set."""
        scorers = self.scorers(split, alone=alone)
        return SecondPass(scorers, self.combination(alone=alone), self.whole_lattices)

    @property
    def whole_lattices(self) -> bool:
        """Whether lattices are rescored, and not lists. ``auto`` takes them for sentences."""
        settings, first_pass = self.parameters, self.first_pass
        if settings.rescoring != "auto":
            return settings.rescoring == "lattice"
        return not settings.may_need_lists and are_sentences(first_pass.data.training_set().words)

    def oracle(self, split: str) -> list[Decision]:
        """The best that any weights could pick from what is rescored."""
        first_pass = self.first_pass
        references = first_pass.data.held_out(split).references
        if not self.whole_lattices:
            return first_pass.n_best(split).oracle(references)
        alternatives = first_pass.alternatives(split)
        return alternatives.oracle(first_pass.weights(), references, first_pass.same_words)

    def scorers(self, split: str, *, alone: bool = False) -> tuple[Scorer, ...]:
        refit = self.first_pass.refits(split)
        kinds = [] if alone else self._kinds()
        fitted = [self._fitted(kind, settings, refit=refit) for kind, settings in kinds]
        scorers = (*fitted, self.pool(refit=refit))
        names = [scorer.name for scorer in scorers]
        if repeated := sorted({name for name in names if names.count(name) > 1}):
            raise InputError(f"scorers: two are named {repeated[0]}. Give each its own name.")
        return scorers

    def examples(self, *, refit: bool = False) -> Examples:
        settings = self.parameters
        features: PartMeans | OwnFeatures
        if settings.segment_features == "parts":
            features = PartMeans(ratio_parts(settings.ratio), settings.context, settings.duration)
        else:
            features = OwnFeatures(self._plug_in("segment_features", settings.segment_features))
        training, aligned = self.first_pass.aligned_training_set(refit=refit)
        stream = ENCODER if settings.encoder_name else FIRST_PASS
        scaler = fit_scaler(training, settings.scaling, stream)
        return Examples(training, aligned, scaler, features, stream)

    def segments(self, split: str) -> AlignedSegments:
        """Of the train or dev set, described as the classifiers that never saw dev expect."""
        speech, aligned = self.first_pass.aligned(split)
        return self.examples().describing(speech, aligned)

    @property
    def selection(self) -> Selection:
        settings = self.parameters
        ratio_class = None if settings.ratio_class == "all" else ratio_parts(settings.ratio_class)
        ratio_similar = ratio_parts(settings.ratio_similar)
        return Selection(ratio_class, ratio_similar, settings.similar_phones, settings.seed)

    def choice(self, phone: int) -> Choice:
        """The training segments that one phone's classifier learns from."""
        return self.examples().choice(phone, self.selection)

    def gamma(self) -> float:
        """``gamma`` as a number."""
        return self.examples().gamma(self.parameters.gamma)

    @property
    def machine(self) -> MachineSettings:
        settings, kind = self.parameters, self.parameters.classifier
        if kind not in ("svm", "rvm"):
            return MachineSettings(self._plug_in("classifier", kind), "auto", 0)
        degree = settings.degree if settings.kernel == "polynomial" else 0
        return MachineSettings(
            kind, settings.gamma, settings.penalty if kind == "svm" else 0, degree
        )

    def classifiers(self, *, refit: bool = False) -> Classifiers:
        examples = self.examples(refit=refit)
        phones = range(len(examples.training.lexicon.phones))
        drawing = None if self.parameters.ratio_class == "all" else self.selection
        return train_classifiers(examples, list(phones), drawing, self.machine)

    def one_phone(self, phone: int) -> OnePhone:
        """One phone's classifier alone, which is the quick way to try a setting."""
        return OnePhone(phone, self.examples(), self.segments("dev"), self.selection, self.machine)

    def layer_distances(self) -> LayerDistances:
        """Dev distances on the first pass's features, and on each layer of the encoder."""
        settings, first_pass = self.parameters, self.first_pass
        if not settings.encoder_name:
            raise InputError(f"There are no layers to compare. Set encoder={DEFAULT_ENCODER}.")
        return layer_distances(
            first_pass.inputs.once(Encoder.named, settings.encoder_name, "all"),
            self.examples(),
            first_pass.aligned("dev"),
            dimensions=settings.encoder_dimensions,
            scaling=settings.scaling,
            machine=self.machine,
        )

    def pool(self, *, refit: bool = False) -> Pool:
        """The sigmoids are always those of classifiers that never saw dev."""
        examples = self.examples(refit=refit)
        sigmoids = self.segments("dev").sigmoids(self.classifiers())
        on_first_pass = self.parameters.segmentation == "first_pass"
        classifiers = self.classifiers(refit=refit)
        parts = examples.scaler, examples.features, classifiers, sigmoids
        return Pool(*parts, on_first_pass, examples.stream)

    def list_scores(self, split: str, scorers: Sequence[Scorer] = ()) -> Scores:
        """Every score of every hypothesis of the first pass's ``n_best(split)``."""
        return score_lists(scorers or self.scorers(split), self.first_pass.n_best(split))

    def combination(self, *, alone: bool = False) -> Combination:
        """The weights, tuned on the dev set except where a setting fixes them."""
        split, first_pass = self.first_pass.splits[0], self.first_pass.weights()
        scorers, fixed = self.scorers(split, alone=alone), self._fixed(alone)
        if self.whole_lattices and split == "dev":
            dev, same = self.first_pass.alternatives(split), self.first_pass.same_words
            references = self.first_pass.data.held_out(split).references
            return tune_on_lattices(scorers, dev, references, same, first_pass, fixed)
        scores, priors = self.list_scores(split, scorers), priors_of(scorers, first_pass)
        if split != "dev":
            return starting_points(scores, priors, first_pass, fixed)[0]
        errors = self.first_pass.list_errors("dev")
        return tune_second_pass(scores, errors, priors, first_pass, fixed)

    def tuned_on_test(self, places: np.ndarray, *, alone: bool) -> tuple[Weights, Combination]:
        """Both passes' weights from some of the test utterances, for use on the others."""
        scorers = self.scorers("test", alone=alone)
        scores, rows = self.list_scores("test", scorers).take(places)
        errors = self.first_pass.list_errors("test")[rows]
        first_pass = fit_first_pass(scores, errors, self.first_pass.usual_scale)
        priors = priors_of(scorers, first_pass)
        return first_pass, tune_second_pass(scores, errors, priors, first_pass, self._fixed(alone))

    def plug_ins(self) -> list[PlugIn]:
        """All the user's own code that the settings name."""
        return [self._plug_in(*named) for named in self.parameters.plug_ins()]

    def _kinds(self) -> list[tuple[Any, tuple]]:
        """Each scorer beside the classifiers, and its settings."""
        settings = self.parameters
        lists = not self.whole_lattices
        used = [kind for kind in SCORERS if settings.is_weighted(kind.name, lists=lists)]
        given = [(self._plug_in("scorers", scorer), ()) for scorer in settings.scorers]
        return [(kind, settings.pick(kind.Settings)) for kind in used] + given

    def _fitted(self, kind: Any, settings: tuple, *, refit: bool) -> Scorer:
        job = (*self.first_pass.aligned_training_set(refit=refit), settings)
        if refit and hasattr(kind, "refit"):
            return refit_scorer(self._fitted(kind, settings, refit=False), *job)
        return fit_scorer(kind, *job)

    def _fixed(self, alone: bool) -> dict[str, float]:
        """The weights that are not tuned."""
        if alone:
            return {"acoustic_scale": 0.0}
        names = [f"{kind.name}_weight" for kind in (Pool, *SCORERS)]
        names += ["acoustic_scale", "duration_power", "word_penalty"]
        values: dict[str, Any] = {name: getattr(self.parameters, name, "auto") for name in names}
        return {name: value for name, value in values.items() if value != "auto"}

    def _plug_in(self, setting: str, given: str | PythonObject) -> PlugIn:
        if isinstance(given, PythonObject):
            return given_object(given.value, given.token)
        return self.first_pass.inputs.once(load_plug_in, setting, given)
