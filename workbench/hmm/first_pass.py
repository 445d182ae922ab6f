"""A trained first pass at work: from cepstra to adapted frames, lattices and alignments."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.frontend.context import project
from workbench.frontend.normalise import SpeakerNormaliser
from workbench.hmm.alignment import Transcripts, label_states
from workbench.hmm.embedded import Tandem
from workbench.hmm.fit import Alignment, with_fit
from workbench.hmm.model import AcousticModel
from workbench.hmm.silence import favour_silence
from workbench.hmm.transforms import adapt
from workbench.parallel import parallel_map
from workbench.records.frames import Frames
from workbench.records.lattice import NULL, Lattice
from workbench.records.lexicon import Lexicon
from workbench.records.ngram import NGram
from workbench.search.decoder import Beams, Weights, decode
from workbench.search.graph import Graph, GraphCompiler, sharing_models, with_contexts
from workbench.search.language import Automaton, automaton
from workbench.search.ngram_rescoring import rescore_language
from workbench.search.paths import best_path, hypothesis_of, prune

SEARCH_WEIGHTS = Weights(1 / 12, -2.0)
"""Near where tuning usually ends, so that beams are spent on the paths that will matter."""
_ARCS_PER_FRAME = 40  # the densest lattice that is kept


@dataclass(frozen=True, eq=False)
class Acoustics:
    """All that turns cepstra into state scores."""

    normaliser: SpeakerNormaliser
    tandem: Tandem | None
    projection: np.ndarray
    model: AcousticModel
    unadapted: AcousticModel | None = None
    """If ``model`` expects adapted frames, the model that hears a new speaker first."""
    adapter: AcousticModel | None = None
    """If ``model`` is discriminative, the maximum-likelihood model that speakers are adapted to."""

    def frames(self, cepstra: Frames) -> Frames:
        """The models' input, before any adaptation."""
        normalised = self.normaliser(cepstra)
        return project(self.tandem(normalised) if self.tandem else normalised, self.projection)

    def align(self, cepstra: Frames, transcripts: Transcripts) -> list[Alignment | None]:
        """Forced alignment, adapting to each speaker with the help of their known words."""
        frames = self.frames(cepstra)
        if self.unadapted is not None:
            labels = transcripts.align(self.unadapted, frames).labels
            frames = adapt(self.adapter or self.model, frames, labels)
        return with_fit(self.model, frames, transcripts.align(self.model, frames))


@dataclass(frozen=True, eq=False)
class Decoded:
    frames: Frames
    """What the final search heard, adapted if the model adapts."""
    lattices: list[Lattice]


@dataclass(frozen=True, eq=False)
class Search:
    """What may be said, and how widely to look. Bigram lattices are rescored by the whole model."""

    lexicon: Lexicon
    language_model: NGram
    beams: Beams

    def recognise(self, acoustics: Acoustics, cepstra: Frames) -> Decoded:
        """Decode a set. An adapted system first adapts to three quick guesses in turn."""
        frames = plain = acoustics.frames(cepstra)
        if acoustics.unadapted is not None:
            quick = Beams(0.7 * self.beams.search, 0.0)
            adapter = acoustics.adapter or acoustics.model
            for model in (acoustics.unadapted, adapter, adapter):
                hypotheses = [
                    hypothesis_of(lattice, best_path(lattice, SEARCH_WEIGHTS.of_arcs(lattice)))
                    for lattice in self.lattices(model, frames, quick)
                ]
                frames = adapt(adapter, plain, label_states(model, frames, hypotheses), frames)
        return Decoded(frames, self.lattices(acoustics.model, frames))

    def lattices(
        self, model: AcousticModel, frames: Frames, beams: Beams | None = None
    ) -> list[Lattice]:
        """One search of each utterance. One too short for any path gets a lattice of no words."""
        graph = self._triphone_graph if model.tying.uses_context else self._monophone_graph
        graph = sharing_models(graph, model.tying.of_arcs(graph))
        arc_states = model.tying.of_arcs(graph)
        # A graph lets a path back off past a listed bigram, so even bigrams are rescored.
        exact = self._whole_model if self.language_model.order > 1 else None
        limits = beams or self.beams

        def lattice_of(utterance: tuple[np.ndarray, np.ndarray]) -> Lattice:
            values, activity = utterance
            scores = favour_silence(model.scorer.log_likelihoods(values), activity)
            lattice = decode(graph, arc_states, scores, model.transitions, SEARCH_WEIGHTS, limits)
            if lattice is None:
                return _wordless(len(values))
            most_arcs = _ARCS_PER_FRAME * len(values)
            lattice = prune(lattice, SEARCH_WEIGHTS.of_arcs(lattice), most_arcs=most_arcs)[0]
            if exact is not None:
                lattice = rescore_language(lattice, exact)
                lattice = prune(lattice, SEARCH_WEIGHTS.of_arcs(lattice), most_arcs=most_arcs)[0]
            return lattice.with_own_words()

        return parallel_map(lattice_of, frames.with_activity())

    @cached_property
    def _whole_model(self) -> Automaton:
        return automaton(self.language_model, self.lexicon.words, self.language_model.order)

    @cached_property
    def _bigram_graph(self) -> Graph:
        return GraphCompiler(self.lexicon).grammar(
            automaton(self.language_model, self.lexicon.words, 2)
        )

    @cached_property
    def _monophone_graph(self) -> Graph:
        return with_contexts(self._bigram_graph, right=False)

    @cached_property
    def _triphone_graph(self) -> Graph:
        return with_contexts(self._bigram_graph)


def _wordless(frames: int) -> Lattice:
    source, target, none = np.array([[0], [1], [NULL]], np.int32)
    times, zero = np.array([0, frames], np.int32), np.zeros(1)
    return Lattice((), times, source, target, none, source, source, none, zero, zero)
