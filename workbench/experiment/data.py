"""From the settings to the corpus's sets, pronunciations and language model."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from workbench.corpora.check import require_usable
from workbench.corpora.loading import load_corpus, with_frame_period
from workbench.corpora.phones import PhoneCorpus, load_phones
from workbench.corpora.problems import measure
from workbench.corpora.pronunciations import LETTERS, MAX_VOCABULARY, PHONES, pronounce, spelling_of
from workbench.corpora.splits import fold_corpus, split_corpus
from workbench.corpora.subsets import Cut, cut_splits
from workbench.errors import InputError
from workbench.experiment.files import FileDigests, InputFile
from workbench.experiment.keys import sealed
from workbench.experiment.parameters import Parameters
from workbench.experiment.recordings import Recordings, usual_rate
from workbench.experiment.stages import stage
from workbench.formats.arpa import read_arpa
from workbench.records.corpus import Corpus, Splits, Utterance
from workbench.records.grammar import Grammar
from workbench.records.hypothesis import Interval
from workbench.records.lexicon import Lexicon
from workbench.records.ngram import NGram
from workbench.records.speech import HeldOutSet, Speech, TrainingSet
from workbench.scoring.edits import equivalence
from workbench.search.language import estimate, uniform
lazy from workbench.formats.grammars import read_grammar

MAX_PHONES = 300
SPLITS = ("train", "dev", "test")


class Inputs:
    """What an experiment and its relatives have read, so that each file is read once."""

    def __init__(self) -> None:
        self.digests = FileDigests()
        self._results: dict[tuple, Any] = {}

    def once[Result](self, read: Callable[..., Result], *arguments: Any) -> Result:
        if (read, arguments) not in self._results:
            self._results[read, arguments] = read(*arguments)
        return self._results[read, arguments]

    def file(self, path: Path | None) -> InputFile | None:
        if path in (LETTERS, PHONES):
            return InputFile(str(path), path, [], self.digests)
        return self.once(InputFile.at, path, self.digests) if path else None


class DataSettings(NamedTuple):
    corpus: str
    lexicon: Path | None
    language_model: Path | None
    sample_rate: int | str
    folds: int
    seed: int
    cut: Cut
    frame_period: float
    phones: tuple[Path | None, Path | str] | None
    """For phone recognition, any given labels and the phone map."""

    @classmethod
    def of(cls, given: Parameters) -> DataSettings:
        lexicon = LETTERS if given.lexicon == "letters" else given.file("lexicon")
        phones = None
        if given.units == "phones":
            phones = given.file("alignments"), given.file("phone_map") or given.phone_map
        files = given.corpus, lexicon, given.file("language_model")
        return cls(
            *files,
            given.sample_rate,
            given.folds,
            given.seed,
            given.pick(Cut),
            given.frame_period,
            phones,
        )


class Data:
    """A corpus cut into its three sets. Under cross-validation, one fold's."""

    def __init__(self, inputs: Inputs, settings: DataSettings, fold: int) -> None:
        self._inputs, self._settings, self._fold = inputs, settings, fold

    @property
    def corpus(self) -> Corpus:
        if phones := self._phones:
            return phones.corpus
        return self._inputs.once(load_corpus, self._settings.corpus, self._settings.lexicon)

    @property
    def scored_as(self) -> dict[str, str]:
        """The class of each phone that the phone map merges for scoring."""
        return self._phones.scored_as if self._phones else {}

    def phone_times(self, *splits: str) -> list[list[Interval]]:
        """In phone recognition, the given times of these sets' utterances, if there are any."""
        return self._inputs.once(self._phone_times, splits)

    @cached_property
    def splits(self) -> Splits:
        """A fold's held-out speakers are its test set."""
        settings = self._settings
        utterances = with_frame_period(self.corpus.utterances, settings.frame_period)
        corpus = replace(self.corpus, utterances=utterances)
        if settings.folds:
            whole = fold_corpus(corpus, settings.folds, settings.seed)[self._fold]
        else:
            whole = split_corpus(corpus, settings.seed)
        return cut_splits(whole, settings.cut, settings.seed)

    def utterances(self, split: str) -> tuple[Utterance, ...]:
        if split not in SPLITS:
            raise InputError(f"There is no set called {split!r}. Use train, dev or test.")
        return getattr(self.splits, split)

    @property
    def lexicon_file(self) -> InputFile | None:
        return self._inputs.file(self.corpus.lexicon)

    @cached_property
    def lexicon(self) -> Lexicon:
        """The pronunciations of the words that can be trained on, aligned or recognised."""
        audio = [self._recordings[split].contents for split in SPLITS]
        found = _checked_lexicon(
            self.corpus.name, self.splits, audio, self.lexicon_file, self._model_file
        )
        return sealed(found)  # by its contents, so that no model depends on the test set

    @cached_property
    def sample_rate(self) -> int:
        """In Hz, and such that 10 ms is whole samples."""
        _ = self.lexicon  # lists every problem of the corpus before any one of them stops the run
        rate = self._settings.sample_rate
        if isinstance(rate, str):
            rate = usual_rate(self._recordings["train"] + self._recordings["dev"])
        return rate // 100 * 100

    @cached_property
    def dimensions(self) -> int | None:
        """Of the corpus's precomputed features, or None for audio."""
        return measure(self.splits.train[0]).dimensions

    def speech(self, split: str) -> Speech:
        """A set's audio and features, without its words."""
        return self.training_set().speech if split == "train" else self.held_out(split).speech

    def recordings(self, split: str) -> Recordings:
        return self._recordings[split]

    def training_set(self, *, refit: bool = False) -> TrainingSet:
        """The training speakers, or with ``refit`` the dev speakers too."""
        return self._inputs.once(self._training_set, refit)

    def held_out(self, split: str) -> HeldOutSet:
        if split not in ("dev", "test"):
            raise InputError(f"{split!r} is no held-out set. Use dev or test.")
        return self._inputs.once(self._held_out, split)

    def language_model(self, kind: str, order: int, *, refit: bool = False) -> NGram | Grammar:
        if self._model_file:
            return _read_model(self._model_file, self.lexicon_file)
        return _estimate(self.training_set(refit=refit), 0 if kind == "uniform" else order)

    def same_words(self, groups: tuple[str, ...]) -> dict[str, str]:
        """From groups such as ``O=OH``, each word's stand-in, spelt as the lexicon has them."""
        spelling = self._inputs.once(spelling_of, self.corpus.lexicon if groups else None)
        declared = [map(spelling, group.split("=")) for group in groups]
        return equivalence([*declared, *self.scored_as.items()])

    @property
    def _phones(self) -> PhoneCorpus | None:
        corpus, lexicon, *_, phones = self._settings
        return self._inputs.once(load_phones, corpus, lexicon, *phones) if phones else None

    def _phone_times(self, splits: tuple[str, ...]) -> list[list[Interval]]:
        if not (times := self._phones and self._phones.times):
            return []
        return sealed([times[u.id] for split in splits for u in self.utterances(split)])

    @property
    def _model_file(self) -> InputFile | None:
        return self._inputs.file(self._settings.language_model)

    @cached_property
    def _recordings(self) -> dict[str, Recordings]:
        return {s: Recordings.of(self.utterances(s), self._inputs.digests) for s in SPLITS}

    def _training_set(self, refit: bool) -> TrainingSet:
        splits = SPLITS[: 1 + refit]
        words = [u.words for split in splits for u in self.utterances(split)]
        whole = _is_vocabulary(self.lexicon_file)
        vocabulary = self.lexicon.words if whole else tuple(sorted(set().union(*words)))
        first, *others = (self._recordings[split] for split in splits)
        speech = first.speech(self.sample_rate, *others)
        return sealed(TrainingSet(speech, words, self.lexicon, vocabulary))

    def _held_out(self, split: str) -> HeldOutSet:
        references = sealed([utterance.words for utterance in self.utterances(split)])
        return HeldOutSet(sealed(self._recordings[split].speech(self.sample_rate)), references)


@stage("reading the corpus")
def _checked_lexicon(
    name: str, splits: Splits, audio: list[str], file: InputFile | None, model: InputFile | None
) -> Lexicon:
    """``audio`` holds the digests of the recordings, all of which are read for faults."""
    given = _read_model(model, file) if model else None
    sayable = given.vocabulary if given else ()
    wanted = {word for u in splits.train + splits.dev for word in u.words}.union(sayable)
    path = file.path if file else None
    known = pronounce(wanted, path)
    require_usable(splits, Corpus(name, (), path), known)
    lacking = [word for word in sayable if word not in known.pronunciations]
    if model and lacking and isinstance(given, Grammar):
        raise InputError(
            f"{model.path}: {', '.join(lacking)} cannot be pronounced. Add them to the lexicon,"
            " or take them out of the grammar."
        )
    if model and len(lacking) == len(sayable):
        raise InputError(f"No word of {model.path} has a pronunciation.")
    if model or not _is_vocabulary(file):
        known = Lexicon({w: known.pronunciations[w] for w in known.words if w in wanted})
    if len(known.words) > MAX_VOCABULARY or len(known.phones) > MAX_PHONES:
        raise InputError(
            f"The vocabulary has {len(known.words):,} words and {len(known.phones)} phones; the"
            f" limits are {MAX_VOCABULARY:,} and {MAX_PHONES}. Use less text, fewer phones,"
            " or an ARPA language_model over the words that matter."
        )
    return known


def _is_vocabulary(file: InputFile | None) -> bool:
    """A general dictionary only lends pronunciations, and a task's own is its vocabulary."""
    return file is not None and 0 < len(pronounce((), file.path).words) <= MAX_VOCABULARY


@stage("preparing the search", stored=False)
def _read_model(file: InputFile, lexicon: InputFile | None) -> NGram | Grammar:
    spelling = spelling_of(lexicon.path if lexicon else None)
    return read_grammar(file.path, spelling) or read_arpa(file.path, spelling)


@stage("preparing the search", stored=False)
def _estimate(training: TrainingSet, order: int) -> NGram:
    if not order:
        return uniform(training.vocabulary)
    return estimate(training.words, training.vocabulary, order)
