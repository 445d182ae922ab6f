"""The stages that read the corpus: its sets, vocabulary, language model and cepstra.

A ``part`` is ``train``, ``dev``, ``test``, or ``train+dev`` for the models that are refitted.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from workbench.corpora.check import require_usable
from workbench.corpora.loading import load_corpus
from workbench.corpora.pronunciations import MAX_VOCABULARY, pronounce, spelling_of
from workbench.corpora.splits import fold_corpus, split_corpus
from workbench.errors import InputError
from workbench.experiment.cache import digest
from workbench.experiment.parameter_types import file_named_by
from workbench.experiment.recordings import read_cepstra, usual_rate
from workbench.experiment.stages import Staged, file_digest, note_inputs, stage, untraced
from workbench.formats.addresses import source_file
from workbench.formats.arpa import read_arpa
from workbench.formats.audio import read_audio
from workbench.formats.spelling import Spelling
from workbench.hmm.alignment import Transcripts
from workbench.parallel import parallel_map
from workbench.records.corpus import Corpus, Splits, Utterance
from workbench.records.frames import Frames
from workbench.records.lexicon import Lexicon
from workbench.records.ngram import NGram
from workbench.search.language import estimate, uniform

MAX_PHONES = 300


class DataStages(Staged):
    @stage(stored=False)
    def corpus(self) -> Corpus:
        return load_corpus(self._read.corpus, self._file("lexicon"))

    @stage(stored=False)
    def splits(self) -> Splits:
        """Under cross-validation, this fold's sets. Its held-out speakers are its test set."""
        corpus, folds, seed = self.corpus(), self._read.folds, self._read.seed
        note_inputs("fold")
        if folds:
            return fold_corpus(corpus, folds, seed)[self._fold or 0]
        return split_corpus(corpus, seed)

    def utterances(self, part: str) -> tuple[Utterance, ...]:
        """A set's utterances. Every per-utterance result comes in this order."""
        note_inputs(f"text:{part}")
        return self._members(part)

    def recordings(self, part: str) -> list[Utterance]:
        """The same without their words, so that what reads only these cannot depend on them."""
        note_inputs(f"audio:{part}")
        return [replace(utterance, words=()) for utterance in self._members(part)]

    def trained_on(self, split: str) -> str:
        """The part that trained the models which recognise this split."""
        return "train+dev" if split == "test" and self._read.refit else "train"

    @stage("corpora", "formats")
    def lexicon(self) -> Lexicon:
        """The pronunciations of the words that can be trained on, aligned or recognised."""
        spoken = {word for utterance in self.utterances("train+dev") for word in utterance.words}
        note_inputs("audio:train+dev")
        arpa = self._arpa()
        wanted = spoken.union(arpa.vocabulary if arpa else ())
        with untraced():
            corpus, splits = self.corpus(), self.splits()
        known = pronounce(wanted, self._lexicon_file())
        require_usable(splits, corpus, known)
        if arpa and not known.pronunciations.keys() & set(arpa.vocabulary):
            raise InputError(f"No word of {self._file('language_model')} has a pronunciation.")
        if arpa or not self._searches_whole_lexicon():
            known = Lexicon({w: known.pronunciations[w] for w in known.words if w in wanted})
        if len(known.words) > MAX_VOCABULARY or len(known.phones) > MAX_PHONES:
            raise InputError(
                f"The vocabulary has {len(known.words):,} words and {len(known.phones)} phones; the"
                f" limits are {MAX_VOCABULARY:,} and {MAX_PHONES}. Use less text, fewer phones,"
                " or an ARPA language_model over the words that matter."
            )
        return known

    @stage("corpora", "formats", stored=False)
    def spelling(self) -> Spelling:
        """Respells the words of settings, language models and lists as the lexicon has them."""
        return spelling_of(self._lexicon_file())

    @property
    def phones(self) -> tuple[str, ...]:
        """The phones' names, in the order of their numbers."""
        return self.lexicon().phones

    @stage("search", stored=False)
    def language_model(self, part: str = "train") -> NGram:
        if arpa := self._arpa():
            return arpa
        sentences = [utterance.words for utterance in self.utterances(part)]
        whole = self._searches_whole_lexicon()
        vocabulary = self.lexicon().words if whole else sorted(set().union(*sentences))
        if self._read.language_model == "uniform":
            return uniform(vocabulary)
        return estimate(sentences, vocabulary, self._read.lm_order)

    @stage("formats", "frontend")
    def sample_rate(self) -> int:
        """The rate that nine in ten training recordings reach, so that few have an empty band."""
        self.lexicon()  # lists every problem of the corpus before any one of them stops the run
        if self._read.sample_rate != "auto":
            return self._read.sample_rate // 100 * 100  # so that 10 ms is whole samples
        return usual_rate(self.recordings("train+dev")) // 100 * 100

    def samples(self, utterance: Utterance) -> np.ndarray:
        """An utterance's audio at ``sample_rate()``."""
        return read_audio(utterance.audio, self.sample_rate(), utterance.start, utterance.end)

    @stage("frontend", "formats", stored=False)
    def cepstra(self, part: str) -> Frames:
        """MFCCs before normalisation, or the corpus's own features."""
        if part == "train+dev":
            return self.cepstra("train") + self.cepstra("dev")
        return self._cepstra(part)

    @stage("hmm", "search", stored=False)
    def transcripts(self, part: str) -> Transcripts:
        return Transcripts(self.lexicon(), [utterance.words for utterance in self.utterances(part)])

    @stage("frontend", "formats")
    def _cepstra(self, split: str) -> Frames:
        return read_cepstra(self.recordings(split), self.sample_rate())

    @stage("formats", stored=False)
    def _arpa(self) -> NGram | None:
        path = self._file("language_model")
        return read_arpa(path, self.spelling()) if path else None

    def _searches_whole_lexicon(self) -> bool:
        """A general dictionary only lends pronunciations, and a task's own is its vocabulary."""
        file = self._lexicon_file()
        return file is not None and len(pronounce((), file).words) <= MAX_VOCABULARY

    def _lexicon_file(self) -> Path | None:
        note_inputs("pronunciations:file")
        with untraced():
            return self.corpus().lexicon

    def _file(self, parameter: str) -> Path | None:
        return file_named_by(parameter, getattr(self._read, parameter))

    def _members(self, part: str) -> tuple[Utterance, ...]:
        if not set(part.split("+")) <= {"train", "dev", "test"}:
            raise InputError(f"There is no set called {part!r}. Use train, dev or test.")
        with untraced():
            return sum((getattr(self.splits(), name) for name in part.split("+")), ())

    @stage(stored=False)
    def _file_digests(self) -> dict[Path, str]:
        files = list({source_file(utterance.audio) for utterance in self.corpus().utterances})
        return dict(zip(files, parallel_map(file_digest, files, local=True), strict=True))

    @stage(stored=False)
    def _audio_digest(self, part: str) -> str:
        self.splits()
        files, sources = self._file_digests(), [source_file(u.audio) for u in self._members(part)]
        return digest([
            (u.id, u.speaker, u.start, u.end, files[file], u.audio.name.removeprefix(file.name))
            for u, file in zip(self._members(part), sources, strict=True)
        ])  # fmt: skip

    def _text_digest(self, part: str) -> str:
        return digest([(u.id, u.speaker, u.words) for u in self._members(part)])

    def _pronunciations_digest(self, _: str) -> str | None:
        path = self.corpus().lexicon
        return self._named_file_digest(str(path)) if path else None
