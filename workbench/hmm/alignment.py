"""Forced alignment: finding known words' phones and states in time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.hmm.band import scores_near
from workbench.hmm.model import AcousticModel, Labels, contexts_of
from workbench.hmm.silence import favour_silence
from workbench.parallel import parallel_map
from workbench.records.corpus import Words
from workbench.records.frames import Activity, Frames
from workbench.records.hypothesis import Hypothesis
from workbench.records.lexicon import SILENCE, Lexicon
from workbench.search.decoder import STATES, Beams, Weights, decode
from workbench.search.graph import UNTRANSCRIBED_COST, Graph, GraphCompiler, with_contexts
from workbench.search.paths import best_path, hypothesis_of
from workbench.search.states import state_bounds

_BEAM = 25.0
# A longer utterance has room for whole sentences to be wrong. Its beam grows, and it may have gaps.
_LONG_FRAMES = 1000
_UNTRANSCRIBED_MARGIN = 6.0  # how far below its likeliest state a frame of unknown speech scores


@dataclass(frozen=True, eq=False)
class Aligned:
    """A set's alignments, by phone and by state. None marks an utterance that has none."""

    utterances: list[Hypothesis | None]
    labels: Labels
    misfits: tuple[int, ...] = ()
    """The utterances that have none because they do not fit their transcripts."""

    @classmethod
    def of(cls, frames: Frames, utterances: list[Hypothesis | None]) -> Aligned:
        """From phone times alone."""
        return cls(utterances, Labels.of(frames, utterances))

    def followed_by(self, others: Aligned, frames: int) -> Aligned:
        """Of two sets end to end. ``frames`` is how many this one has."""
        first, second = self.labels, others.labels
        labels = Labels(
            np.concatenate([first.contexts, second.contexts]),
            np.concatenate([first.bounds, second.bounds + frames]),
            np.concatenate([first.skipped, second.skipped]),
        )
        misfits = (*self.misfits, *(len(self.utterances) + place for place in others.misfits))
        return Aligned([*self.utterances, *others.utterances], labels, misfits)

    def without(self, frames: Frames, misfits: Sequence[int]) -> Aligned:
        """The same with these utterances left out, as not fitting."""
        dropped = np.isin(np.arange(len(frames)), misfits)
        utterances = [
            None if drop else path for path, drop in zip(self.utterances, dropped, strict=True)
        ]
        sizes = [len(path.segments) if path else 0 for path in self.utterances]
        kept = ~dropped.repeat(sizes)
        labels = replace(
            self.labels, contexts=self.labels.contexts[kept], bounds=self.labels.bounds[kept]
        )
        return Aligned(utterances, labels, tuple(sorted({*self.misfits, *misfits})))


class Transcripts:
    """A set's known words, and their graphs, which are built once and searched many times.

    Parameters
    ----------
    lexicon : Lexicon
        It must pronounce every word.
    words : sequence of tuple of str
        One transcript for each utterance, in the order of the set's frames.
    """

    def __init__(self, lexicon: Lexicon, words: Sequence[Words]) -> None:
        self.lexicon, self.words = lexicon, words
        self._compiler = GraphCompiler(lexicon)
        self._graphs: dict[tuple[Words, bool, bool], Graph] = {}

    def graph(self, words: Words, *, contexts: bool, gaps: bool = False) -> Graph:
        """With ``gaps``, there may be speech between the words that the transcript leaves out."""
        if (words, gaps, contexts) not in self._graphs:
            self._graphs[words, gaps, contexts] = (
                with_contexts(self.graph(words, contexts=False, gaps=gaps))
                if contexts
                else self._compiler.transcript(words, gaps=gaps)
            )
        return self._graphs[words, gaps, contexts]

    def align(
        self,
        model: AcousticModel,
        frames: Frames,
        *,
        every: int = 1,
        misfits: tuple[int, ...] = (),
        near: Aligned | None = None,
    ) -> Aligned:
        """Forced alignment by Viterbi search, which also chooses pronunciations and pauses.

        Parameters
        ----------
        model : AcousticModel
        frames : Frames
            In the model's feature space, an utterance for each transcript.
        every : int
            Align only every nth utterance.
        misfits : tuple of int
            Utterances that an earlier alignment left out, and that stay out.
        near : Aligned, optional
            An earlier alignment, whose boundaries need move only a little. It is for mixtures
            alone, and is ignored in long utterances, where whole words may be out of place.

        Returns
        -------
        Aligned
            Phone and state times in frames. An utterance that was not aligned has None.
        """
        contexts = model.tying.uses_context
        jobs = {}
        for i in sorted(set(range(0, len(frames), every)).difference(misfits)):
            activity = frames.activity_of(i)
            long = int(np.count_nonzero(activity)) > _LONG_FRAMES
            graph = self.graph(self.words[i], contexts=contexts, gaps=long)
            jobs[i] = graph, frames[i], activity, near.utterances[i] if near and not long else None
        paths = parallel_map(lambda job: _align(model, *job), jobs.values())
        found = list(map(dict(zip(jobs, paths, strict=True)).get, range(len(frames))))
        utterances = [path.hypothesis if path else None for path in found]
        labels = Labels.of(frames, utterances, [path.bounds if path else None for path in found])
        skipped = frames.activity == Activity.PAUSE
        for path, offset in zip(found, frames.offsets, strict=False):
            for start, end in path.gaps + offset if path else ():
                skipped[start:end] = True
        return Aligned(utterances, replace(labels, skipped=skipped), misfits)

    def align_one(
        self, model: AcousticModel, words: Words, values: np.ndarray
    ) -> Hypothesis | None:
        graph = self.graph(words, contexts=model.tying.uses_context)
        path = _align(model, graph, values, np.full(len(values), Activity.SPEECH))
        return path.hypothesis if path else None

    def spread_evenly(self, frames: Frames, random: np.random.Generator) -> Aligned:
        """The flat start: a random pronunciation of each word, and equal time for every phone."""
        utterances: list[Hypothesis | None] = []
        for words, (_, activity) in zip(self.words, frames.with_activity(), strict=True):
            labels = [(SILENCE, -1)]
            for position, word in enumerate(words):
                variants = self.lexicon.pronunciations[word]
                spelling = variants[random.integers(len(variants))]
                labels += [(self.lexicon.phone_numbers[phone], position) for phone in spelling]
            labels.append((SILENCE, -1))
            rows = np.flatnonzero(activity != Activity.PAUSE)
            fits = len(rows) >= STATES * len(labels)
            utterances.append(
                Hypothesis(words, even_segments(labels, rows, len(activity))) if fits else None
            )
        return Aligned.of(frames, utterances)


def even_segments(labels: Sequence[tuple[int, int]], rows: np.ndarray, frames: int) -> np.ndarray:
    """Segments over ``frames`` frames that share ``rows`` equally. A label is (phone, word)."""
    phones, positions = np.transpose(labels)
    edges = np.append(rows, frames)[np.arange(len(phones) + 1) * len(rows) // len(phones)]
    edges[0] = 0
    return np.column_stack([phones, edges[:-1], edges[1:], positions]).astype(np.int32)


@dataclass(frozen=True, eq=False)
class _Path:
    hypothesis: Hypothesis
    bounds: np.ndarray
    """(phones, 4): where each phone's states begin and end."""
    gaps: np.ndarray
    """(gaps, 2): the first and last frames of speech that the transcript leaves out."""


def _align(
    model: AcousticModel,
    graph: Graph,
    values: np.ndarray,
    activity: np.ndarray,
    earlier: Hypothesis | None = None,
) -> _Path | None:
    """Search a transcript's graph, scoring only its own states."""
    arc_states = model.tying.of_arcs(graph)
    states = np.bincount(arc_states.ravel()).nonzero()[0]
    columns = states.searchsorted(arc_states).astype(np.int32)
    transitions = model.transitions[states]
    if earlier is None:
        scores = model.scorer.log_likelihoods(values, states)
    else:
        scores = scores_near(earlier, model.scorer, values, graph, states, columns)
    searched = favour_silence(scores.copy("F"), activity)
    if (gaps := graph.language == UNTRANSCRIBED_COST).any():
        # One more state takes any sound, so that words left out of the transcript displace none.
        anything = searched.max(axis=1) - _UNTRANSCRIBED_MARGIN
        searched = np.vstack([searched.T, np.maximum(anything, searched[:, SILENCE])]).T
        transitions, columns[gaps] = np.vstack([transitions, transitions[1]]), len(states)

    beams = Beams(_BEAM * max(1, len(values) / _LONG_FRAMES) ** 0.5, 0.0)
    lattice = decode(graph, columns, searched, transitions, Weights(), beams)
    if lattice is None:
        return None
    path = best_path(lattice, Weights().of_arcs(lattice))
    best = replace(hypothesis_of(lattice, path), language=0.0)
    visited = states.searchsorted(model.tying.states(*contexts_of(best.phones).T))
    bounds = state_bounds(best.starts, best.ends, visited, scores, transitions)[0]
    unknown = path[lattice.language[path] == UNTRANSCRIBED_COST]
    return _Path(best, bounds, np.column_stack([lattice.starts, lattice.ends])[unknown])


def label_states(
    model: AcousticModel, frames: Frames, paths: Sequence[Hypothesis | None]
) -> Labels:
    """State times inside phones whose times are already known."""

    def bounds_of(job: tuple[Hypothesis | None, np.ndarray]) -> np.ndarray | None:
        path, values = job
        if path is None or not len(path.segments):
            return None
        visited = model.tying.states(*contexts_of(path.phones).T)
        states, columns = np.unique(visited, return_inverse=True)
        scores = model.scorer.log_likelihoods(values, states)
        return state_bounds(path.starts, path.ends, columns, scores, model.transitions[states])[0]

    return Labels.of(
        frames, paths, parallel_map(bounds_of, zip(paths, frames, strict=True), local=True)
    )
