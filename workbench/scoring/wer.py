"""Word error rates, with bootstrap intervals and a paired test (Bisani and Ney, 2004)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from workbench.errors import InputError
from workbench.records.corpus import Utterance, Words
from workbench.scoring.edits import count_errors

MIN_SPEAKERS = 8
"""With fewer, the bootstrap draws utterances."""
RESAMPLES = 10_000

Unit = Literal["speakers", "utterances"]


@dataclass(frozen=True, eq=False)
class Score:
    """One system's errors, a row for each utterance."""

    ids: tuple[str, ...]
    speakers: tuple[str | None, ...]
    words: np.ndarray
    """The length of each reference."""
    counts: np.ndarray
    """(utterances, 3): substitutions, deletions and insertions."""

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
        """What the bootstrap draws. One speaker's errors are not independent of each other."""
        speakers = set(self.speakers)
        return "utterances" if None in speakers or len(speakers) < MIN_SPEAKERS else "speakers"

    @cached_property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the WER."""
        return _interval(*_bootstrap(self, self.counts.sum(axis=1)))

    def summary(self) -> dict[str, Any]:
        return {
            "errors": self.errors,
            "words": self.total_words,
            "substitutions": self.substitutions,
            "deletions": self.deletions,
            "insertions": self.insertions,
            "wer": self.wer,
            "interval": list(self.interval),
        }

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.wer:.1f}% ({low:.1f} to {high:.1f}), {self.errors}/{self.total_words}"


@dataclass(frozen=True)
class PairedTest:
    """Whether two systems differ by more than the choice of test speakers explains."""

    difference: float
    """In WER points, the other system minus the baseline."""
    interval: tuple[float, float]
    p_value: float
    """Two-sided."""
    unit: Unit


def score(
    utterances: Sequence[Utterance],
    hypotheses: Mapping[str, Words],
    same: Mapping[str, str] | None = None,
) -> Score:
    """Count errors. An utterance with no hypothesis has all its words deleted."""
    counts = [count_errors(u.words, [hypotheses.get(u.id, ())], same) for u in utterances]
    return Score(
        ids=tuple(u.id for u in utterances),
        speakers=tuple(u.speaker for u in utterances),
        words=np.array([len(u.words) for u in utterances], np.int64),
        counts=np.array(counts, np.int64).reshape(-1, 3),
    )


def paired_test(baseline: Score, other: Score) -> PairedTest:
    """Resample both systems' errors together, so that hard speakers cancel out."""
    if sorted(baseline.ids) != sorted(other.ids):
        raise InputError("A paired test needs two systems scored on the same utterances.")
    # Folds can share dev utterances, so an id may come more than once.
    mine, theirs = (np.argsort(own.ids, kind="stable") for own in (baseline, other))
    extra = -baseline.counts.sum(axis=1)
    extra[mine] += other.counts.sum(axis=1)[theirs]
    rates, units = _bootstrap(baseline, extra)
    # A draw of exactly zero counts against a difference, and so does the sample itself.
    tail = (min(np.sum(rates <= 0), np.sum(rates >= 0)) + 1) / (RESAMPLES + 1)
    p_value = 1.0 if units < 2 else 2 * stdtr(units - 1, ndtri(min(tail, 0.5)) / _shortfall(units))
    return PairedTest(
        difference=100 * int(extra.sum()) / max(baseline.total_words, 1),
        interval=_interval(rates, units),
        p_value=float(p_value),
        unit=baseline.unit,
    )


def _bootstrap(score: Score, errors: np.ndarray) -> tuple[np.ndarray, int]:
    """The error rate of each resampled test set, and how many units each draws."""
    names = score.speakers if score.unit == "speakers" else score.ids
    unit = np.unique(np.array(names, str), return_inverse=True)[1]
    totals = np.column_stack([np.bincount(unit, errors), np.bincount(unit, score.words)])
    # Long test sets repeat the same few rows, so draw how often each distinct one comes up.
    rows, repeats = np.unique(totals, axis=0, return_counts=True)
    if not len(rows):
        return np.zeros(RESAMPLES), 0
    draws = np.random.default_rng(0).multinomial(len(totals), repeats / len(totals), RESAMPLES)
    drawn_errors, drawn_words = (draws @ rows).T
    return 100 * drawn_errors / np.maximum(drawn_words, 1), len(totals)


def _interval(rates: np.ndarray, units: int) -> tuple[float, float]:
    """Hesterberg's expanded percentile interval. The plain one is too narrow for ten speakers."""
    tail = ndtr(stdtrit(units - 1, 0.025) * _shortfall(units)) if units > 1 else 0.0
    low, high = np.quantile(rates, [tail, 1 - tail])
    return float(low), float(high)


def _shortfall(units: int) -> float:
    """The factor by which the bootstrap underestimates a standard error."""
    return (units / (units - 1)) ** 0.5
