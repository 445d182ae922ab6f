"""Word error rates, with intervals and a paired test over speakers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from workbench.errors import InputError
from workbench.records.corpus import Utterance, Words
from workbench.scoring.intervals import difference_interval, rate_interval
from workbench.scoring.permutation import FEWEST_UNITS, LEVEL, sign_flip_p_value
lazy from workbench.scoring.edits import count_errors

_LEAST_P = 0.001

Unit = Literal["speakers", "utterances"]


@dataclass(frozen=True, eq=False)
class Score:
    """One system's word errors by utterance, with their rate (WER) and its 95% interval.

    ``wer`` and ``interval`` are in percent.

    Parameters
    ----------
    ids : tuple of str
        The utterances.
    speakers : tuple of str or None
        Each one's speaker, if known.
    words : ndarray of int, shape (utterances,)
        The length of each reference.
    counts : ndarray of int, shape (utterances, 3)
        Substitutions, deletions and insertions.
    """

    ids: tuple[str, ...]
    speakers: tuple[str | None, ...]
    words: np.ndarray
    counts: np.ndarray

    @property
    def errors(self) -> int:
        return int(self.counts.sum())

    @property
    def total_words(self) -> int:
        return int(self.words.sum())

    @property
    def substitutions(self) -> int:
        return int(self.counts[:, 0].sum())

    @property
    def deletions(self) -> int:
        return int(self.counts[:, 1].sum())

    @property
    def insertions(self) -> int:
        return int(self.counts[:, 2].sum())

    @property
    def wer(self) -> float:
        """In percent. References with no words at all count as one word."""
        return 100 * self.errors / max(self.total_words, 1)

    @property
    def unit(self) -> Unit:
        """What is taken as independent. One speaker's errors are not."""
        return "speakers" if len(set(self.speakers) - {None}) > 1 else "utterances"

    @property
    def sample_size(self) -> int:
        """The number of units. Unnamed utterances may all be one person's, and count as one."""
        return len(set(self._unit_names))

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        """The 95% interval of the WER. One utterance has none."""
        if self.sample_size < 2:
            return None
        low, high = rate_interval(self._evidence(self.counts.sum(1)), self._evidence(self.words))
        return 100 * low, 100 * high

    def by_unit(self, values: np.ndarray) -> np.ndarray:
        """Sum a count for each utterance into one for each unit."""
        units = np.unique(self._unit_names, return_inverse=True)[1]
        return np.bincount(units, values).astype(np.int64)

    def by_speaker(self) -> dict[str, Score]:
        """Each speaker's own score, in order of name."""
        places: dict[str, list[int]] = {}
        for place, speaker in enumerate(self.speakers):
            places.setdefault(speaker or "", []).append(place)
        return {
            name: Score(
                tuple(self.ids[i] for i in own),
                (name,) * len(own),
                self.words[own],
                self.counts[own],
            )
            for name, own in sorted(places.items())
        }

    def summary(self) -> dict[str, Any]:
        return {
            "errors": self.errors,
            "words": self.total_words,
            "substitutions": self.substitutions,
            "deletions": self.deletions,
            "insertions": self.insertions,
            "wer": self.wer,
            "interval": self.interval and list(self.interval),
            "unit": self.unit,
            "sample_size": self.sample_size,
        }

    def __str__(self) -> str:
        return f"{self.wer:.1f}% ({interval_text(self.interval)}), {self.errors}/{self.total_words}"

    @property
    def _unit_names(self) -> Sequence[str]:
        return [name or "" for name in self.speakers] if self.unit == "speakers" else self.ids

    def _evidence(self, values: np.ndarray) -> np.ndarray:
        """Folds can share dev utterances, and scoring one again adds no new words."""
        return self.by_unit(values) * len(set(self.ids)) / len(self.ids)


@dataclass(frozen=True)
class PairedTest:
    """Whether two systems differ by more than the choice of test speakers explains."""

    difference: float
    """In WER points, the other system minus the baseline."""
    interval: tuple[float, float] | None
    p_value: float
    """Two-sided and exact."""
    unit: Unit
    sample_size: int


def score(
    utterances: Sequence[Utterance],
    hypotheses: Mapping[str, Words],
    same: Mapping[str, str] | None = None,
) -> Score:
    """Score a set's hypotheses against its transcripts.

    Parameters
    ----------
    utterances : sequence of Utterance
        With their reference words and speakers.
    hypotheses : mapping of str to tuple of str
        Words by utterance id. An utterance with none has all its words deleted.
    same : mapping of str to str, optional
        Words that it maps together count as equal.

    Returns
    -------
    Score
        With ``wer`` and its ``interval`` in percent.
    """
    counts = [count_errors(u.words, [hypotheses.get(u.id, ())], same) for u in utterances]
    return Score(
        ids=tuple(u.id for u in utterances),
        speakers=tuple(u.speaker for u in utterances),
        words=np.array([len(u.words) for u in utterances], np.int64),
        counts=np.array(counts, np.int64).reshape(-1, 3),
    )


def paired_test(baseline: Score, other: Score) -> PairedTest:
    """Test whether two systems' WERs differ, by an exact paired permutation test.

    It swaps the systems' errors speaker by speaker, or utterance by utterance if fewer than two
    speakers are named.

    Parameters
    ----------
    baseline, other : Score
        Of the same utterances, in any order.

    Returns
    -------
    PairedTest
        ``other`` minus ``baseline`` in WER points, its 95% interval, and the two-sided p-value.
    """
    if sorted(baseline.ids) != sorted(other.ids):
        raise InputError("A paired test needs two systems scored on the same utterances.")
    labelled = baseline if baseline.unit == "speakers" else other
    extra = _errors_in_order(other, labelled.ids) - _errors_in_order(baseline, labelled.ids)
    p_value, interval = sign_flip_p_value(labelled.by_unit(extra)), None
    if labelled.sample_size > 1:
        differences, words, changes = map(labelled._evidence, (extra, labelled.words, abs(extra)))
        low, high = difference_interval(differences, words, changes=changes.sum(), p_value=p_value)
        interval = 100 * low, 100 * high
    return PairedTest(
        difference=100 * int(extra.sum()) / max(labelled.total_words, 1),
        interval=interval,
        p_value=p_value,
        unit=labelled.unit,
        sample_size=labelled.sample_size,
    )


def verdict(p_value: float, sample_size: int, unit: str) -> str:
    """What a paired test shows, as a sentence."""
    if sample_size < FEWEST_UNITS:
        return too_few(sample_size, unit)
    finding = "finds the difference significant"
    if p_value >= LEVEL:
        finding = "cannot tell the difference from chance"
    figure = f"= {p_text(p_value)}" if p_value >= _LEAST_P else f"< {_LEAST_P}"
    return f"The paired test over {sample_size} {unit} {finding} (p {figure})."


def too_few(sample_size: int, unit: str) -> str:
    return (
        f"Too few {unit} for any difference to reach p < {LEVEL}: the paired test needs"
        f" {FEWEST_UNITS} and has {sample_size}."
    )


def p_text(p_value: float) -> str:
    return f"{p_value:.3g}" if p_value >= _LEAST_P else f"<{_LEAST_P}"


def interval_text(interval: Sequence[float] | None, style: str = ".1f") -> str:
    return " to ".join(format(end, style) for end in interval) if interval else "no interval"


def _errors_in_order(score: Score, ids: Sequence[str]) -> np.ndarray:
    """The sorts are stable because an id comes again when folds share dev utterances."""
    errors = np.empty(len(ids), np.int64)
    wanted, present = (np.argsort(order, kind="stable") for order in (ids, score.ids))
    errors[wanted] = score.counts.sum(axis=1)[present]
    return errors
