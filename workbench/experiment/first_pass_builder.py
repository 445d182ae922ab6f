"""Building the first pass that the settings describe."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from workbench.discriminative.training import Training
from workbench.errors import InputError
from workbench.experiment import acoustic, discriminative
from workbench.experiment.acoustic import GmmSettings, MlpSettings, TrainedAcoustics
from workbench.experiment.added_reference import with_references
from workbench.experiment.data import SPLITS, Data, Inputs
from workbench.experiment.discriminative import LatticeSettings, MceSettings, StartingPoint
from workbench.experiment.encoded import Encoder, EncoderFrontEnd
from workbench.experiment.evaluation import score_words
from workbench.experiment.first_pass import (
    TUNING_N,
    Alternatives,
    FirstPass,
    NBest,
    TrainedFirstPass,
    search_of,
    tune_first_pass,
)
from workbench.experiment.given_phones import given_phones
from workbench.experiment.imported import GivenFile, ImportedFirstPass, given_alignments, names_of
from workbench.experiment.parameters import Parameters
from workbench.experiment.recordings import narrow_band, narrowness
from workbench.hmm.alignment import Aligned
from workbench.hmm.embedded import Round, Tandem
from workbench.hmm.first_pass import Search
from workbench.hmm.model import Tying
from workbench.records.speech import ENCODER, HeldOutSet, Speech, TrainingSet
from workbench.scoring.wer import Score
from workbench.search.decoder import Beams, Weights

# Where tuning starts. The more a model overstates its evidence, the less it is weighted.
_USUAL_SCALES = {"monophone": 0.13, "triphone": 0.1, "adapted": 0.1, "mlp": 0.2}


@dataclass(frozen=True, eq=False)
class FirstPassBuilder:
    """The first pass's stages, given their arguments. ``refit`` adds dev to the training set."""

    parameters: Parameters
    data: Data
    inputs: Inputs
    is_second_branch: bool = False

    def build(self, split: str) -> FirstPass:
        """The first pass that recognises the dev or the test set."""
        if not self.is_imported:
            return self._trained_first_pass(split)
        refit = self.refits(split)
        training, labels = self.training_set(refit=refit), self._labels(refit)
        monophones = GmmSettings("monophone", self.parameters.seed)
        return ImportedFirstPass(
            self._given(f"{split}_lists"),
            self._given("alignments"),
            max(self.parameters.n_best, TUNING_N),
            self.search(refit=refit),
            self.data.lexicon_file,
            acoustic.fit_normaliser(training),
            partial(acoustic.train_gmm, training, monophones, labels),
        )

    def branches(self) -> list[FirstPassBuilder]:
        """This, and the builder of any second branch's models."""
        if self.parameters.second_branch == "none":
            return [self]
        return [self, replace(self, is_second_branch=True)]

    @property
    def front_end(self) -> str:
        settings = self.parameters
        return settings.second_branch if self.is_second_branch else settings.front_end

    def encoder(self) -> EncoderFrontEnd | None:
        """Any encoder. Its components are the training speakers', with or without a refit."""
        settings = self.parameters
        if not (name := settings.encoder_name):
            return None
        encoder = self.inputs.once(Encoder.named, name, settings.encoder_layers)
        return EncoderFrontEnd.fit(encoder, self.data.training_set(), settings.encoder_dimensions)

    def with_encoder(self, speech: Speech) -> Speech:
        """With the ``encoder`` stream too, if an encoder is set."""
        encoder = self.encoder()
        return encoder.added_to(speech) if encoder else speech

    def training_set(self, *, refit: bool = False) -> TrainingSet:
        """What this branch's models learn from."""
        training = self.data.training_set(refit=refit)
        speech = (
            self.with_encoder(training.speech) if self.front_end == ENCODER else training.speech
        )
        return replace(training, speech=speech, front_end=self.front_end)

    def held_out(self, split: str) -> HeldOutSet:
        """The dev or test set, with every stream that the settings call for."""
        held_out = self.data.held_out(split)
        return replace(held_out, speech=self.with_encoder(held_out.speech))

    @property
    def is_imported(self) -> bool:
        """Whether another recogniser's output stands in for a trained first pass."""
        return self.parameters.test_lists != "none"

    @property
    def splits(self) -> tuple[str, ...]:
        """The sets that it can recognise."""
        has_dev = not self.is_imported or self.parameters.dev_lists != "none"
        return ("dev", "test") if has_dev else ("test",)

    def refits(self, split: str) -> bool:
        return split == "test" and self.parameters.refit

    @property
    def same_words(self) -> dict[str, str]:
        return self.data.same_words(self.parameters.equivalent_words)

    @property
    def usual_scale(self) -> float:
        return _USUAL_SCALES[self.parameters.first_pass]

    def search(self, *, refit: bool = False) -> Search:
        settings = self.parameters
        # Triphones are surer of themselves, so the right path falls further behind.
        usual = (20.0, 14.0) if settings.first_pass in ("triphone", "adapted") else (15.0, 11.0)
        pairs = zip((settings.beam, settings.lattice_beam), usual, strict=True)
        beams = Beams(*(auto if given == "auto" else given for given, auto in pairs))
        model = self.data.language_model(settings.language_model, settings.lm_order, refit=refit)
        search = search_of(self.data.lexicon, model, beams)
        if settings.consensus or settings.add_reference or self.is_imported:
            _ = search.ngram  # refuses a grammar before any training
        return search

    def trained(self, *, refit: bool = False) -> TrainedAcoustics:
        """The acoustic model that ``first_pass`` names, refined by ``criterion``."""
        start = self.starting_point(refit=refit)
        if self.parameters.criterion == "ml":
            return start.trained
        chosen = self.discriminative_training()
        return discriminative.refined(start, self.criterion_settings, chosen, again=refit)

    def starting_point(self, *, refit: bool = False) -> StartingPoint:
        """The model before any discriminative training, with its training set."""
        settings, training = self.parameters, self.training_set(refit=refit)
        if settings.first_pass == "mlp":
            trained = acoustic.mlp_acoustics(training, self.embedded_rounds(refit=refit))
        else:
            tandem = None
            if settings.tandem:
                tandem = acoustic.fit_tandem(self.training_set(), self.embedded_rounds())
            sizes = settings.gaussians, settings.tied_states
            wanted = GmmSettings(settings.first_pass, settings.seed, *sizes)
            trained = self._gmm(wanted, tandem, refit=refit)
        return StartingPoint(training, trained)

    @property
    def criterion_settings(self) -> LatticeSettings | MceSettings:
        if self.parameters.criterion == "mce":
            return self.parameters.pick(MceSettings)
        return self.parameters.pick(LatticeSettings)

    def discriminative_training(self) -> Training:
        return discriminative.train_discriminatively(
            self.starting_point(),
            self.criterion_settings,
            self.parameters.criterion_passes * (self.parameters.criterion != "ml"),
            search=self.search(),
            dev=self.held_out("dev"),
            same=self.same_words,
            usual_scale=self.usual_scale,
        )

    def embedded_start(self, *, refit: bool = False) -> tuple[Aligned, Tying]:
        """The labels that embedded training starts from, and the states that it learns."""
        start, seed = self.parameters.mlp_start, self.parameters.seed
        training, labels = self.training_set(refit=refit), self._labels(refit)
        if start in ("monophone", "triphone"):
            trained = self._gmm(GmmSettings(start, seed), refit=refit)
            return trained.aligned, trained.acoustics.model.tying
        if start == "flat" or labels is None:
            labels = acoustic.flat_start(training, seed)
        return labels, Tying.monophones(len(training.lexicon.phones))

    def embedded_rounds(self, *, refit: bool = False) -> list[Round]:
        training, settings = self.training_set(refit=refit), self.parameters.pick(MlpSettings)
        return acoustic.train_mlp(training, *self.embedded_start(refit=refit), settings)

    def aligned_training_set(self, *, refit: bool = False) -> tuple[TrainingSet, Aligned]:
        """The training set with the first pass's stream and any encoder's, and its alignments."""
        training = self.training_set(refit=refit)
        whole = replace(training, speech=self.with_encoder(training.speech))
        if self.is_imported and (labels := self._labels(refit)):
            normaliser = acoustic.fit_normaliser(training)
            return whole.heard_as(
                partial(acoustic.model_input, training.speech, normaliser)
            ), labels
        trained = self.trained(refit=refit)
        aligned = (self.data.phone_times("train") and self._labels(refit)) or trained.aligned
        return whole.heard_as(trained.stream(training.speech)), aligned

    def aligned(self, split: str) -> tuple[Speech, Aligned]:
        """The train or dev set with the first pass's stream, and its alignments."""
        if split == "train":
            training, aligned = self.aligned_training_set()
            return training.speech, aligned
        if split != "dev":
            raise InputError(
                f"Only train and dev are aligned, not {split!r}. Test transcripts are for scoring."
            )
        if given := self._given_phones(self.data.speech("dev"), "dev"):
            return self.alternatives("dev").speech, given
        return self.build("dev").align(self.held_out("dev"))

    def speech(self, split: str) -> Speech:
        """A held-out set's speech, unless it is not what the model was trained for."""
        speech = self.held_out(split).speech
        if split not in self.splits:
            raise InputError("There are no dev figures, because dev_lists is not given.")
        narrow = self.narrow_band() if split == "test" and not self.parameters.folds else []
        if len(narrow) > len(speech.utterances) / 10:
            example = narrowness(
                speech.sample_rate, self.mean_cepstra, speech.utterances[narrow[0]]
            )
            raise InputError(
                f"{len(narrow)} of the {len(speech.utterances)} test utterances are narrow-band."
                f" {example}"
            )
        return speech

    def narrow_band(self) -> list[int]:
        """The places of the test utterances that lack part of the model's band."""
        return narrow_band(self.data.recordings("test"), self.data.sample_rate, self.mean_cepstra)

    def alternatives(self, split: str) -> Alternatives:
        speech = self.speech(split)
        return self.build(split).decode(speech)

    def weights(self) -> Weights:
        """The acoustic scale and word penalty that suit the dev set."""
        if "dev" not in self.splits:
            return Weights()
        dev, references = self.alternatives("dev"), self.data.held_out("dev").references
        return tune_first_pass(dev, references, self.same_words, self.usual_scale)

    def branch_scores(self, split: str = "dev") -> dict[tuple[str, str], Score]:
        """Each branch's errors ``alone`` and ``cross-adapted``, and those of both ``combined``.

        Keys are such as ``("plp", "alone")`` and ``("both", "combined")``. Each has its own
        weights, tuned on dev.
        """
        if self.parameters.second_branch == "none":
            raise InputError("There is only one branch. Set second_branch, as to plp.")

        def steps(split: str) -> dict[tuple[str, str], Alternatives]:
            first_pass, speech = self._trained_first_pass(split), self.speech(split)
            found: dict[tuple[str, str], Alternatives] = {}
            for step in ("alone", "cross-adapted"):
                heard = first_pass.branches(speech, cross_adapted=step != "alone")
                found |= {(n, step): h for n, h in zip(first_pass.front_ends, heard, strict=True)}
            return found | {("both", "combined"): first_pass.decode(speech)}

        dev, references = steps("dev"), self.data.held_out("dev").references
        same, scores = self.same_words, {}
        for name, heard in steps(split).items():
            weights = tune_first_pass(dev[name], references, same, self.usual_scale)
            best = heard.best(weights, same, consensus=self.parameters.consensus)
            scores[name] = score_words(self.data.held_out(split), [d.words for d in best], same)
        return scores

    def n_best(self, split: str) -> NBest:
        """Each utterance's distinct word strings, best first."""
        alternatives = self.alternatives(split)
        return alternatives.n_best(self.weights(), self.parameters.n_best, self.same_words)

    def with_references(self, split: str) -> Alternatives:
        """The lists of ``n_best(split)``, each with its transcript."""
        held_out = self.data.held_out(split)
        return with_references(self.n_best(split), self._trained_first_pass(split), held_out)

    def list_errors(self, split: str) -> np.ndarray:
        """The word errors of every hypothesis of ``n_best(split)``, end to end."""
        return self.n_best(split).errors(self.data.held_out(split).references)

    @property
    def mean_cepstra(self) -> np.ndarray | None:
        """The training MFCCs' mean, which shows the band that is needed. An encoder needs none."""
        if all(branch.front_end == ENCODER for branch in self.branches()):
            return None
        return acoustic.fit_normaliser(self.data.training_set()).mean

    def _gmm(
        self, settings: GmmSettings, tandem: Tandem | None = None, *, refit: bool
    ) -> TrainedAcoustics:
        trained = acoustic.train_gmm(self.training_set(), settings, self._labels(False), tandem)
        if refit:
            return acoustic.refit_gmm(trained, self.training_set(refit=True), settings)
        return trained

    def _trained_first_pass(self, split: str) -> TrainedFirstPass:
        refit = self.refits(split)
        first, *second = (branch.trained(refit=refit).acoustics for branch in self.branches())
        return TrainedFirstPass(self.search(refit=refit), first, self.parameters.mllr, *second)

    def _labels(self, refit: bool) -> Aligned | None:
        training = self.data.training_set(refit=refit)
        if phones := self._given_phones(training.speech, *SPLITS[: 1 + refit]):
            return phones
        if not (given := self._given("alignments")):
            return None
        return given_alignments(given, training.speech, training.words, training.lexicon)

    def _given_phones(self, speech: Speech, *splits: str) -> Aligned | None:
        times = self.data.phone_times(*splits)
        return given_phones(speech, times, self.data.lexicon) if times else None

    def _given(self, setting: str) -> GivenFile | None:
        if not (file := self.inputs.file(self.parameters.file(setting))):
            return None
        return GivenFile(setting, file, self.inputs.once(names_of, self.data))
