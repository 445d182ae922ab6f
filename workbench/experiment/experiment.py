"""The experiment: settings, and everything that follows from them, computed when asked for.

    corpus -> speech -> first pass -> alignments, lattices -> scorers -> weights -> words -> score

``recogniser``, ``decisions`` and ``score`` are that whole way. The rest shows steps along it.
"""

from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from workbench.discriminative.training import Training
from workbench.errors import InputError
from workbench.experiment import evaluation
from workbench.experiment.classifiers import Classifiers
from workbench.experiment.data import Data, DataSettings, Inputs
from workbench.experiment.first_pass_builder import FirstPassBuilder
from workbench.experiment.notes import notes_on
from workbench.experiment.parameters import Parameters
from workbench.experiment.recogniser import Recogniser
from workbench.experiment.second_pass_builder import SecondPassBuilder
from workbench.hmm.embedded import Round
from workbench.records.corpus import Utterance, Words
from workbench.records.lexicon import Lexicon
from workbench.scoring.wer import Score
from workbench.segmental.combination import Combination
from workbench.segmental.decision import Decision, Rule
from workbench.segmental.features import Segments
from workbench.segmental.pool import Pool, log_posteriors


class Experiment:
    """A hybrid recogniser's training and evaluation, as lazy, cached stages.

    Files are read once, so make a new experiment after editing them. Results are read-only.

    Parameters
    ----------
    **parameters
        Any of the settings that ``workbench parameters`` lists.

    Attributes
    ----------
    parameters : Parameters
    data : Data
        The corpus, its three sets, and their speech.
    first_pass : FirstPassBuilder
        The acoustic models, alignments, lattices and N-best lists.
    second_pass : SecondPassBuilder
        The training examples, scorers and list scores.

    Examples
    --------
    >>> experiment = Experiment(corpus="demo", gamma=0.01)
    >>> print(experiment.score("hybrid", "dev"))  # doctest: +SKIP
    >>> print(experiment.replace(penalty=1).score("hybrid", "dev"))  # doctest: +SKIP
    """

    def __init__(self, **parameters: Any) -> None:
        self.parameters = Parameters.of(parameters)
        self._inputs = Inputs()
        self._fold: int | None = None

    def recogniser(self, system: str = "hybrid", split: str = "test") -> Recogniser:
        """One of the ``systems``, trained to recognise the ``dev`` or the ``test`` set."""
        if system not in self.systems[:3] or split not in ("dev", "test"):
            raise InputError(f"Choose among {', '.join(self.systems)}, on dev or test.")
        settings, data = self.parameters, self.data
        first_pass, weights = self.first_pass.build(split), self.first_pass.weights()
        rule = Rule(1, self.first_pass.same_words, settings.consensus)
        second_pass = None
        if system != "hmm":
            rule = replace(rule, n_best=settings.n_best)
            second_pass = self.second_pass.build(split, alone=system != "hybrid")
        fold = f"These are the models of one of {settings.folds} folds, which saw part of the data."
        notes = (fold,) if settings.folds else ()
        passes = first_pass, weights, rule, second_pass
        front = self.first_pass.encoder(), self.first_pass.mean_cepstra, settings.frame_period
        return Recogniser(data.sample_rate, data.dimensions, self.phones, *passes, notes, *front)

    def decisions(self, system: str, split: str = "test") -> list[Decision]:
        """What a system makes of each of ``utterances(split)``: words, times and confidences."""
        speech = self.first_pass.speech(split)
        if self.parameters.add_reference and system != "hmm":
            return self._decisions_with_references(system, split)
        if system == "oracle":
            return self.second_pass.oracle(split)
        if self.parameters.tune_on_test:
            return self._decisions_tuned_on_others(system)
        return [heard.hybrid for heard in self.recogniser(system, split).recognise(speech)]

    def score(self, system: str, split: str = "test") -> Score:
        """A system's word errors, over all folds. Choose settings by ``dev``, and ``test`` last."""
        scores = []
        for fold in self.folds():
            heard = [decision.words for decision in fold.decisions(system, split)]
            same = fold.first_pass.same_words
            scores.append(evaluation.score_words(fold.data.held_out(split), heard, same))
        return evaluation.pooled(scores)

    def hypotheses(self, system: str, split: str = "test") -> dict[str, Words]:
        """A system's words by utterance id, over all folds."""
        return {
            utterance.id: decision.words
            for fold in self.folds()
            for utterance, decision in zip(
                fold.utterances(split), fold.decisions(system, split), strict=True
            )
        }

    def notes(self) -> list[str]:
        """What a reader of the results should know."""
        return notes_on([fold.second_pass for fold in self.folds()])

    def replace(self, **changes: Any) -> Experiment:
        """The same with other settings. Whatever they leave unchanged is shared."""
        return self._relative(Parameters.of(dict(self.parameters) | changes), self._fold)

    def folds(self) -> list[Experiment]:
        """Each fold of a cross-validation, or this experiment alone.

        Scores and hypotheses pool the folds. Everything else shows the first fold.
        """
        if not self.parameters.folds or self._fold is not None:
            return [self]
        return [self._relative(self.parameters, fold) for fold in range(self.parameters.folds)]

    @property
    def data(self) -> Data:
        settings = DataSettings.of(self.parameters)
        return self._inputs.once(Data, self._inputs, settings, self._fold or 0)

    @property
    def first_pass(self) -> FirstPassBuilder:
        return FirstPassBuilder(self.parameters, self.data, self._inputs)

    @property
    def second_pass(self) -> SecondPassBuilder:
        return SecondPassBuilder(self.parameters, self.first_pass)

    @property
    def systems(self) -> tuple[str, str, str, str]:
        """The names of the first pass, the classifiers alone, the hybrid, and the oracle."""
        kind = self.parameters.classifier
        return "hmm", kind if kind in ("svm", "rvm") else "custom", "hybrid", "oracle"

    @property
    def phones(self) -> tuple[str, ...]:
        """The phones' names, in the order of their numbers."""
        return self.data.lexicon.phones

    def lexicon(self) -> Lexicon:
        """The pronunciations of the words that can be trained on, aligned or recognised."""
        return self.data.lexicon

    def utterances(self, split: str) -> tuple[Utterance, ...]:
        """Of ``train``, ``dev`` or ``test``. Every per-utterance result comes in this order."""
        return self.data.utterances(split)

    def embedded_rounds(self) -> list[Round]:
        """Each round of an MLP's embedded training: its network, alignments and changes."""
        return self.first_pass.embedded_rounds()

    def discriminative_training(self) -> Training:
        """Every pass under ``criterion``, with its objectives and dev errors, and the one kept."""
        return self.first_pass.discriminative_training()

    def segments(self, split: str = "train") -> Segments:
        """The aligned phones of ``train`` or ``dev``, with ``rows`` (segments, features)."""
        return self.second_pass.segments(split).table()

    def similar_phones(self) -> dict[str, tuple[str, ...]]:
        """For each phone, the ones from which ``ratio_similar`` draws its near negatives."""
        return self.second_pass.examples().similar_phones(self.parameters.similar_phones)

    def classifiers(self) -> Classifiers:
        """One per phone. Their ``distances(rows)`` has the shape (segments, phones)."""
        return self.second_pass.classifiers()

    def distances(self, split: str = "dev") -> np.ndarray:
        """Every classifier's distance for ``segments(split)``, shape (segments, phones)."""
        return self.second_pass.segments(split).distances(self.classifiers())

    def sigmoids(self) -> np.ndarray:
        """A and B of each phone's ``1 / (1 + exp(A d + B))``, fitted on dev; shape (phones, 2)."""
        return self.second_pass.segments("dev").sigmoids(self.classifiers())

    def posteriors(self, split: str = "dev") -> np.ndarray:
        """P(phone | segment) for ``segments(split)``, shape (segments, phones)."""
        return np.exp(log_posteriors(self.distances(split), self.sigmoids()))

    def pool(self) -> Pool:
        """The scaler, segment features, classifiers and sigmoids as one model."""
        return self.second_pass.pool()

    def combination(self, system: str = "hybrid") -> Combination:
        """A system's weights, tuned on the dev set except where a setting fixes them."""
        if system == "hmm":
            return Combination(self.first_pass.weights()._asdict())
        return self.second_pass.combination(alone=system != "hybrid")

    def __repr__(self) -> str:
        defaults = Parameters()
        changed = [f"{n}={v!r}" for n, v in self.parameters if v != getattr(defaults, n)]
        return f"Experiment({', '.join(changed)})"

    def _decisions_with_references(self, system: str, split: str) -> list[Decision]:
        """The weights are those tuned without them."""
        lists, longest = self.first_pass.with_references(split), self.parameters.n_best + 1
        if system == "oracle":
            n_best = lists.n_best(self.first_pass.weights(), longest, self.first_pass.same_words)
            return n_best.oracle(self.data.held_out(split).references)
        recogniser = self.recogniser(system, split)
        recogniser = replace(recogniser, rule=replace(recogniser.rule, n_best=longest))
        return [heard.hybrid for heard in recogniser.decide(lists)]

    def _decisions_tuned_on_others(self, system: str) -> list[Decision]:
        recogniser, alternatives = self.recogniser(system), self.first_pass.alternatives("test")
        speakers = alternatives.speech.frames("mfcc").speakers
        if not speakers.any():
            raise InputError("tune_on_test needs at least two test speakers.")
        decisions: dict[int, Decision] = {}
        for speaker in np.unique(speakers):
            others, places = (
                np.flatnonzero(speakers != speaker),
                np.flatnonzero(speakers == speaker),
            )
            weights, combination = self.second_pass.tuned_on_test(others, alone=system != "hybrid")
            tuned = replace(recogniser, weights=weights)
            if second_pass := recogniser.second_pass:
                tuned = replace(
                    recogniser, second_pass=replace(second_pass, combination=combination)
                )
            heard = tuned.decide(alternatives.take(places.tolist()))
            decisions.update(zip(places.tolist(), (each.hybrid for each in heard), strict=True))
        return [decisions[place] for place in sorted(decisions)]

    def _relative(self, parameters: Parameters, fold: int | None) -> Experiment:
        relative = copy(self)
        relative.parameters, relative._fold = parameters, fold
        return relative
