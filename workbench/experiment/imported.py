"""The stages that take alignments, N-best lists and lattices from another recogniser."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from workbench.errors import InputError
from workbench.experiment.data import DataStages
from workbench.experiment.stages import stage
from workbench.formats.alignments import read_alignments
from workbench.formats.nbest import read_n_best
from workbench.formats.slf import read_slf
from workbench.hmm.alignment import Aligned
from workbench.records.corpus import Utterance, Words
from workbench.records.hypothesis import FRAME_SECONDS, Hypothesis, Interval
from workbench.records.lattice import Lattice
from workbench.records.lexicon import SILENCE, Lexicon

Found = TypeVar("Found")

_LATTICE_SUFFIXES = (".slf", ".lat", ".slf.gz", ".lat.gz")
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
        return any(_entry_for(u, self._alignment_file()) for u in self.recordings(part))

    @stage("formats", "hmm")
    def given_alignments(self, part: str) -> Aligned:
        """The phone times of ``alignments``. An utterance that it leaves out has None."""
        frames, lexicon = self.cepstra(part), self.lexicon()
        found = self._for_each(part, self._alignment_file(), "alignments", partly=True)
        alignments = [
            Hypothesis(
                u.words, _segments(phones, u.words, lexicon, len(values), f"alignments: {u.id}")
            )
            if phones
            else None
            for u, phones, values in zip(self.utterances(part), found, frames, strict=True)
        ]
        return Aligned.of(frames, alignments)

    @stage("formats")
    def given_lists(self, split: str) -> list[list[Hypothesis]]:
        """The lists as they were read. Entries without phone times have no segments."""
        name, lexicon = f"{split}_lists", self.lexicon()
        found = self._for_each(split, read_n_best(Path(getattr(self._read, name))), name)
        lists = []
        for u, entries, values in zip(
            self.recordings(split), found, self.cepstra(split), strict=True
        ):
            own = []
            for entry in entries or ():
                words = tuple(word.upper() for word in entry.words)
                segments = _segments(
                    entry.phones or [], words, lexicon, len(values), f"{name}: {u.id}"
                )
                own.append(Hypothesis(words, segments, entry.acoustic, entry.language))
            lists.append(own)
        return lists

    @stage("formats")
    def given_lattices(self, split: str) -> list[Lattice]:
        name = f"{split}_lists"
        files = {
            file.name.removesuffix(suffix): file
            for file in Path(getattr(self._read, name)).iterdir()
            for suffix in _LATTICE_SUFFIXES
            if file.name.endswith(suffix)
        }
        return [read_slf(file, self.phones) for file in self._for_each(split, files, name) if file]

    @stage("formats", stored=False)
    def _alignment_file(self) -> dict[str, list[Interval]]:
        return read_alignments(Path(self._read.alignments))

    def _for_each(
        self, part: str, by_id: Mapping[str, Found], parameter: str, *, partly: bool = False
    ) -> list[Found | None]:
        utterances = self.recordings(part)
        found = [_entry_for(utterance, by_id) for utterance in utterances]
        missing = [u.id for u, entry in zip(utterances, found, strict=True) if entry is None]
        if missing and (not partly or len(missing) == len(found)):
            raise InputError(
                f"{parameter} ({getattr(self._read, parameter)}) has nothing for {len(missing)}"
                f" of the {len(found)} {part} utterances, such as {', '.join(missing[:3])}. Its own"
                f" ids look like {next(iter(by_id), 'nothing')}. Make the ids and splits agree."
            )
        return found


def _entry_for(utterance: Utterance, by_id: Mapping[str, Found]) -> Found | None:
    """By the utterance's id, or by as much of its file's path as the key gives."""
    folders = utterance.audio.with_suffix("").parts
    names = [utterance.id, *("/".join(folders[-depth:]) for depth in (3, 2))]
    return next((by_id[name] for name in names if name in by_id), None)


def _segments(
    intervals: Sequence[Interval], words: Words, lexicon: Lexicon, frames: int, where: str
) -> np.ndarray:
    """Phones in frames, with silence in any gaps, and each tied to its word where that is clear."""
    rows: list[list[int]] = []
    reached = 0
    for label, start, end in intervals:
        if label not in lexicon.phone_numbers:
            raise InputError(f"{where} has the phone {label}, which no word of the lexicon has.")
        first, last = round(start / FRAME_SECONDS), round(end / FRAME_SECONDS)
        if last > frames + _SPARE_FRAMES:
            raise InputError(
                f"{where} has a phone that ends at {end:.2f} s, after the utterance's"
                f" {frames * FRAME_SECONDS:.2f} s. Times must count from the utterance's start."
            )
        for phone, until in ((SILENCE, first), (lexicon.phone_numbers[label], last)):
            if min(until, frames) > reached:
                rows.append([phone, reached, reached := min(until, frames), -1])
    segments = np.array(rows, np.int32).reshape(-1, 4)
    spoken = segments[:, 0] != SILENCE
    said = tuple(lexicon.phones[phone] for phone in segments[spoken, 0].tolist())
    segments[spoken, 3] = _word_positions(said, words, lexicon)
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
