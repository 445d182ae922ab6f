"""From a corpus's name or path to its record."""

import re
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from workbench.corpora.layouts import LIST_SUFFIXES, list_corpus
from workbench.corpora.named import NAMED_CORPORA
from workbench.corpora.problems import missing_words, refusal, survey_audio
from workbench.corpora.pronunciations import LETTERS, MAX_VOCABULARY, PHONES, pronounce, spelling_of
from workbench.errors import InputError
from workbench.formats.listing import Listing
from workbench.formats.spelling import Spelling
from workbench.formats.words import normalise_words
from workbench.records.corpus import Corpus, Utterance
from workbench.records.lexicon import Lexicon

Source = Utterance | Path | str
"""An utterance, a recording, a file of features, or anything that ``load_corpus`` reads."""

_UNFIT_FOR_ID = re.compile(r"[\s()/\\]")
"""Ids stand inside the parentheses of trn files, and name exported files."""


def load_corpus(
    corpus: str,
    lexicon: Path | None = None,
    *,
    transcripts: bool = True,
    known: Collection[str] = (),
) -> Corpus:
    """Read a corpus's utterances and transcripts.

    The audio is opened only when the corpus is refused, to list its problems with the rest.

    Parameters
    ----------
    corpus : str
        ``demo``, ``an4``, ``fsdd``, or the path of a manifest or a folder.
    lexicon : Path, optional
        Pronunciations to use in place of the corpus's.
    transcripts : bool
        Whether every utterance must have text.
    known : collection of str
        Transcripts take the spelling of these words, and of the lexicon's.

    Returns
    -------
    Corpus
        With its utterances in order of id.
    """
    loaded, problems = read_corpus(corpus, lexicon, transcripts=transcripts, known=known)
    if problems:
        problems += survey_audio(loaded.utterances).problems
        if transcripts and lexicon != PHONES and (spelt := corpus_lexicon(loaded)):
            trained_on = [u for u in loaded.utterances if u.split != "test"]
            problems += missing_words(trained_on, spelt, loaded.lexicon)
        raise refusal(corpus, problems)
    return loaded


def read_corpus(
    corpus: str,
    lexicon: Path | None = None,
    *,
    transcripts: bool = True,
    known: Collection[str] = (),
) -> tuple[Corpus, list[str]]:
    """As much of a corpus as can be read, and the problems of its files' structure."""
    name, listing = _find(str(corpus), transcripts)
    lexicon = lexicon or listing.lexicon
    problems = listing.problems
    try:
        known = {*known, *spelling_of(lexicon).words}
    except InputError as error:
        problems += str(error).splitlines()

    if lexicon and len(known) > MAX_VOCABULARY:
        listing.notes.append(
            f"{lexicon.name} has over {MAX_VOCABULARY:,} words, so only those of the training"
            " text, or of an ARPA language model, can be recognised."
        )

    spelling = spelling_of(LETTERS) if lexicon == LETTERS else Spelling.of(known)
    file_ids = _file_ids({u.audio for u in listing.utterances if not u.id})
    utterances = []
    origins: dict[str, str] = {}
    for listed in listing.utterances:
        id_ = _safe_id(listed.id) if listed.id else file_ids[listed.audio] + _time_suffix(listed)
        if id_ in origins:
            problems.append(
                f"{listed.origin}: duplicate id {id_}, also at {origins[id_]}. "
                "Remove one, or give each its own id."
            )
        origins.setdefault(id_, listed.origin)
        words = (
            listed.words if lexicon == PHONES else normalise_words(" ".join(listed.words), spelling)
        )
        utterances.append(replace(listed, id=id_, words=words))
    if not utterances and not problems:
        problems.append(
            f"{corpus}: has no utterances. Give a manifest with rows, a folder of recordings "
            "with .txt files beside them, or a corpus in one of the manual's layouts."
        )
    utterances.sort(key=lambda utterance: utterance.id)
    return Corpus(name, tuple(utterances), lexicon, tuple(listing.notes), listing.layout), problems


def gather(
    speech: Source | Iterable[Source], *, transcripts: bool = True, known: Collection[str] = ()
) -> tuple[list[Utterance], list[Corpus]]:
    """The utterances of some recordings and corpora, in the order given, and those corpora."""
    items = [speech] if isinstance(speech, Source) else list(speech)
    loose = {Path(i) for i in items if not isinstance(i, Utterance) and not is_corpus(Path(i))}
    ids = _file_ids(loose)
    utterances: list[Utterance] = []
    corpora: list[Corpus] = []
    for item in items:
        if isinstance(item, Utterance):
            utterances.append(item)
        elif Path(item) not in loose:
            corpus = load_corpus(str(item), transcripts=transcripts, known=known)
            utterances += corpus.utterances
            corpora.append(corpus)
        elif transcripts:
            raise InputError(f"{item}: give its folder, with a .txt beside it, or a manifest.")
        else:
            utterances.append(Utterance(ids[Path(item)], Path(item)))
    return utterances, corpora


def is_corpus(path: Path) -> bool:
    """Anything else may be a recording, whose reader says what is wrong."""
    return path.suffix.lower() in LIST_SUFFIXES or path.is_dir() or str(path) in NAMED_CORPORA


def with_frame_period(utterances: Iterable[Utterance], period: float) -> tuple[Utterance, ...]:
    return tuple(
        u if u.frame_period == period else replace(u, frame_period=period) for u in utterances
    )


def corpus_lexicon(corpus: Corpus) -> Lexicon | None:
    """Pronunciations to check the words against, or None if ``read_corpus`` faulted the file."""
    try:
        return pronounce((word for u in corpus.utterances for word in u.words), corpus.lexicon)
    except InputError:
        return None


def _find(corpus: str, transcripts: bool) -> tuple[str, Listing]:
    if corpus in NAMED_CORPORA:
        return corpus, NAMED_CORPORA[corpus]()
    path = Path(corpus).expanduser().absolute()
    if not corpus or not path.exists():
        raise InputError(
            f"corpus '{corpus}': no such file or folder. "
            f"Give a path, or one of {', '.join(NAMED_CORPORA)}."
        )
    return path.stem, list_corpus(path, transcripts)


def _file_ids(files: set[Path]) -> dict[Path, str]:
    """Each file's stem, with its folders where stems clash and a checksum where those do too."""
    namesakes = defaultdict(list)
    for path in files:
        namesakes[_safe_id(path.stem).casefold()].append(path)
    ids = {}
    for paths in namesakes.values():
        if len(paths) == 1:
            ids[paths[0]] = _safe_id(paths[0].stem)
            continue
        levels = zip(*(path.parent.parts for path in paths), strict=False)
        shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
        tails = [Path(*path.parts[shared:]).as_posix() for path in paths]
        names = [_safe_id(tail.rsplit(".", 1)[0]) for tail in tails]
        if len({name.casefold() for name in names}) < len(names):
            names = [f"{_safe_id(tail)}-{zlib.crc32(tail.encode()):08x}" for tail in tails]
        ids.update(zip(paths, names, strict=True))
    return ids


def _safe_id(text: str) -> str:
    return _UNFIT_FOR_ID.sub("_", unicodedata.normalize("NFC", text))


def _time_suffix(utterance: Utterance) -> str:
    """Milliseconds, to tell the parts of one recording apart and keep them in order."""
    if utterance.end is None:
        return f"-{utterance.start * 1000:08.0f}" if utterance.start else ""
    return f"-{utterance.start * 1000:08.0f}-{utterance.end * 1000:08.0f}"
