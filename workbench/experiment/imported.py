"""Another recogniser's alignments, N-best lists and lattices, as a first pass."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from workbench.corpora.pronunciations import respell, spelling_of
from workbench.errors import InputError
from workbench.experiment.acoustic import TrainedAcoustics, model_input
from workbench.experiment.data import SPLITS, Data
from workbench.experiment.files import InputFile
from workbench.experiment.first_pass import Alternatives, align_held_out
from workbench.experiment.keys import sealed
from workbench.experiment.stages import stage
from workbench.formats.alignments import read_alignments
from workbench.formats.nbest import ListEntry, read_n_best
from workbench.formats.phone_times import phone_segments, require_within
from workbench.formats.slf import read_slf, slf_files
from workbench.formats.spelling import Spelling
from workbench.frontend.normalise import SpeakerNormaliser
from workbench.hmm.alignment import Aligned, Transcripts
from workbench.hmm.first_pass import Search
from workbench.hmm.timing import is_untimed, timed_lattice, timed_list, untimed_words
from workbench.records.corpus import Utterance, Words
from workbench.records.hypothesis import Hypothesis, Interval
from workbench.records.lattice import Lattice
from workbench.records.lexicon import Lexicon
from workbench.records.ngram import NGram
from workbench.records.speech import FIRST_PASS, HeldOutSet, Speech
from workbench.search.decoder import Weights
from workbench.search.language import covering
from workbench.search.ngram_rescoring import with_language_model

_SCORED_LATTICES = (
    "The lattices of {} have no language scores. Every system uses this run's language model,"
    " averaged with what any posteriors imply."
)
_SCORED_LISTS = (
    "The entries of {} have no language scores. hmm is each list's first, and the other systems use"
    " this run's language model, which may account for some of their gain."
)


@dataclass(frozen=True, eq=False)
class GivenFile:
    """A setting's file or folder, which has an entry for each of some utterances."""

    setting: str
    file: InputFile
    names: Mapping[str, tuple[str, ...]]
    """By id, what an utterance's entry may be called."""

    def entries[Found](self, speech: Speech, by_id: Mapping[str, Found]) -> list[Found | None]:
        stems = Counter(key.rpartition("/")[2] for key in by_id)
        known = {s: v for key, v in by_id.items() if stems[s := key.rpartition("/")[2]] == 1}
        known |= by_id
        names = (self.names[utterance.id] for utterance in speech.utterances)
        return [next((known[name] for name in each if name in known), None) for each in names]

    def required[Found](
        self, speech: Speech, by_id: Mapping[str, Found], *, partly: bool = False
    ) -> list:
        found = self.entries(speech, by_id)
        missing = [u.id for u, entry in zip(speech.utterances, found, strict=True) if entry is None]
        if missing and (not partly or len(missing) == len(found)):
            raise InputError(
                f"{self.setting} ({self.file.path}) has nothing for {len(missing)} of the"
                f" {len(found)} utterances that it is for, such as {', '.join(missing[:3])}. Its"
                f" own ids look like {next(iter(by_id), 'nothing')}. Make the ids and splits agree."
            )
        return found


def names_of(data: Data) -> dict[str, tuple[str, ...]]:
    """Each utterance's id, then the ends of its recording's path that no other shares."""

    def names(utterance: Utterance) -> list[str]:
        folders = utterance.audio.with_suffix("").parts
        return list(dict.fromkeys([utterance.id, *("/".join(folders[-n:]) for n in (3, 2, 1))]))

    found = {u.id: names(u) for split in SPLITS for u in data.utterances(split)}
    uses = Counter(name for each in found.values() for name in each)
    return sealed(
        {id: (id, *(n for n in ends if uses[n] == 1)) for id, (_, *ends) in found.items()}
    )


@stage("reading the corpus")
def given_alignments(
    given: GivenFile, speech: Speech, words: Sequence[Words], lexicon: Lexicon
) -> Aligned:
    """An utterance that the file leaves out has None."""
    found, frames = (
        given.required(speech, _read_alignments(given.file), partly=True),
        speech.frames("mfcc"),
    )
    alignments: list[Hypothesis | None] = []
    for u, said, phones, values in zip(speech.utterances, words, found, frames, strict=True):
        segments = phone_segments(given.setting, u, len(values), phones or [], said, lexicon)
        alignments.append(Hypothesis(said, segments) if len(segments) else None)
    return Aligned.of(frames, alignments)


@stage("reading the corpus", stored=False)
def _read_alignments(file: InputFile) -> dict[str, list[Interval]]:
    return read_alignments(file.path)


@dataclass(frozen=True, eq=False)
class ImportedFirstPass:
    """Reads one set's lists or lattices, and gives them any phone times or language scores."""

    lists: GivenFile | None
    alignments: GivenFile | None
    longest: int
    """The most entries of a list that are used."""
    search: Search
    lexicon_file: InputFile | None
    normaliser: SpeakerNormaliser
    monophones: Callable[[], TrainedAcoustics]
    """Trained only if something lacks phone times."""

    def decode(self, speech: Speech) -> Alternatives:
        return Alternatives(self._heard(speech), *self._read(speech))

    def align(self, dev: HeldOutSet) -> tuple[Speech, Aligned]:
        heard, lexicon = self._heard(dev.speech), self.search.lexicon
        if self.alignments and _has_any(self.alignments, dev.speech):
            return heard, given_alignments(self.alignments, dev.speech, dev.references, lexicon)
        return heard, align_held_out(self.monophones().acoustics.model, heard, lexicon, dev)

    def _heard(self, speech: Speech) -> Speech:
        return speech.with_stream(FIRST_PASS, partial(model_input, speech, self.normaliser))

    @stage("reading the given lists")
    def _read(self, speech: Speech) -> tuple:
        assert self.lists, "only a set that has lists is recognised"
        if self.lists.file.path.is_dir():
            lattices, notes = self._lattices(self.lists, self._heard(speech))
            return lattices, None, tuple(notes)
        lists, notes = self._lists(self.lists, self._heard(speech))
        return None, lists, tuple(notes)

    def _lists(self, given: GivenFile, speech: Speech) -> tuple[list[list[Hypothesis]], list[str]]:
        found = given.required(speech, read_n_best(given.file.path, self._spelling))
        lexicon = self._pronounced({w for entries in found for e in entries for w in e.words})
        notes = []
        if any(entry.language for entries in found for entry in entries):
            found = _with_scaled_language(found)
        else:
            found = _with_language_of(self.search.ngram, found)
            notes.append(_SCORED_LISTS.format(given.setting))

        lists, untimed, aligner = [], {}, Transcripts(lexicon, [])
        for u, entries, values in zip(
            speech.utterances, found, speech.frames(FIRST_PASS), strict=True
        ):
            hypotheses = []
            for rank, e in enumerate(entries[: self.longest], 1):
                segments = phone_segments(
                    given.setting, u, len(values), e.phones or [], e.words, lexicon
                )
                hypotheses.append(Hypothesis(e.words, segments, e.acoustic, e.language))
                if not len(segments):
                    untimed[f"{u.id} entry {rank}"] = set(e.words)
            if not all(len(hypothesis.segments) for hypothesis in hypotheses):
                model = self.monophones().acoustics.model
                hypotheses = timed_list(model, aligner, values, hypotheses)
            lists.append(hypotheses)
        return lists, notes + _unpronounced_note(given.setting, untimed, lexicon)

    def _lattices(self, given: GivenFile, speech: Speech) -> tuple[list[Lattice], list[str]]:
        files, frames = (
            given.required(speech, slf_files(given.file.path)),
            speech.frames(FIRST_PASS),
        )
        read = partial(read_slf, phone_names=self.search.lexicon.phones, spelling=self._spelling)
        lattices, notes = list(map(read, files)), []
        for file, lattice, values in zip(files, lattices, frames, strict=True):
            require_within(str(file), lattice.times[-1], len(values))
        if not any(lattice.language.any() for lattice in lattices):
            lattices = [read(file, from_posteriors=True) for file in files]
            lattices = with_language_model(lattices, self.search.ngram)
            notes.append(_SCORED_LATTICES.format(given.setting))

        lexicon = self._pronounced({word for lattice in lattices for word in lattice.words})
        untimed = {
            u.id: untimed_words(found) for u, found in zip(speech.utterances, lattices, strict=True)
        }
        needs_model = any(is_untimed(lattice).any() for lattice in lattices)
        model = self.monophones().acoustics.model if needs_model else None
        timed = map(
            partial(timed_lattice, model, Transcripts(lexicon, [])), frames, lattices, strict=True
        )
        return list(timed), notes + _unpronounced_note(given.setting, untimed, lexicon)

    @property
    def _lexicon_path(self) -> Path | None:
        return self.lexicon_file.path if self.lexicon_file else None

    @property
    def _spelling(self) -> Spelling:
        return spelling_of(self._lexicon_path)

    def _pronounced(self, words: set[str]) -> Lexicon:
        """The lists' words, which training may never have met."""
        known = self.search.lexicon
        if words and words.isdisjoint(known.words):
            raise InputError(
                f"No word of the given lists is in the vocabulary: they have {min(words)} and the"
                " like. Write words in them, not their numbers."
            )
        return respell(words, known.phones, [known, self._lexicon_path])


@stage("reading the corpus")
def _has_any(given: GivenFile, speech: Speech) -> bool:
    return any(given.entries(speech, _read_alignments(given.file)))


def _unpronounced_note(setting: str, untimed: Mapping[str, set[str]], known: Lexicon) -> list[str]:
    places: dict[str, list[str]] = {}
    for name, words in untimed.items():
        for word in sorted(words - known.pronunciations.keys()):
            places.setdefault(word, []).append(name)
    if not places:
        return []
    named = [
        f"{word} ({first}{f' and {len(rest)} more' if rest else ''})"
        for word, (first, *rest) in places.items()
    ]
    return [
        f"The lexicon lacks {len(places)} word(s) of {setting}, so the second pass hears no"
        f" phones of theirs: {', '.join(named[:10])}{' and others' if named[10:] else ''}."
    ]


def _with_language_of(model: NGram, lists: list[list[ListEntry]]) -> list[list[ListEntry]]:
    model = covering(model, {word for entries in lists for e in entries for word in e.words})
    return [[replace(e, language=model.score(e.words)) for e in entries] for entries in lists]


def _with_scaled_language(lists: list[list[ListEntry]]) -> list[list[ListEntry]]:
    factor = _language_factor(lists)
    return [[replace(e, language=factor * e.language) for e in entries] for entries in lists]


def _language_factor(lists: Sequence[Sequence[ListEntry]]) -> float:
    """What makes the language scores rank hypotheses, under our default weights, as given.

    Kaldi writes them unscaled without saying what weight it used, and HTK writes them scaled.
    """
    pairs = [pair for entries in lists for pair in pairwise(entries)]
    gaps = np.reshape(
        [(a.acoustic - b.acoustic, a.language - b.language) for a, b in pairs], (-1, 2)
    )
    scale = Weights().acoustic_scale
    weights = sorted(range(1, 31), key=lambda weight: abs(weight - 1 / scale))
    return scale * min(weights, key=lambda weight: np.count_nonzero(gaps @ [1, weight] < -0.1))
