"""A trained first pass at work: from cepstra to adapted frames, lattices and alignments."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.errors import InputError
from workbench.frontend.context import project
from workbench.frontend.normalise import SpeakerNormaliser
from workbench.hmm.alignment import Transcripts, label_states
from workbench.hmm.embedded import Tandem
from workbench.hmm.fit import Alignment, with_fit
from workbench.hmm.mllr import adapt_means
from workbench.hmm.model import AcousticModel, FrameScorer, Labels, Tying
from workbench.hmm.shortlist import shortlisted
from workbench.hmm.silence import favour_silence
from workbench.hmm.transforms import adapt, speaker_transforms, transformed
from workbench.parallel import parallel_map
from workbench.progress import in_turn, step
from workbench.records.frames import Frames
from workbench.records.grammar import Grammar
from workbench.records.hypothesis import Hypothesis
from workbench.records.lattice import NULL, Lattice
from workbench.records.lexicon import Lexicon
from workbench.records.ngram import NGram
from workbench.records.speech import Speech
from workbench.search.decoder import Beams, Weights, decode
from workbench.search.graph import Graph, GraphCompiler, sharing_models, with_contexts
from workbench.search.language import Automaton, automaton
from workbench.search.ngram_rescoring import rescore_language
from workbench.search.paths import best_path, hypothesis_of, prune

SEARCH_WEIGHTS = Weights(1 / 12, -2.0)
"""Near where tuning usually ends, so that beams are spent on the paths that will matter."""
_ARCS_PER_FRAME = 40  # the densest lattice that is kept
# A guess for fMLLR can be rough: its share of the beam, and its shortlist of states.
_GUESSING_BEAM, _GUESSING_STATES = 0.55, 30
_FINAL_STATES = 200  # or a quarter of the states; a shorter shortlist cost errors


@dataclass(frozen=True, eq=False)
class Listener:
    """A model that is ready for one set's speakers."""

    model: AcousticModel
    frames: Frames
    scorers: Sequence[FrameScorer]
    """For each utterance, the model's own or its speaker's version of it."""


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
    front_end: str = "mfcc"

    def features(self, speech: Speech) -> Frames:
        """The cepstra, or whatever stands in their place."""
        return speech.frames(self.front_end).leading(len(self.normaliser.mean))

    def frames(self, cepstra: Frames) -> Frames:
        """The models' input, before any adaptation."""
        normalised = self.normaliser(cepstra)
        return project(self.tandem(normalised) if self.tandem else normalised, self.projection)

    def adapted_to(
        self, guesses: Sequence[Hypothesis], plain: Frames, heard: Frames, *, mllr: bool
    ) -> Listener:
        """fMLLR of the ``plain`` frames, and then any MLLR. ``heard`` is their latest version."""
        adapter, scorers = self.adapter or self.model, [self.model.scorer] * len(plain)
        labels = label_states(adapter, heard, guesses)
        frames = adapt(adapter, plain, labels, heard)
        if mllr:
            scorers = adapt_means(self.model, frames, labels)
        return Listener(self.model, frames, scorers)

    def align(self, cepstra: Frames, transcripts: Transcripts) -> list[Alignment | None]:
        """Forced alignment, adapting to each speaker with the help of their known words."""
        plain = self.frames(cepstra)
        frames = transformed(plain, self.transforms_knowing(plain, transcripts))
        return with_fit(self.model, frames, transcripts.align(self.model, frames))

    def transforms_knowing(self, plain: Frames, transcripts: Transcripts) -> np.ndarray | None:
        """Each speaker's fMLLR transform, if the model adapts, for frames whose words are known."""
        if self.unadapted is None:
            return None
        labels = transcripts.align(self.unadapted, plain).labels
        return speaker_transforms(self.adapter or self.model, plain, labels)


@dataclass(frozen=True, eq=False)
class Decoded:
    frames: Frames
    """What the final search heard, adapted if the model adapts."""
    lattices: list[Lattice]


@dataclass(frozen=True, eq=False)
class Search:
    """What may be said, and how widely to look. Bigram lattices are rescored by the whole model."""

    lexicon: Lexicon
    language_model: NGram | Grammar
    beams: Beams

    @property
    def ngram(self) -> NGram:
        """The language model, for work that must score any string of words."""
        if isinstance(self.language_model, Grammar):
            raise InputError(
                "consensus, test_lists and add_reference can give words that a grammar forbids."
                " Leave them out, or use an n-gram language_model."
            )
        return self.language_model

    def recognise(self, acoustics: Acoustics, cepstra: Frames, *, mllr: bool = False) -> Decoded:
        """Decode a set. An adapted system first adapts to three quick guesses in turn."""
        frames = plain = acoustics.frames(cepstra)
        adapter = acoustics.adapter or acoustics.model
        if acoustics.unadapted is not None:
            with step("adapting to new speakers"):
                for model in in_turn((acoustics.unadapted, adapter, adapter)):
                    rough = replace(model, scorer=shortlisted(model.scorer, _GUESSING_STATES))
                    guesses = self._guessed_by(rough, frames, _GUESSING_BEAM * self.beams.search)
                    frames = adapt(adapter, plain, guesses, frames)
        if mllr:  # it has the freedom to learn a rough guess's errors, so it gets a whole search
            guesses = self._guessed_by(adapter, frames, self.beams.search)
            scorers = adapt_means(acoustics.model, frames, guesses)
        else:
            length = max(_FINAL_STATES, len(acoustics.model.tying) // 4)
            scorers = [shortlisted(acoustics.model.scorer, length)] * len(frames)
        return Decoded(frames, self.lattices(acoustics.model, frames, scorers=scorers))

    def _guessed_by(self, model: AcousticModel, frames: Frames, beam: float) -> Labels:
        lattices = self.lattices(model, frames, Beams(beam, 0.0))
        return label_states(model, frames, best_guesses(lattices))

    def lattices(
        self,
        model: AcousticModel,
        frames: Frames,
        beams: Beams | None = None,
        *,
        scorers: Sequence[FrameScorer] = (),
        tyings: Sequence[Tying] = (),
    ) -> list[Lattice]:
        """One search of each utterance. One too short for any path gets a lattice of no words.

        ``scorers`` has one for each utterance, in place of the model's. The arcs' contexts select
        the right states under each of the ``tyings`` too.
        """
        graph = self._triphone_graph if model.tying.uses_context else self._monophone_graph
        graph = sharing_models(graph, np.hstack([t.of_arcs(graph) for t in (model.tying, *tyings)]))
        arc_states = model.tying.of_arcs(graph)
        # A graph lets a path back off past a listed bigram, so even bigrams are rescored.
        exact = self._whole_model
        limits = beams or self.beams

        def lattice_of(job: tuple[tuple[np.ndarray, np.ndarray], FrameScorer]) -> Lattice:
            (values, activity), scorer = job
            scores = favour_silence(scorer.log_likelihoods(values), activity)
            lattice = decode(graph, arc_states, scores, model.transitions, SEARCH_WEIGHTS, limits)
            if lattice is None:
                return _wordless(len(values))
            most_arcs = _ARCS_PER_FRAME * len(values)
            lattice = prune(lattice, SEARCH_WEIGHTS.of_arcs(lattice), most_arcs=most_arcs)[0]
            if exact is not None:
                lattice = rescore_language(lattice, exact)
                lattice = prune(lattice, SEARCH_WEIGHTS.of_arcs(lattice), most_arcs=most_arcs)[0]
            return lattice.with_own_words()

        scorers = scorers or [model.scorer] * len(frames)
        return parallel_map(lattice_of, zip(frames.with_activity(), scorers, strict=True))

    @cached_property
    def _whole_model(self) -> Automaton | None:
        model = self.language_model
        if isinstance(model, Grammar) or model.order == 1:
            return None
        return automaton(model, self.lexicon.words, model.order)

    @cached_property
    def _graph(self) -> Graph:
        compiler, model = GraphCompiler(self.lexicon), self.language_model
        if isinstance(model, NGram):
            return compiler.grammar(automaton(model, self.lexicon.words, 2))
        numbers = np.array([*(self.lexicon.word_numbers[word] for word in model.vocabulary), NULL])
        return compiler.network(model.source, model.target, numbers[model.word], model.language)

    @cached_property
    def _monophone_graph(self) -> Graph:
        return with_contexts(self._graph, right=False)

    @cached_property
    def _triphone_graph(self) -> Graph:
        return with_contexts(self._graph)


def best_guesses(lattices: Sequence[Lattice]) -> list[Hypothesis]:
    """The paths to adapt to."""
    return [hypothesis_of(each, best_path(each, SEARCH_WEIGHTS.of_arcs(each))) for each in lattices]


def _wordless(frames: int) -> Lattice:
    source, target, none = np.array([[0], [1], [NULL]], np.int32)
    times, zero = np.array([0, frames], np.int32), np.zeros(1)
    return Lattice((), times, source, target, none, source, source, none, zero, zero)
