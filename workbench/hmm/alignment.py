"""Forced alignment: finding known words' phones and states in time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.hmm.model import AcousticModel, Labels, contexts_of
from workbench.parallel import parallel_map
from workbench.records.corpus import Words
from workbench.records.frames import Frames
from workbench.records.hypothesis import Hypothesis
from workbench.records.lattice import Lattice
from workbench.records.lexicon import SILENCE, Lexicon
from workbench.search.decoder import STATES, Beams, Weights, decode
from workbench.search.graph import Graph, Speller, with_contexts
from workbench.search.paths import best_path, hypothesis_of
from workbench.search.states import state_bounds

_BEAMS = Beams(search=25.0, lattice=0.0)


@dataclass(frozen=True, eq=False)
class Aligned:
    """A set's alignments, by phone and by state. None marks an utterance that has none."""

    utterances: list[Hypothesis | None]
    labels: Labels

    @classmethod
    def of(cls, frames: Frames, utterances: list[Hypothesis | None]) -> "Aligned":
        """From phone times alone."""
        return cls(utterances, Labels.of(frames, utterances))


class Transcripts:
    """A set's known words, and their graphs, which are built once and searched many times."""

    def __init__(self, lexicon: Lexicon, words: Sequence[Words]) -> None:
        self.lexicon, self.words = lexicon, words
        self._speller = Speller(lexicon)
        self._graphs: dict[tuple[Words, bool], Graph] = {}

    def graph(self, words: Words, *, contexts: bool) -> Graph:
        if (words, False) not in self._graphs:
            self._graphs[words, False] = self._speller.transcript(words)
        if (words, contexts) not in self._graphs:
            self._graphs[words, contexts] = with_contexts(self._graphs[words, False])
        return self._graphs[words, contexts]

    def align(self, model: AcousticModel, frames: Frames, *, every: int = 1) -> Aligned:
        """Align every utterance, or every nth, choosing pronunciations and pauses."""
        contexts = model.tying.uses_context
        chosen = range(0, len(frames), every)
        jobs = [(self.graph(self.words[i], contexts=contexts), frames[i]) for i in chosen]
        found = parallel_map(lambda job: _align(model, *job), jobs)
        utterances: list[Hypothesis | None] = [None] * len(frames)
        bounds: list[np.ndarray | None] = [None] * len(frames)
        utterances[::every], bounds[::every] = zip(*found, strict=True)
        return Aligned(utterances, Labels.of(frames, utterances, bounds))

    def align_one(
        self, model: AcousticModel, words: Words, values: np.ndarray
    ) -> Hypothesis | None:
        return _align(model, self.graph(words, contexts=model.tying.uses_context), values)[0]

    def spread_evenly(self, frames: Frames, random: np.random.Generator) -> Aligned:
        """The flat start: a random pronunciation of each word, and equal time for every phone."""
        utterances: list[Hypothesis | None] = []
        for words, length in zip(self.words, np.diff(frames.offsets), strict=True):
            said = [(SILENCE, -1)]
            for position, word in enumerate(words):
                variants = self.lexicon.pronunciations[word]
                spelling = variants[random.integers(len(variants))]
                said += [(self.lexicon.phone_numbers[phone], position) for phone in spelling]
            phones, positions = np.transpose([*said, (SILENCE, -1)])
            edges = np.arange(len(phones) + 1) * length // len(phones)
            segments = np.column_stack([phones, edges[:-1], edges[1:], positions]).astype(np.int32)
            fits = length >= STATES * len(phones)
            utterances.append(Hypothesis(words, segments) if fits else None)
        return Aligned.of(frames, utterances)


def search_own_states(
    model: AcousticModel, graph: Graph, values: np.ndarray, beams: Beams
) -> tuple[Lattice | None, np.ndarray, np.ndarray]:
    """Search a small graph, scoring only its own states. Also returns those, and their scores."""
    arc_states = model.tying.of_arcs(graph)
    states = np.bincount(arc_states.ravel()).nonzero()[0]
    scores = model.scorer.log_likelihoods(values, states)
    columns = states.searchsorted(arc_states).astype(np.int32)
    return (
        decode(graph, columns, scores, model.transitions[states], Weights(), beams),
        states,
        scores,
    )


def _align(
    model: AcousticModel, graph: Graph, values: np.ndarray
) -> tuple[Hypothesis | None, np.ndarray | None]:
    lattice, states, scores = search_own_states(model, graph, values, _BEAMS)
    if lattice is None:
        return None, None
    best = hypothesis_of(lattice, best_path(lattice, lattice.acoustic))
    columns = states.searchsorted(model.tying.states(*contexts_of(best.phones).T))
    return best, state_bounds(best.starts, best.ends, columns, scores, model.transitions[states])[0]


def label_states(
    model: AcousticModel, frames: Frames, paths: Sequence[Hypothesis | None]
) -> Labels:
    """State times inside phones whose times are already known."""

    def bounds_of(job: tuple[Hypothesis | None, np.ndarray]) -> np.ndarray | None:
        path, values = job
        if path is None or not len(path.segments):
            return None
        own = model.tying.states(*contexts_of(path.phones).T)
        states, columns = np.unique(own, return_inverse=True)
        scores = model.scorer.log_likelihoods(values, states)
        return state_bounds(path.starts, path.ends, columns, scores, model.transitions[states])[0]

    return Labels.of(
        frames, paths, parallel_map(bounds_of, zip(paths, frames, strict=True), local=True)
    )
