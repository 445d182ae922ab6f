"""A corpus for phone recognition, whose words are phones."""

from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from workbench.corpora import timit
from workbench.corpora.loading import load_corpus
from workbench.corpora.problems import missing_words, refusal
from workbench.corpora.pronunciations import PHONES, pronounce
from workbench.errors import InputError
from workbench.formats.alignments import entries_for, read_alignments
from workbench.formats.phone_map import PhoneMap, parse_phone_map, read_phone_map
from workbench.records.corpus import Corpus, Utterance, Words
from workbench.records.hypothesis import Interval
from workbench.records.lexicon import SILENCE_NAME


class PhoneCorpus(NamedTuple):
    corpus: Corpus
    times: dict[str, list[Interval]]
    """Each utterance's given phones, silence included. Empty if there are no labels."""
    scored_as: dict[str, str]


def load_phones(
    name: str, lexicon: Path | None, labels: Path | None, phone_map: Path | str
) -> PhoneCorpus:
    """The phones of the labels, or else of the lexicon's words, or else the transcripts' tokens.

    ``phone_map`` is a file, ``none``, or ``auto`` for TIMIT's own and otherwise none.
    """
    corpus = load_corpus(name, PHONES, transcripts=not labels)
    merging = read_phone_map(phone_map) if isinstance(phone_map, Path) else PhoneMap({}, {})
    if corpus.layout == "TIMIT":
        corpus = timit.standard_sets(corpus)
        if phone_map == "auto":
            merging = parse_phone_map(timit.PHONE_MAP, "TIMIT's map")
    times: dict[str, list[Interval]] = {}
    if labels or any(utterance.labels for utterance in corpus.utterances):
        given = _labelled(corpus, labels)
        times = {id: _mapped(intervals, merging) for id, intervals in given.items()}
        said = {id: tuple(each.label for each in intervals) for id, intervals in given.items()}
        source = "the labels"
    elif (words := load_corpus(name, lexicon)).lexicon:
        said, source = _pronounced(words), "each word's first pronunciation"
    else:
        said, source = {u.id: u.words for u in corpus.utterances}, "the transcripts, as written"
    if isinstance(phone_map, Path) and merging.trained_as.keys().isdisjoint(chain(*said.values())):
        raise InputError(
            f"{phone_map}: maps no label of the corpus. Write the labels as the corpus does, in"
            " the first column and without quotes."
        )
    utterances = tuple(replace(u, words=_spoken(said[u.id], merging)) for u in corpus.utterances)
    note = f"The words are phones, from {source}, so every WER is a phone error rate (PER)."
    corpus = replace(corpus, utterances=utterances, notes=(*corpus.notes, note))
    return PhoneCorpus(corpus, times, merging.scored_as)


def _labelled(corpus: Corpus, labels: Path | None) -> dict[str, list[Interval]]:
    problems: list[str] = []

    def own(utterance: Utterance) -> list[Interval] | None:
        return entries_for([utterance], {utterance.audio.stem: files[utterance.labels]})[0]

    files: dict[Path | None, list[Interval]] = {None: []}
    for path in () if labels else sorted({u.labels for u in corpus.utterances if u.labels}):
        try:
            [files[path]] = read_alignments(path).values()
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise refusal(corpus.name, problems)
    utterances = corpus.utterances
    found = (
        entries_for(utterances, read_alignments(labels)) if labels else list(map(own, utterances))
    )
    place = f"Add them to {labels}" if labels else "Add its label file"
    problems = [
        f"{u.origin or u.audio}: {u.id} has no phone times. {place}."
        for u, entry in zip(utterances, found, strict=True)
        if not entry
    ]
    if problems:
        raise refusal(corpus.name, problems)
    return {u.id: entry for u, entry in zip(utterances, found, strict=True) if entry}


def _pronounced(corpus: Corpus) -> dict[str, Words]:
    known = pronounce({word for u in corpus.utterances for word in u.words}, corpus.lexicon)
    if problems := missing_words(corpus.utterances, known, corpus.lexicon):
        raise refusal(corpus.name, problems)
    return {
        u.id: tuple(phone for word in u.words for phone in known.pronunciations[word][0])
        for u in corpus.utterances
    }


def _spoken(labels: Words, merging: PhoneMap) -> Words:
    return tuple(phone for phone in map(merging.phone, labels) if phone and phone != SILENCE_NAME)


def _mapped(intervals: list[Interval], merging: PhoneMap) -> list[Interval]:
    """A dropped label's time goes to the phone before it."""
    kept: list[Interval] = []
    for interval in intervals:
        if phone := merging.phone(interval.label):
            kept.append(interval._replace(label=phone))
        elif kept:
            kept[-1] = kept[-1]._replace(end=interval.end)
    return kept
