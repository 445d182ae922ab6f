"""The first pass: what any kind gives, the trained kind, and the tuning of its two weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from workbench.experiment.stages import stage, uncached
from workbench.hmm.alignment import Aligned, Transcripts
from workbench.hmm.first_pass import SEARCH_WEIGHTS, Acoustics, Decoded, Search
from workbench.hmm.fit import without_misfits
from workbench.hmm.model import AcousticModel
from workbench.records.corpus import Words
from workbench.records.hypothesis import Hypothesis
from workbench.records.lattice import Lattice
from workbench.records.lexicon import Lexicon
from workbench.records.ngram import NGram
from workbench.records.speech import FIRST_PASS, HeldOutSet, Speech
from workbench.scoring.edits import count_errors
from workbench.search.decoder import Beams, Weights
from workbench.segmental.candidates import Lists
from workbench.segmental.combination import Scores, fit_first_pass
from workbench.segmental.decision import Decision, Rule

TUNING_N = 30


@dataclass(frozen=True, eq=False)
class Alternatives:
    """What a first pass makes of some speech: a lattice for each utterance, or else a list.

    Attributes
    ----------
    speech : Speech
        With the ``first_pass`` stream, which the second pass hears too.
    lattices : list of Lattice, or None
    lists : list of list of Hypothesis, or None
        From a recogniser that gave no lattices, in its own order.
    notes : tuple of str
        What a reader should know of how they were completed.
    """

    speech: Speech
    lattices: Sequence[Lattice] | None
    lists: Lists | None = None
    notes: tuple[str, ...] = ()

    def n_best(self, weights: Weights, n: int, same: dict[str, str]) -> "NBest":
        """Each utterance's ``n`` best word strings, counting words in ``same`` as one."""
        return NBest(self, weights, Rule(n, same, consensus=False))

    @stage("best paths")
    def best(self, weights: Weights, same: dict[str, str], *, consensus: bool) -> list[Decision]:
        """The first pass's own words."""
        if self.lattices is None:
            return [Decision(entries[0].words, entries[0]) for entries in self.lists or ()]
        scores = [weights.of_arcs(lattice) for lattice in self.lattices]
        return Rule(1, same, consensus).on_lattices(self.lattices, scores)

    def take(self, places: Sequence[int]) -> "Alternatives":
        """Those of some of the utterances."""
        lattices = self.lattices and [self.lattices[place] for place in places]
        lists = self.lists and [self.lists[place] for place in places]
        return replace(self, speech=self.speech.take(places), lattices=lattices, lists=lists)


@dataclass(frozen=True, eq=False)
class NBest:
    """N-best lists, which are drawn or loaded only if something needs their entries."""

    source: Alternatives
    weights: Weights
    rule: Rule

    @stage("N-best lists")
    def lists(self) -> list[list[Hypothesis]]:
        if self.source.lattices is None:
            return [list(entries[: self.rule.n_best]) for entries in self.source.lists or ()]
        return self.rule.lists(self.source.lattices, self.weights)

    @stage("counting errors")
    def errors(self, references: Sequence[Words]) -> np.ndarray:
        """The word errors of every hypothesis of every list, end to end."""
        return _list_errors(self.lists(), references, self.rule.same)

    @stage("oracle")
    def oracle(self, references: Sequence[Words]) -> list[Decision]:
        """The entry of each list that has the fewest errors."""
        lists = self.lists()
        counts = np.split(self.errors(references), np.cumsum([len(entries) for entries in lists]))
        best = [entries[wrong.argmin()] for entries, wrong in zip(lists, counts, strict=False)]
        return [Decision(hypothesis.words, hypothesis) for hypothesis in best]


class FirstPass(Protocol):
    """Gives lattices or lists for unknown words, and alignments for known ones."""

    def decode(self, speech: Speech) -> Alternatives: ...

    def align(self, dev: HeldOutSet) -> tuple[Speech, Aligned]:
        """The speech as ``decode`` hears it, and its references' times."""


@dataclass(frozen=True, eq=False)
class TrainedFirstPass:
    """An acoustic model, and the search that it steers."""

    search: Search
    acoustics: Acoustics

    def decode(self, speech: Speech) -> Alternatives:
        decoded = _decode(self.search, self.acoustics, speech)
        return Alternatives(speech.with_stream(FIRST_PASS, decoded.frames), decoded.lattices)

    def align(self, dev: HeldOutSet) -> tuple[Speech, Aligned]:
        heard, model = self.decode(dev.speech).speech, self.acoustics.model
        return heard, align_held_out(model, heard, self.search.lexicon, dev)


@stage("search graphs", stored=False)
def search_of(lexicon: Lexicon, language_model: NGram, beams: Beams) -> Search:
    """Kept, since a search compiles its graphs once."""
    return Search(lexicon, language_model, beams)


@stage("lattices")
def _decode(search: Search, acoustics: Acoustics, speech: Speech) -> Decoded:
    return search.recognise(acoustics, speech.frames("mfcc"))


@stage("dev alignments")
def align_held_out(
    model: AcousticModel, heard: Speech, lexicon: Lexicon, dev: HeldOutSet
) -> Aligned:
    frames = heard.frames(FIRST_PASS)
    return without_misfits(model, frames, Transcripts(lexicon, dev.references).align(model, frames))


def tuning_lists(
    dev: Alternatives, references: Sequence[Words], same: dict[str, str]
) -> tuple[Lists, np.ndarray]:
    """Lists for tuning a first pass, which nothing else wants, and their errors."""
    with uncached():
        lists = dev.n_best(SEARCH_WEIGHTS, TUNING_N, same).lists()
    return lists, _list_errors(lists, references, same)


@stage("first-pass weights")
def tune_first_pass(
    dev: Alternatives, references: Sequence[Words], same: dict[str, str], usual_scale: float
) -> Weights:
    """The acoustic scale and word penalty that suit these references."""
    lists, errors = tuning_lists(dev, references, same)
    return fit_first_pass(Scores.of_lists(lists), errors, usual_scale)


def _list_errors(lists: Lists, references: Sequence[Words], same: dict[str, str]) -> np.ndarray:
    counts = [
        count_errors(said, [hypothesis.words for hypothesis in entries], same).sum(axis=1)
        for said, entries in zip(references, lists, strict=True)
    ]
    return np.concatenate(counts)
