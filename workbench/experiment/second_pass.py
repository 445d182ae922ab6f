"""The stages that rescore the first pass's output and pick each system's words."""

import numpy as np

from workbench.errors import InputError
from workbench.experiment.acoustic import HMM
from workbench.experiment.classifiers import SEGMENTAL, ClassifierStages
from workbench.experiment.stages import note_inputs, stage
from workbench.records.lattice import Lattice
from workbench.search.decoder import Weights
from workbench.segmental.combination import Combination, Scores, fit_weights, starting_points
from workbench.segmental.decision import Decision, Rule, rescore_lattices
from workbench.segmental.durations import Durations
from workbench.segmental.frame_scores import FrameScores
from workbench.segmental.places import PlacedPhones
from workbench.segmental.rescoring import Rescorer
from workbench.segmental.word_classes import WordClasses

BOTH = (*HMM, *SEGMENTAL, "scoring")
_SETTABLE = (
    "acoustic_scale", "classifier_weight", "duration_power",
    "mlp_weight", "duration_weight", "word_class_weight", "word_penalty",
)  # fmt: skip


class SecondPassStages(ClassifierStages):
    @property
    def systems(self) -> tuple[str, str, str, str]:
        """The first pass, the classifiers alone, their combination, and the lists' best."""
        kind = self.parameters.classifier
        return "hmm", kind if kind in ("svm", "rvm") else "custom", "hybrid", "oracle"

    @property
    def rule(self) -> Rule:
        return Rule(self._read.n_best, self.same_words, self._read.consensus)

    @stage(*BOTH)
    def network(self, part: str = "train") -> FrameScores:
        """An MLP over the first pass's own frames, as one more score."""
        read, labels = self._read, self.training_alignments(part).labels
        return FrameScores.fit(
            self.training_frames(part), self._training_phones(part), labels, len(self.phones),
            width=read.mlp_width, epochs=read.mlp_epochs, seed=read.seed,
        )  # fmt: skip

    @stage(*BOTH)
    def durations(self, part: str = "train") -> Durations:
        return Durations.fit(self._training_phones(part), len(self.phones))

    @stage(*BOTH)
    def word_classes(self, part: str = "train") -> WordClasses:
        sentences = [utterance.words for utterance in self.utterances(part)]
        return WordClasses.fit(
            sentences, len(self.language_model(part).vocabulary), self._read.seed
        )

    def rescorer(self, part: str = "train") -> Rescorer:
        network = self.network(part) if self._is_weighted("mlp_weight") else None
        durations = self.durations(part) if self._is_weighted("duration_weight") else None
        classes = self.word_classes(part) if self._is_weighted("word_class_weight") else None
        return Rescorer(self.pool(part), network, durations, classes)

    @stage(*BOTH)
    def list_scores(self, split: str) -> Scores:
        """Every score of every hypothesis of ``n_best(split)``."""
        fixed = self._read.segmentation == "first_pass"
        rescorer, lists = self.rescorer(self.trained_on(split)), self.n_best(split)
        return rescorer.score_lists(self.frames(split), lists, first_pass_segments=fixed)

    @stage(*BOTH)
    def list_errors(self, split: str) -> np.ndarray:
        """The word errors of the same hypotheses."""
        return self.count_errors(self.n_best(split), split)

    @stage(*BOTH, stored=False)
    def lattice_scores(self, split: str) -> tuple[list[Lattice], Scores]:
        """The lattices that are rescored, and every score of their arcs."""
        if not self.has_lattices(split):
            raise InputError(f"rescoring=lattice needs {split}_lists to be a folder of SLF files.")
        rescorer, lattices = self.rescorer(self.trained_on(split)), self.decoded(split).lattices
        return rescore_lattices(rescorer, self.frames(split), lattices, self.first_pass_weights())

    @stage(*BOTH)
    def combination(self, system: str = "hybrid") -> Combination:
        """A system's weights, tuned on the dev set except where a parameter sets them."""
        if system == "hmm":
            return Combination(self.first_pass_weights()._asdict())
        if not self.has_lists("dev"):
            return starting_points(self.list_scores("test"), Weights(), self._fixed(system))[0]
        scores, errors = self.list_scores("dev"), self.list_errors("dev")
        return self._tune(system, scores, errors, self.first_pass_weights())

    @stage(*BOTH, stored=False)
    def decisions(self, system: str, split: str) -> list[Decision]:
        """What a system makes of each utterance of the dev or test set."""
        if system not in self.systems or split not in ("dev", "test"):
            raise InputError(f"Choose among {', '.join(self.systems)}, on dev or test.")
        if not self.has_lists(split):
            raise InputError("There are no dev figures, because dev_lists is not given.")
        if system == "oracle":
            lists = self.n_best(split)
            errors = np.split(self.list_errors(split), np.cumsum([len(own) for own in lists]))
            best = [own[counts.argmin()] for own, counts in zip(lists, errors, strict=False)]
            return [Decision(hypothesis.words, hypothesis) for hypothesis in best]
        if system == "hmm" and not self.has_lattices(split):  # as the other recogniser ranked them
            return [Decision(own[0].words, own[0]) for own in self.n_best(split)]
        if not self._read.tune_on_test:
            return self._decide(system, split, self.combination(system))
        speakers = self.cepstra(split).speakers
        if not speakers.any():
            raise InputError("tune_on_test needs at least two test speakers.")
        by_speaker = [
            self._decide(system, split, self._tuned_on(system, np.flatnonzero(speakers != speaker)))
            for speaker in range(speakers.max() + 1)
        ]
        return [by_speaker[speaker][i] for i, speaker in enumerate(speakers)]

    def _training_phones(self, part: str) -> PlacedPhones:
        return PlacedPhones.of_lists([[a] for a in self.training_alignments(part).utterances if a])

    def _decide(self, system: str, split: str, combination: Combination) -> list[Decision]:
        if system == "hmm":
            lattices, weights = self.decoded(split).lattices, combination.first_pass_weights
            rule = Rule(1, self.same_words, self._read.consensus)
            return rule.on_lattices(lattices, [weights.of_arcs(own) for own in lattices])
        if self._read.rescoring == "lattice":
            return self.rule.on_rescored_lattices(*self.lattice_scores(split), combination)
        return self.rule.on_lists(self.n_best(split), self.list_scores(split), combination)

    def _tuned_on(self, system: str, utterances: np.ndarray) -> Combination:
        """Weights from some of the test utterances, for use on the others."""
        scores, rows = self.list_scores("test").take(utterances)
        errors = self.list_errors("test")[rows]
        first_pass = fit_weights(scores, errors, [Combination(Weights()._asdict())], {})
        if system == "hmm":
            return first_pass
        return self._tune(system, scores, errors, first_pass.first_pass_weights)

    def _tune(self, system: str, scores: Scores, errors: np.ndarray, first: Weights) -> Combination:
        fixed = self._fixed(system)
        # The hybrid starts near its best, and has more weights for a small dev set to mislead.
        leeway = 1.0 if "acoustic_scale" in fixed else 0.5
        tuned = fit_weights(scores, errors, starting_points(scores, first, fixed), fixed, leeway)
        alone = Combination(first._asdict())
        loses = errors[scores.winners(tuned)].sum() > errors[scores.winners(alone)].sum()
        if loses and not any(fixed.values()) and "acoustic_scale" not in fixed:
            return tuned.with_weights(**dict.fromkeys(tuned.weights, 0.0) | alone.weights)
        return tuned

    def _fixed(self, system: str) -> dict[str, float]:
        """The weights that are not tuned."""
        if system != "hybrid":
            return dict.fromkeys(
                ("acoustic_scale", "mlp_weight", "duration_weight", "word_class_weight"), 0.0
            )
        values = {name: getattr(self._read, name) for name in _SETTABLE}
        return {name: value for name, value in values.items() if value != "auto"}

    def _is_weighted(self, name: str) -> bool:
        """Depends on whether a weight is 0 and not on its value, so moving it rescores nothing."""
        note_inputs(f"nonzero:{name}")
        return self._nonzero_digest(name)

    def _nonzero_digest(self, name: str) -> bool:
        possible = name != "word_class_weight" or self.parameters.suits_word_classes
        return possible and getattr(self.parameters, name, 0) != 0
