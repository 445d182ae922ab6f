"""Every problem of a corpus at once, before any time is spent on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from workbench.corpora.loading import corpus_lexicon, read_corpus, with_frame_period
from workbench.corpora.phones import load_phones
from workbench.corpora.problems import AudioSurvey, advice, missing_words, refusal, survey_audio
from workbench.corpora.splits import split_corpus
from workbench.errors import InputError
from workbench.formats.listing import SPLITS
from workbench.records.corpus import Corpus, Splits, Utterance
from workbench.records.hypothesis import FRAME_SECONDS
from workbench.records.lexicon import Lexicon

_SHORT_SECONDS = 0.1


@dataclass(frozen=True)
class CorpusReport:
    """Lines of text. Problems stop a run and notes do not."""

    summary: tuple[str, ...]
    problems: tuple[str, ...]
    notes: tuple[str, ...]

    def __str__(self) -> str:
        lines = list(self.summary)
        for title, entries in (("Notes", self.notes), ("Problems", self.problems)):
            if entries:
                lines += ["", f"{title} ({len(entries)}):", *(f"  {entry}" for entry in entries)]
        ending = advice(self.problems) if self.problems else ["No problems."]
        return "\n".join([*lines, "", *ending]).rstrip()


def check_corpus(
    corpus: str,
    lexicon: Path | None = None,
    frame_period: float = FRAME_SECONDS,
    units: str = "words",
) -> CorpusReport:
    """Summarise a corpus and list its problems. Raises only if it cannot be read at all."""
    if units == "phones":
        loaded, problems = load_phones(corpus, lexicon, None, "auto").corpus, list[str]()
    else:
        loaded, problems = read_corpus(corpus, lexicon)
    notes = list(loaded.notes)
    if not problems:
        try:
            notes += split_corpus(loaded, seed=0).notes
        except InputError as error:
            problems.append(str(error))
    audio = survey_audio(with_frame_period(loaded.utterances, frame_period))
    problems += audio.problems
    notes += _oddities(loaded.utterances, audio) + _twin_speakers(loaded.utterances)

    summary = [_describe(loaded.name, loaded.utterances, audio)]
    for split in SPLITS:
        if members := [u for u in loaded.utterances if u.split == split]:
            summary.append(_describe(f"  {split}", members, audio))
    summary.append(f"layout: {loaded.layout}")
    summary.append(f"input: {', '.join(audio.formats) or 'none readable'}")
    if known := corpus_lexicon(loaded):
        summary.append(f"lexicon: {loaded.lexicon or 'cmudict'}, {len(known.words)} words")
        summary.append(f"phones ({len(known.phones)}): {' '.join(known.phones)}")
        trained_on = [u for u in loaded.utterances if u.split != "test"]
        tested_on = [u for u in loaded.utterances if u.split == "test"]
        problems += missing_words(trained_on, known, loaded.lexicon)
        notes += [
            f"{message} Until then it counts as an error."
            for message in missing_words(tested_on, known, loaded.lexicon)
        ]
        notes += _unheard_phones(trained_on, known)
    return CorpusReport(tuple(summary), tuple(problems), tuple(notes))


def require_usable(splits: Splits, corpus: Corpus, lexicon: Lexicon) -> None:
    """Refuse bad audio in any set, and train or dev words that have no pronunciation."""
    trained_on = splits.train + splits.dev
    problems = survey_audio(trained_on + splits.test).problems
    problems += missing_words(trained_on, lexicon, corpus.lexicon)
    if not any(utterance.words for utterance in splits.train):
        problems.append("Every training transcript is empty. Fill in what was said.")
    if problems:
        raise refusal(corpus.name, problems)


def _describe(name: str, utterances: Sequence[Utterance], audio: AudioSurvey) -> str:
    speakers = {u.speaker for u in utterances if u.speaker}
    minutes = sum(audio.seconds.get(u.id, 0.0) for u in utterances) / 60
    words = [word for u in utterances for word in u.words]
    return (
        f"{name}: {len(utterances)} utterances, {len(speakers) or 'no named'} speakers, "
        f"{minutes:.1f} minutes, {len(words)} words ({len(set(words))} distinct)"
    )


def _oddities(utterances: Sequence[Utterance], audio: AudioSurvey) -> list[str]:
    empty = [f"{u.origin or u.audio}: {u.id} has no words." for u in utterances if not u.words]
    return empty + [
        f"{u.origin or u.audio}: {u.id} lasts only {seconds:.3f} s."
        for u in utterances
        if (seconds := audio.seconds.get(u.id, _SHORT_SECONDS)) < _SHORT_SECONDS
    ]


def _twin_speakers(utterances: Sequence[Utterance]) -> list[str]:
    speakers = sorted({u.speaker for u in utterances if u.speaker}, key=lambda s: (s.casefold(), s))
    return [
        f"The speakers {first} and {second} differ only in case, and count as two."
        for first, second in pairwise(speakers)
        if first.casefold() == second.casefold()
    ]


def _unheard_phones(utterances: Sequence[Utterance], lexicon: Lexicon) -> list[str]:
    words = {word for u in utterances for word in u.words}
    variants = (v for word in words for v in lexicon.pronunciations.get(word, ()))
    unheard = sorted(set(lexicon.phones[1:]).difference(*variants))
    return [f"No training word has the phones {' '.join(unheard)}."] if unheard else []
