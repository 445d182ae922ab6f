"""The experiment: settings, and everything that follows from them, computed when asked for."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from workbench.experiment.parameters import Parameters
from workbench.experiment.second_pass import SecondPassStages
from workbench.experiment.stages import Memory
from workbench.records.corpus import Utterance, Words
from workbench.scoring.wer import Score, score
from workbench.segmental.pool import FEWEST_HELD_OUT


class Experiment(SecondPassStages):
    """A hybrid recogniser's training and evaluation, as lazy, cached stages.

    >>> experiment = Experiment(corpus="demo", gamma=0.01)
    >>> print(experiment.score("hybrid", "dev"))  # doctest: +SKIP
    >>> print(experiment.replace(penalty=1).score("hybrid", "dev"))  # doctest: +SKIP

    Files are read once. Make a new experiment after editing them.
    """

    def __init__(self, **parameters: Any) -> None:
        super().__init__(Parameters.of(parameters), Memory(), None)

    def __repr__(self) -> str:
        defaults = Parameters()
        changed = [f"{n}={v!r}" for n, v in self.parameters if v != getattr(defaults, n)]
        return f"Experiment({', '.join(changed)})"

    def replace(self, **changes: Any) -> "Experiment":
        """The same with other settings. Whatever they leave unchanged is shared."""
        return self._sibling(Parameters.of(dict(self.parameters) | changes), self._fold)

    def folds(self) -> list["Experiment"]:
        """Each fold of a cross-validation, or this experiment alone.

        Scores and hypotheses pool the folds. Every other stage shows the first fold.
        """
        if not self.parameters.folds or self._fold is not None:
            return [self]
        return [self._sibling(self.parameters, fold) for fold in range(self.parameters.folds)]

    def hypotheses(self, system: str, split: str = "test") -> dict[str, Words]:
        """A system's words by utterance id."""
        return {
            utterance.id: decision.words
            for fold in self.folds()
            for utterance, decision in zip(
                fold.recordings(split), fold.decisions(system, split), strict=True
            )
        }

    def references(self, split: str = "test") -> list[Utterance]:
        """The utterances that ``score`` counts, in its order."""
        return [utterance for fold in self.folds() for utterance in fold.utterances(split)]

    def score(self, system: str, split: str = "test") -> Score:
        """A system's word errors. Choose settings by ``dev``, and look at ``test`` last."""
        same = self.same_words
        return _pooled(
            [score(f.utterances(split), f.hypotheses(system, split), same) for f in self.folds()]
        )

    @property
    def seconds(self) -> dict[str, float]:
        """Time that this experiment and its relatives have spent in each stage."""
        return dict(self._memory.seconds)

    def notes(self) -> list[str]:
        """What a reader of the results should know."""
        settings = self.parameters
        notes = [*self.corpus().notes, *(n for fold in self.folds() for n in fold.splits().notes)]
        if settings.folds:
            notes.append(f"Test figures pool {settings.folds} folds of held-out training speakers.")
        if settings.tune_on_test:
            notes.append("Weights were tuned on the test set, leaving out each speaker in turn.")
        elif not self.has_lists("dev"):
            notes.append("There are no dev lists, so the weights are untuned defaults.")
        first = self.folds()[0]
        notes += first.import_notes()
        if misfits := sorted({id for fold in self.folds() for id in fold._misfits()}):
            notes.append(
                f"{len(misfits)} utterance(s) do not fit their transcripts, and were left out of"
                f" training: {', '.join(misfits)}."
            )
        if narrow := [id for fold in self.folds() for id in fold.narrow_band("test")]:
            notes.append(f"{len(narrow)} test utterance(s) are narrow-band: {_some(narrow)}.")
        return list(dict.fromkeys(notes + first._training_notes()))

    def _misfits(self) -> list[str]:
        return [self.utterances(s)[i].id for s in ("train", "dev") for i in self.aligned(s).misfits]

    def _training_notes(self) -> list[str]:
        notes, names, misfits = [], self.phones, set(self._misfits())
        for split in ("train", "dev"):
            pairs = zip(self.utterances(split), self.alignments(split), strict=True)
            if failed := [
                utterance.id
                for utterance, found in pairs
                if found is None and utterance.id not in misfits
            ]:
                notes.append(
                    f"{len(failed)} {split} utterance(s) have no alignment: {_some(failed)}."
                )
        counts = {split: self._phone_counts(split) for split in ("train", "dev")}
        if rare := [f"{n} ({c})" for n, c in zip(names, counts["train"], strict=True) if c < 5]:
            notes.append(f"Phones with under 5 training segments: {', '.join(rare)}.")
        if few := [n for n, c in zip(names, counts["dev"], strict=True) if c < FEWEST_HELD_OUT]:
            notes.append(f"Phones that borrow the pooled sigmoid: {' '.join(few)}.")
        if self.parameters.ratio_class != "all":
            short = ((name, self.choice(phone).shortfall) for phone, name in enumerate(names))
            notes += [f"{name} {shortfall}." for name, shortfall in short if shortfall]
        return notes

    def _phone_counts(self, split: str) -> np.ndarray:
        phones = [found.phones for found in self.alignments(split) if found is not None]
        return np.bincount(np.concatenate(phones), minlength=len(self.phones))

    def _sibling(self, parameters: Parameters, fold: int | None) -> "Experiment":
        sibling = object.__new__(type(self))
        SecondPassStages.__init__(sibling, parameters, self._memory, fold)
        return sibling


def _pooled(scores: Sequence[Score]) -> Score:
    return Score(
        sum((own.ids for own in scores), ()),
        sum((own.speakers for own in scores), ()),
        np.concatenate([own.words for own in scores]),
        np.concatenate([own.counts for own in scores]),
    )


def _some(ids: Sequence[str]) -> str:
    return ", ".join(ids[:10]) + (" and more" if ids[10:] else "")
