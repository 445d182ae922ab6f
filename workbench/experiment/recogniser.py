"""A trained system on its own: saved in a run folder, and used on new speech."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.corpora.loading import Speech, gather
from workbench.corpora.problems import measure, missing_words
from workbench.corpora.pronunciations import respell
from workbench.errors import InputError
from workbench.experiment import model_folder, store
from workbench.experiment.recordings import ModelInput, OnProblem, in_batches, refuse
from workbench.formats.lexicon import read_lexicon
from workbench.hmm.alignment import Transcripts
from workbench.hmm.first_pass import Acoustics, Decoded, Search
from workbench.hmm.fit import Alignment
from workbench.records.corpus import Utterance, Words
from workbench.records.frames import Frames
from workbench.records.lexicon import Lexicon
from workbench.search.decoder import Weights
from workbench.segmental.combination import Combination
from workbench.segmental.decision import Decision, Rule, rescore_lattices
from workbench.segmental.rescoring import Rescorer

if TYPE_CHECKING:
    from workbench.experiment.experiment import Experiment

_IMPORTED = (
    "This run rescored another recogniser's lists, so it has no first pass for new speech."
    " Run it again without test_lists."
)
_PLUGGED_IN = (
    "This run's second pass is Python code of its author's, which a run folder never holds."
    " Ask for the first pass (--system hmm), or use Recogniser.of(experiment) in Python."
)


@dataclass(frozen=True, eq=False)
class Transcription:
    """What both passes made of one utterance."""

    utterance: Utterance
    first_pass: Decision
    hybrid: Decision
    """The first pass's again, if the second pass was turned off."""

    @property
    def words(self) -> Words:
        return self.hybrid.words


@dataclass(frozen=True, eq=False)
class SecondPass:
    rescorer: Rescorer
    combination: Combination
    whole_lattices: bool
    first_pass_segments: bool

    def decide(self, decoded: Decoded, rule: Rule, weights: Weights) -> list[Decision]:
        frames, lattices = decoded.frames, decoded.lattices
        if self.whole_lattices:
            rescored = rescore_lattices(self.rescorer, frames, lattices, weights)
            return rule.on_rescored_lattices(*rescored, self.combination)
        lists, fixed = rule.lists(lattices, weights), self.first_pass_segments
        scores = self.rescorer.score_lists(frames, lists, first_pass_segments=fixed)
        return rule.on_lists(lists, scores, self.combination)


@dataclass(frozen=True, eq=False)
class Recogniser:
    """The models and weights that recognised an experiment's test set.

    >>> recogniser = Recogniser.load("runs/demo")  # doctest: +SKIP
    >>> [heard.words for heard in recogniser.transcribe("mine.wav")]  # doctest: +SKIP

    Utterances of one speaker are normalised and adapted together, so the words depend on which
    are given together. One with no speaker stands alone.
    """

    sample_rate: int
    dimensions: int | None
    """Of the precomputed features that it was trained on, or None for audio."""
    search: Search
    acoustics: Acoustics | None
    """None if another recogniser made the first pass."""
    weights: Weights
    rule: Rule
    second_pass: SecondPass | None
    """None if it could not be saved."""
    notes: tuple[str, ...] = ()
    """What whoever uses it should know."""

    @classmethod
    def of(cls, experiment: "Experiment") -> "Recogniser":
        """Train whatever is not yet trained. Under cross-validation, this is the first fold's."""
        part, settings = experiment.trained_on("test"), experiment.parameters
        acoustics, second_pass = None, None
        if not experiment.imports_lists:
            acoustics = experiment.system(part).acoustics
            second_pass = SecondPass(
                experiment.rescorer(part),
                experiment.combination("hybrid"),
                whole_lattices=settings.rescoring == "lattice",
                first_pass_segments=settings.segmentation == "first_pass",
            )
        fold = f"These are the models of one of {settings.folds} folds, which saw part of the data."
        dimensions = measure(experiment.recordings(part)[0]).dimensions
        return cls(
            experiment.sample_rate(), dimensions, experiment.search(part), acoustics,
            experiment.first_pass_weights(), experiment.rule, second_pass,
            (fold,) if settings.folds else (),
        )  # fmt: skip

    def save(self, folder: Path | str) -> None:
        """Write a run's ``model`` folder. A second pass made of a user's own code is left out."""
        try:
            model_folder.write(Path(folder), self)
        except store.NotPlainDataError:
            model_folder.write(Path(folder), replace(self, second_pass=None))

    @classmethod
    def load(cls, run: Path | str) -> "Recogniser":
        """From a run folder, or from its ``model`` folder."""
        return model_folder.read(Path(run).expanduser(), cls)

    @property
    def phones(self) -> tuple[str, ...]:
        """The names for ``Hypothesis.phone_intervals``."""
        return self.search.lexicon.phones

    def with_consensus(self) -> "Recogniser":
        """The same, reporting the words with the fewest expected errors and their confidences."""
        return replace(self, rule=replace(self.rule, consensus=True))

    def transcribe(
        self,
        speech: Speech | Iterable[Speech],
        *,
        one_speaker: bool = False,
        rescore: bool = True,
        on_problem: OnProblem = refuse,
    ) -> list[Transcription]:
        """Recognise audio files, manifests, corpus folders or utterances, in the order given.

        ``on_problem`` hears of unreadable files first, and they are left out if it returns.
        """
        acoustics, second_pass = self._own_acoustics(), self.second_pass if rescore else None
        if rescore and second_pass is None:
            raise InputError(_PLUGGED_IN)
        utterances = gather(speech, transcripts=False)[0]
        if one_speaker:
            utterances = [replace(utterance, speaker="speaker") for utterance in utterances]

        def recognise(batch: Sequence[Utterance], cepstra: Frames) -> Iterable[Transcription]:
            decoded = self.search.recognise(acoustics, cepstra)
            scores = [self.weights.of_arcs(lattice) for lattice in decoded.lattices]
            first = self.rule.on_lattices(decoded.lattices, scores)
            last = second_pass.decide(decoded, self.rule, self.weights) if second_pass else first
            return map(Transcription, batch, first, last)

        return in_batches(recognise, utterances, self._input, on_problem)

    def align(
        self,
        speech: Speech | Iterable[Speech],
        *,
        lexicon: Path | None = None,
        on_problem: OnProblem = refuse,
    ) -> list[tuple[Utterance, Alignment | None]]:
        """The times of known words, and how well they fit.

        None marks an utterance too short for its transcript. A word is looked up in
        ``lexicon``, the run's vocabulary, the corpus's lexicon and cmudict.
        """
        acoustics, own = self._own_acoustics(), self.search.lexicon
        given = read_lexicon(Path(lexicon)) if lexicon else Lexicon({})
        utterances, corpora = gather(speech, known=own.words + given.words)
        files = [corpus.lexicon for corpus in corpora if corpus.lexicon]
        spoken = {word for utterance in utterances for word in utterance.words}
        spelt = respell(spoken, own.phones, [given, own, *files, None])
        source = f"{lexicon or 'a --lexicon'}, spelt in this run's phones"
        if problems := missing_words(utterances, spelt, source):
            on_problem(problems)

        def align(batch: Sequence[Utterance], cepstra: Frames) -> Iterable[tuple]:
            transcripts = Transcripts(spelt, [utterance.words for utterance in batch])
            return zip(batch, acoustics.align(cepstra, transcripts), strict=True)

        usable = [u for u in utterances if all(word in spelt.pronunciations for word in u.words)]
        return in_batches(align, usable, self._input, on_problem)

    @property
    def _input(self) -> ModelInput:
        return ModelInput(self.sample_rate, self.dimensions, self._own_acoustics().normaliser.mean)

    def _own_acoustics(self) -> Acoustics:
        if self.acoustics is None:
            raise InputError(_IMPORTED)
        return self.acoustics
