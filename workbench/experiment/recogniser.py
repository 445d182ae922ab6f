"""A first pass and a second pass: the one way from speech to words, saved with every run."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from workbench.corpora.loading import Source, gather, with_frame_period
from workbench.corpora.problems import missing_words
from workbench.corpora.pronunciations import respell
from workbench.errors import InputError
from workbench.experiment import model_folder, store
from workbench.experiment.batches import ModelInput, OnProblem, as_recording, in_batches, refuse
from workbench.experiment.encoded import EncoderFrontEnd
from workbench.experiment.first_pass import Alternatives, FirstPass, TrainedFirstPass
from workbench.experiment.long_recordings import (
    LONGEST_ALIGNED,
    LONGEST_RECOGNISED,
    in_pieces,
    joined_alignment,
    joined_decision,
    pieces_of,
    with_transcript,
)
from workbench.experiment.second_pass import SecondPass
from workbench.formats.lexicon import read_lexicon
from workbench.hmm.alignment import Transcripts
from workbench.hmm.first_pass import Search
from workbench.hmm.fit import Alignment
from workbench.records.corpus import Utterance, Words
from workbench.records.hypothesis import FRAME_SECONDS
from workbench.records.lexicon import Lexicon
from workbench.records.speech import Speech
from workbench.search.decoder import Beams, Weights
from workbench.search.language import estimate
from workbench.segmental.decision import Decision, Rule

_IMPORTED = (
    "This run rescored another recogniser's lists, so it has no first pass for new speech."
    " Run it again without test_lists."
)
_PLUGGED_IN = (
    "This run's second pass is Python code of its author's, which a run folder never holds."
    " Ask for the first pass (--system hmm), or use Recogniser.of(experiment) in Python."
)


class _Builds(Protocol):
    def recogniser(self) -> Recogniser: ...


@dataclass(frozen=True, eq=False)
class Transcription:
    """What both passes made of one utterance.

    Attributes
    ----------
    utterance : Utterance
    first_pass, hybrid : Decision
        Each has ``words``, the ``best`` path with its times, and any ``confidences``. With no
        second pass, the two are the same.
    """

    utterance: Utterance
    first_pass: Decision
    hybrid: Decision

    @property
    def words(self) -> Words:
        return self.hybrid.words


@dataclass(frozen=True, eq=False)
class Recogniser:
    """The models and weights that recognise speech, in evaluation and afterwards.

    Utterances of one speaker are normalised and adapted together, so the words depend on which
    are given together. One with no speaker stands alone.

    Attributes
    ----------
    sample_rate : int
        In Hz. Other audio is resampled to it.
    dimensions : int or None
        Of the precomputed features that it was trained on, or None for audio.
    phones : tuple of str
        The names for ``Hypothesis.phone_intervals``.
    first_pass, second_pass
        Either is None if it could not be saved: another recogniser's lists, or a user's own code.
    weights : Weights
        The first pass's acoustic scale and word penalty.
    rule : Rule
        The length of the lists, the words that count as one, and whether to decode by consensus.
    notes : tuple of str
        What whoever uses it should know.
    encoder : EncoderFrontEnd or None
        The pretrained encoder that either pass hears, by name and by a digest of its weights.
    mean_cepstra : ndarray or None
        Of the training speech. Audio that lacks much of its band is refused, unless this is None.
    frame_period : float
        In seconds, of feature files that do not record it.

    Examples
    --------
    >>> recogniser = Recogniser.load("runs/demo")  # doctest: +SKIP
    >>> [heard.words for heard in recogniser.transcribe("mine.wav")]  # doctest: +SKIP
    """

    sample_rate: int
    dimensions: int | None
    phones: tuple[str, ...]
    first_pass: FirstPass | None
    weights: Weights
    rule: Rule
    second_pass: SecondPass | None
    notes: tuple[str, ...] = ()
    encoder: EncoderFrontEnd | None = None
    mean_cepstra: np.ndarray | None = None
    frame_period: float = FRAME_SECONDS

    def recognise(self, speech: Speech) -> list[Transcription]:
        """Both passes over a ``Speech``, with one result for each of its utterances."""
        if self.first_pass is None:
            raise InputError(_IMPORTED)
        return self.decide(self.first_pass.decode(self._with_encoder(speech)))

    def decide(self, alternatives: Alternatives) -> list[Transcription]:
        """The same, from the first pass's lattices or lists."""
        first = last = alternatives.best(
            self.weights, self.rule.same, consensus=self.rule.consensus
        )
        if self.second_pass:
            last = self.second_pass.decide(alternatives, self.rule, self.weights)
        return list(map(Transcription, alternatives.speech.utterances, first, last, strict=True))

    def transcribe(
        self,
        speech: Source | Iterable[Source] | np.ndarray,
        sample_rate: int | None = None,
        *,
        one_speaker: bool = False,
        rescore: bool = True,
        on_problem: OnProblem = refuse,
    ) -> list[Transcription]:
        """Recognise new speech.

        Parameters
        ----------
        speech : path, Utterance, a list of either, or ndarray
            Audio files, manifests or corpus folders; or samples, of shape (samples,) or (samples,
            channels), as floats in [-1, 1], int16 or int32.
        sample_rate : int
            Of the samples, in Hz. Files give their own.
        one_speaker : bool
            Normalise and adapt to all the speech together.
        rescore : bool
            With False, stop after the first pass.
        on_problem : callable
            Hears of unusable files, as lists of messages. They are left out if it returns.

        Returns
        -------
        list of Transcription
            In the order given.
        """
        expected = self._expected_input()
        if rescore and self.second_pass is None:
            raise InputError(_PLUGGED_IN)
        if isinstance(speech, np.ndarray):
            with as_recording(speech, sample_rate) as path:
                return self.transcribe(path, rescore=rescore, on_problem=on_problem)
        utterances = list(
            with_frame_period(gather(speech, transcripts=False)[0], self.frame_period)
        )
        if one_speaker:
            utterances = [replace(utterance, speaker="speaker") for utterance in utterances]
        wanted = self if rescore else replace(self, second_pass=None)
        wholes = [(u, pieces_of(u, expected, LONGEST_RECOGNISED)) for u in utterances]
        return [
            Transcription(
                whole,
                joined_decision(whole, [(piece, first) for piece, (first, _) in parts]),
                joined_decision(whole, [(piece, last) for piece, (_, last) in parts]),
            )
            for whole, parts in in_pieces(wanted._decisions, wholes, expected, on_problem)
        ]

    def align(
        self,
        speech: Source | Iterable[Source],
        *,
        lexicon: Path | None = None,
        on_problem: OnProblem = refuse,
    ) -> list[tuple[Utterance, Alignment | None]]:
        """Find the times of known words, and how well they fit.

        Parameters
        ----------
        speech : path, Utterance or a list of either
            Manifests, corpus folders or utterances, with their transcripts.
        lexicon : Path
            More pronunciations. A word is looked up in it, the run's vocabulary, the corpus's
            lexicon and cmudict, in that order.
        on_problem : callable
            As for ``transcribe``, and for words with no pronunciation.

        Returns
        -------
        list of (Utterance, Alignment or None)
            None marks an utterance that is too short for its transcript.
        """
        first_pass = self._trained_first_pass()
        known = first_pass.search.lexicon
        given = read_lexicon(Path(lexicon)) if lexicon else Lexicon({})
        utterances, corpora = gather(speech, known=known.words + given.words)
        files = [corpus.lexicon for corpus in corpora if corpus.lexicon]
        spoken = {word for utterance in utterances for word in utterance.words}
        spelt = respell(spoken, known.phones, [given, known, *files, None])
        source = f"{lexicon or 'a --lexicon'}, spelt in this run's phones"
        if problems := missing_words(utterances, spelt, source):
            on_problem(problems)

        def align(batch: Speech) -> list[Alignment | None]:
            transcripts = Transcripts(spelt, [utterance.words for utterance in batch.utterances])
            features = first_pass.acoustics.features(self._with_encoder(batch))
            return first_pass.acoustics.align(features, transcripts)

        utterances = list(with_frame_period(utterances, self.frame_period))
        usable = [u for u in utterances if all(word in spelt.pronunciations for word in u.words)]
        wholes = [(u, self._pieces_to_align(u, spelt)) for u in usable]
        found = in_pieces(align, wholes, self._expected_input(), on_problem)
        return [(whole, joined_alignment(whole, parts)) for whole, parts in found]

    def with_consensus(self) -> Recogniser:
        """The same, reporting the words with the fewest expected errors and their confidences."""
        _ = self._trained_first_pass().search.ngram  # refuses a grammar
        return replace(self, rule=replace(self.rule, consensus=True))

    @classmethod
    def of(cls, experiment: _Builds) -> Recogniser:
        """The hybrid that recognises an experiment's test set, or its first fold's."""
        return experiment.recogniser()

    def save(self, folder: Path | str) -> None:
        """Write a run's ``model`` folder. A pass that is not plain data is left out."""
        saved = self
        if not isinstance(self.first_pass, TrainedFirstPass):
            saved = replace(self, first_pass=None, second_pass=None)
        fields: dict[str, Any] = {name: getattr(saved, name) for name in store.field_names(saved)}
        try:
            model_folder.write(Path(folder), fields)
        except store.NotPlainDataError:
            model_folder.write(Path(folder), fields | {"second_pass": None})

    @classmethod
    def load(cls, run: Path | str) -> Recogniser:
        """Open a run folder, or its ``model`` folder. No code is run from it."""
        return model_folder.read(Path(run).expanduser(), cls)

    def _decisions(self, speech: Speech) -> list[tuple[Decision, Decision]]:
        return [(heard.first_pass, heard.hybrid) for heard in self.recognise(speech)]

    def _pieces_to_align(self, whole: Utterance, lexicon: Lexicon) -> list[Utterance]:
        """A long recording is first recognised with a bigram of its own transcript."""
        expected, trained = self._expected_input(), self._trained_first_pass()
        if len(pieces := pieces_of(whole, expected, LONGEST_ALIGNED)) == 1:
            return [whole]
        bigram = estimate([whole.words], sorted(set(whole.words)), 2)
        search = Search(lexicon, bigram, Beams(trained.search.beams.search, 0.0))
        first_pass = TrainedFirstPass(search, trained.acoustics)
        guide = replace(self, first_pass=first_pass, rule=Rule(1, {}, False), second_pass=None)
        # Any fault is reported when the pieces are aligned.
        heard = in_batches(
            guide._decisions, pieces if whole.words else [], expected, lambda _: None
        )
        words = [heard[i][0].words if i in heard else () for i in range(len(pieces))]
        return with_transcript(whole, list(zip(pieces, words, strict=True)))

    def _trained_first_pass(self) -> TrainedFirstPass:
        if not isinstance(self.first_pass, TrainedFirstPass):
            raise InputError(_IMPORTED)
        return self.first_pass

    def _expected_input(self) -> ModelInput:
        self._trained_first_pass()
        return ModelInput(self.sample_rate, self.dimensions, self.mean_cepstra)

    def _with_encoder(self, speech: Speech) -> Speech:
        return self.encoder.added_to(speech) if self.encoder else speech
