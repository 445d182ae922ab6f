"""The stages that take alignments, N-best lists and lattices from another recogniser."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

import numpy as np

from workbench.corpora.pronunciations import respell
from workbench.errors import InputError
from workbench.experiment.data import DataStages
from workbench.experiment.stages import stage
from workbench.formats.alignments import read_alignments
from workbench.formats.labels import phone_number
from workbench.formats.nbest import ListEntry, read_n_best
from workbench.formats.slf import read_slf, slf_files
from workbench.hmm.alignment import Aligned, Transcripts
from workbench.hmm.timing import untimed_words
from workbench.records.corpus import Utterance, Words
from workbench.records.hypothesis import FRAME_SECONDS, Hypothesis, Interval
from workbench.records.lattice import Lattice
from workbench.records.lexicon import SILENCE, Lexicon
from workbench.records.ngram import NGram
from workbench.search.decoder import Weights
from workbench.search.language import covering
from workbench.search.ngram_rescoring import with_language_model

Found = TypeVar("Found")

_SCORED_LATTICES = (
    "The {} lattices have no language scores. Every system uses this run's language model,"
    " averaged with what any posteriors imply."
)
_SCORED_LISTS = (
    "The {} lists have no language scores. hmm is their first entry, and the other systems use"
    " this run's language model, which may account for some of their gain."
)
_SPARE_FRAMES = 10  # front ends disagree by a few frames on where an utterance ends


class ImportStages(DataStages):
    @property
    def imports_lists(self) -> bool:
        """Whether another recogniser's output stands in for the first pass."""
        return self._read.test_lists != "none"

    def has_lists(self, split: str) -> bool:
        return split == "test" or not self.imports_lists or self._read.dev_lists != "none"

    def has_lattices(self, split: str) -> bool:
        return not self.imports_lists or Path(getattr(self._read, f"{split}_lists")).is_dir()

    def has_given_alignments(self, part: str) -> bool:
        return any(self._entries(part, self._alignment_file()))

    @stage("formats", "hmm")
    def given_alignments(self, part: str) -> Aligned:
        """The phone times of ``alignments``. An utterance that it leaves out has None."""
        frames, lexicon = self.cepstra(part), self.lexicon()
        found = self._require(part, self._alignment_file(), "alignments", partly=True)
        alignments: list[Hypothesis | None] = []
        for u, phones, values in zip(self.utterances(part), found, frames, strict=True):
            segments = _segments("alignments", u, len(values), phones or [], u.words, lexicon)
            alignments.append(Hypothesis(u.words, segments) if len(segments) else None)
        return Aligned.of(frames, alignments)

    @stage("formats", "search")
    def given_lists(self, split: str) -> list[list[Hypothesis]]:
        """The lists in their own order. Entries without phone times have no segments."""
        name, found = f"{split}_lists", self._list_entries(split)
        lexicon = self._pronounced({w for entries in found for e in entries for w in e.words})
        if self.has_language_scores(split):
            found = _with_scaled_language(found)
        else:
            found = _with_language_of(self.language_model(self.trained_on(split)), found)
        return [
            [
                Hypothesis(
                    entry.words,
                    _segments(name, u, len(values), entry.phones or [], entry.words, lexicon),
                    entry.acoustic,
                    entry.language,
                )
                for entry in entries
            ]
            for u, entries, values in zip(
                self.recordings(split), found, self.cepstra(split), strict=True
            )
        ]

    @stage("formats", "search")
    def given_lattices(self, split: str) -> list[Lattice]:
        if self.has_language_scores(split):
            return self._lattice_files(split, from_posteriors=False)
        model = self.language_model(self.trained_on(split))
        return with_language_model(self._lattice_files(split, from_posteriors=True), model)

    @stage("formats")
    def has_language_scores(self, split: str) -> bool:
        """Whether the other recogniser wrote any. If not, the run's language model gives them."""
        if self.has_lattices(split):
            return any(
                lattice.language.any()
                for lattice in self._lattice_files(split, from_posteriors=False)
            )
        return any(entry.language for entries in self._list_entries(split) for entry in entries)

    def import_notes(self) -> list[str]:
        """What a reader should know of how the given lists or lattices were completed."""
        notes = []
        for split in filter(self.has_lists, ("dev", "test") if self.imports_lists else ()):
            if not self.has_language_scores(split):
                note = _SCORED_LATTICES if self.has_lattices(split) else _SCORED_LISTS
                notes.append(note.format(split))
            known = self.list_aligner(split).lexicon
            notes += _unpronounced_note(split, self._untimed_words(split), known)
        return notes

    def list_words(self, split: str) -> set[str]:
        """The words of the given lists or lattices, which training may never have met."""
        if not self.has_lists(split):
            return set()
        if self.has_lattices(split):
            return {word for lattice in self.given_lattices(split) for word in lattice.words}
        return {word for entries in self.given_lists(split) for h in entries for word in h.words}

    def list_aligner(self, split: str) -> Transcripts:
        return Transcripts(self._pronounced(self.list_words(split)), [])

    @stage("formats", stored=False)
    def _list_entries(self, split: str) -> list[list[ListEntry]]:
        name = f"{split}_lists"
        lists = read_n_best(Path(getattr(self._read, name)), self.spelling())
        return self._require(split, lists, name)

    @stage("formats", stored=False)
    def _lattice_files(self, split: str, from_posteriors: bool) -> list[Lattice]:
        name = f"{split}_lists"
        files = self._require(split, slf_files(Path(getattr(self._read, name))), name)
        lattices = []
        for file, values in zip(files, self.cepstra(split), strict=True):
            lattice = read_slf(file, self.phones, self.spelling(), from_posteriors=from_posteriors)
            _require_within(str(file), lattice.times[-1], len(values))
            lattices.append(lattice)
        return lattices

    def _untimed_words(self, split: str) -> dict[str, set[str]]:
        """By the name of each lattice or list entry."""
        ids = [utterance.id for utterance in self.recordings(split)]
        if self.has_lattices(split):
            return dict(zip(ids, map(untimed_words, self.given_lattices(split)), strict=True))
        return {
            f"{id} entry {rank}": set(entry.words)
            for id, entries in zip(ids, self.given_lists(split), strict=True)
            for rank, entry in enumerate(entries, 1)
            if not len(entry.segments)
        }

    def _pronounced(self, words: set[str]) -> Lexicon:
        if words and words.isdisjoint(self.lexicon().words):
            raise InputError(
                f"No word of the given lists is in the vocabulary: they have {min(words)} and the"
                " like. Write words in them, not their numbers."
            )
        return respell(words, self.phones, [self.lexicon(), self._lexicon_file()])

    @stage("formats", stored=False)
    def _alignment_file(self) -> dict[str, list[Interval]]:
        return read_alignments(Path(self._read.alignments))

    def _entries(self, part: str, by_id: Mapping[str, Found]) -> list[Found | None]:
        """By id, or else by an end of the recording's path that no other utterance shares."""
        stems = Counter(key.rpartition("/")[2] for key in by_id)
        known = {s: v for key, v in by_id.items() if stems[s := key.rpartition("/")[2]] == 1}
        known |= by_id
        uses = Counter(name for u in self.recordings("train+dev+test") for name in _names(u))
        return [
            next((known[n] for n in _names(u) if n in known and (n == u.id or uses[n] == 1)), None)
            for u in self.recordings(part)
        ]

    def _require(
        self, part: str, by_id: Mapping[str, Found], parameter: str, *, partly: bool = False
    ) -> list:
        found = self._entries(part, by_id)
        pairs = zip(self.recordings(part), found, strict=True)
        missing = [utterance.id for utterance, entry in pairs if entry is None]
        if missing and (not partly or len(missing) == len(found)):
            raise InputError(
                f"{parameter} ({getattr(self._read, parameter)}) has nothing for {len(missing)}"
                f" of the {len(found)} {part} utterances, such as {', '.join(missing[:3])}. Its own"
                f" ids look like {next(iter(by_id), 'nothing')}. Make the ids and splits agree."
            )
        return found


def _names(utterance: Utterance) -> list[str]:
    folders = utterance.audio.with_suffix("").parts
    return list(dict.fromkeys([utterance.id, *("/".join(folders[-n:]) for n in (3, 2, 1))]))


def _unpronounced_note(split: str, untimed: Mapping[str, set[str]], known: Lexicon) -> list[str]:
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
        f"The lexicon lacks {len(places)} word(s) of the {split} lists, so the second pass hears no"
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


def _require_within(where: str, last: int, frames: int) -> None:
    if last > frames + _SPARE_FRAMES:
        raise InputError(
            f"{where} ends at {last * FRAME_SECONDS:.2f} s, but its audio lasts only"
            f" {frames * FRAME_SECONDS:.2f} s. Give times in seconds from the utterance's start."
        )


def _segments(
    source: str,
    u: Utterance,
    frames: int,
    intervals: list[Interval],
    words: Words,
    lexicon: Lexicon,
) -> np.ndarray:
    """Phones in frames, with silence in any gaps, and each tied to its word where that is clear."""
    if not intervals:
        return np.empty((0, 4), np.int32)
    begin, finish = intervals[0].start, intervals[-1].end
    in_recording = begin > u.start - FRAME_SECONDS and finish > (frames + 3) * FRAME_SECONDS
    offset = u.start * in_recording
    _require_within(f"{source}: {u.id}", round((finish - offset) / FRAME_SECONDS), frames)
    rows: list[list[int]] = []
    reached = 0
    for label, start, end in intervals:
        if (phone := phone_number(label, lexicon.phones)) is None:
            raise InputError(
                f"{source}: {u.id} has the phone {label}, which no word of the lexicon has."
                " Give phone times, not word times, and the lexicon that they were made with."
            )
        for said, time in ((SILENCE, start), (phone, end)):
            if (until := min(round((time - offset) / FRAME_SECONDS), frames)) > reached:
                if said == SILENCE and rows and rows[-1][0] == SILENCE:
                    reached = rows.pop()[1]  # a short pause and a silence are one segment here
                rows.append([said, reached, until, -1])
                reached = until
    segments = np.array(rows, np.int32).reshape(-1, 4)
    spoken = segments[:, 0] != SILENCE
    names = tuple(lexicon.phones[phone] for phone in segments[spoken, 0].tolist())
    segments[spoken, 3] = _word_positions(names, words, lexicon)
    return segments


def _word_positions(said: tuple[str, ...], words: Words, lexicon: Lexicon) -> list[int]:
    """The word of each phone, or -1 throughout if no choice of pronunciations spells them."""
    spelt: dict[int, list[int]] = {0: []}
    for position, word in enumerate(words):
        spelt = {
            done + len(variant): positions + [position] * len(variant)
            for done, positions in spelt.items()
            for variant in lexicon.pronunciations.get(word, ())
            if said[done : done + len(variant)] == variant
        }
    return spelt.get(len(said), [-1] * len(said))
