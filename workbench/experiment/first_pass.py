"""The first pass: what any kind gives, the trained kind, and the tuning of its two weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from workbench.errors import InputError
from workbench.experiment.stages import stage, uncached
from workbench.hmm import branches
from workbench.hmm.alignment import Aligned, Transcripts
from workbench.hmm.first_pass import SEARCH_WEIGHTS, Acoustics, Decoded, Listener, Search
from workbench.hmm.fit import without_misfits
from workbench.hmm.model import AcousticModel
from workbench.records.corpus import Words
from workbench.records.grammar import Grammar
from workbench.records.hypothesis import Hypothesis
from workbench.records.lattice import Lattice
from workbench.records.lexicon import Lexicon
from workbench.records.ngram import NGram
from workbench.records.speech import FIRST_PASS, HeldOutSet, Speech
from workbench.scoring.edits import count_errors
from workbench.search.decoder import Beams, Weights
from workbench.search.oracle import oracle_path
from workbench.search.paths import prune
from workbench.segmental.candidates import Lists
from workbench.segmental.combination import Scores, fit_first_pass
from workbench.segmental.decision import Decision, Rule
from workbench.segmental.lattice_errors import LatticeErrors

TUNING_N = 30
_RESCORED_ARCS = 4  # for each frame
_SENTENCE_WORDS = 15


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

    def n_best(self, weights: Weights, n: int, same: dict[str, str]) -> NBest:
        """Each utterance's ``n`` best word strings, counting words in ``same`` as one."""
        return NBest(self, weights, Rule(n, same, consensus=False))

    @stage("rescoring", stored=False)
    def thinned(self, weights: Weights) -> list[Lattice]:
        """The part of each lattice that a second pass rescores."""
        if self.lattices is None:
            raise InputError("rescoring=lattice needs the given lists to be folders of SLF files.")
        return [
            prune(each, weights.of_arcs(each), most_arcs=_RESCORED_ARCS * int(each.times[-1]))[0]
            for each in self.lattices
        ]

    @stage("counting errors")
    def oracle(
        self, weights: Weights, references: Sequence[Words], same: dict[str, str]
    ) -> list[Decision]:
        """The path of each thinned lattice that has the fewest errors."""
        jobs = zip(self.thinned(weights), references, strict=True)
        best = [oracle_path(each, weights.of_arcs(each), said, same) for each, said in jobs]
        return [Decision(hypothesis.words, hypothesis) for hypothesis in best]

    @stage("decoding")
    def best(self, weights: Weights, same: dict[str, str], *, consensus: bool) -> list[Decision]:
        """The first pass's own words."""
        if self.lattices is None:
            return [Decision(entries[0].words, entries[0]) for entries in self.lists or ()]
        scores = [weights.of_arcs(lattice) for lattice in self.lattices]
        return Rule(1, same, consensus).on_lattices(self.lattices, scores)

    def take(self, places: Sequence[int]) -> Alternatives:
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

    @stage("drawing N-best lists")
    def lists(self) -> list[list[Hypothesis]]:
        if self.source.lattices is None:
            return [list(entries[: self.rule.n_best]) for entries in self.source.lists or ()]
        return self.rule.lists(self.source.lattices, self.weights)

    @stage("counting errors")
    def errors(self, references: Sequence[Words]) -> np.ndarray:
        """The word errors of every hypothesis of every list, end to end."""
        return _list_errors(self.lists(), references, self.rule.same)

    @stage("counting errors")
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
    """An acoustic model or two, and the search that they steer."""

    search: Search
    acoustics: Acoustics
    mllr: bool = False
    second_branch: Acoustics | None = None
    """Another model. Each adapts to the other's words, and their lattices are combined."""

    def decode(self, speech: Speech) -> Alternatives:
        if self.second_branch:
            decoded = _combined(self, self._input(speech))
        else:
            decoded = self._alone(self.acoustics, speech)
        return Alternatives(speech.with_stream(FIRST_PASS, decoded.frames), decoded.lattices)

    def branches(self, speech: Speech, *, cross_adapted: bool) -> list[Alternatives]:
        """What each branch makes of the speech, before the lattices are combined."""
        if cross_adapted and self.second_branch:
            lattices = _cross_adapted(self, self._input(speech))
        else:
            lattices = [self._alone(each, speech).lattices for each in self._models]
        return [Alternatives(speech, each) for each in lattices]

    def align(self, dev: HeldOutSet) -> tuple[Speech, Aligned]:
        heard, model = self.decode(dev.speech).speech, self.acoustics.model
        return heard, align_held_out(model, heard, self.search.lexicon, dev)

    @property
    def front_ends(self) -> list[str]:
        return [acoustics.front_end for acoustics in self._models]

    @property
    def _models(self) -> list[Acoustics]:
        return [self.acoustics, *filter(None, [self.second_branch])]

    def _input(self, speech: Speech) -> Speech:
        return speech.only(*self.front_ends)

    def _alone(self, acoustics: Acoustics, speech: Speech) -> Decoded:
        return _decode(self.search, acoustics, speech.only(acoustics.front_end), mllr=self.mllr)

    def _listeners(self, speech: Speech) -> list[Listener]:
        alone = [self._alone(acoustics, speech) for acoustics in self._models]
        return [
            branches.cross_adapt(acoustics, acoustics.features(speech), own, other, mllr=self.mllr)
            for acoustics, own, other in zip(self._models, alone, alone[::-1], strict=True)
        ]


@stage("preparing the search", stored=False)
def search_of(lexicon: Lexicon, language_model: NGram | Grammar, beams: Beams) -> Search:
    """Kept, since a search compiles its graphs once."""
    return Search(lexicon, language_model, beams)


@stage("decoding")
def _decode(search: Search, acoustics: Acoustics, speech: Speech, *, mllr: bool) -> Decoded:
    return search.recognise(acoustics, acoustics.features(speech), mllr=mllr)


@stage("adapting the branches")
def _cross_adapted(first_pass: TrainedFirstPass, speech: Speech) -> list[list[Lattice]]:
    return branches.branch_lattices(first_pass.search, first_pass._listeners(speech))


@stage("combining branches")
def _combined(first_pass: TrainedFirstPass, speech: Speech) -> Decoded:
    listeners, acoustics = first_pass._listeners(speech), first_pass.acoustics
    lattices = branches.combine(listeners, branches.branch_lattices(first_pass.search, listeners))
    # The second pass was trained on adapted frames only if the model was.
    frames = (
        listeners[0].frames if acoustics.unadapted else acoustics.frames(acoustics.features(speech))
    )
    return Decoded(frames, lattices)


@stage("aligning")
def align_held_out(
    model: AcousticModel, heard: Speech, lexicon: Lexicon, dev: HeldOutSet
) -> Aligned:
    frames = heard.frames(FIRST_PASS)
    return without_misfits(model, frames, Transcripts(lexicon, dev.references).align(model, frames))


def are_sentences(transcripts: Sequence[Words]) -> bool:
    """Whether they are so long that a list's entries would differ in only a few of their words."""
    return sum(map(len, transcripts)) >= _SENTENCE_WORDS * len(transcripts)


def tuning_lists(
    dev: Alternatives, references: Sequence[Words], same: dict[str, str]
) -> tuple[Lists, np.ndarray]:
    """Lists for tuning a first pass, which nothing else wants, and their errors."""
    with uncached():
        lists = dev.n_best(SEARCH_WEIGHTS, TUNING_N, same).lists()
    return lists, _list_errors(lists, references, same)


@stage("tuning the weights")
def tune_first_pass(
    dev: Alternatives, references: Sequence[Words], same: dict[str, str], usual_scale: float
) -> Weights:
    """The acoustic scale and word penalty that suit these references."""
    if dev.lattices and are_sentences(references):
        counter = LatticeErrors(dev.lattices, references, same)
        return fit_first_pass(Scores.of_lattices(dev.lattices), counter, usual_scale)
    lists, errors = tuning_lists(dev, references, same)
    return fit_first_pass(Scores.of_lists(lists), errors, usual_scale)


def _list_errors(lists: Lists, references: Sequence[Words], same: dict[str, str]) -> np.ndarray:
    counts = [
        count_errors(said, [hypothesis.words for hypothesis in entries], same).sum(axis=1)
        for said, entries in zip(references, lists, strict=True)
    ]
    return np.concatenate(counts)
