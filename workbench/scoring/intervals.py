"""95% intervals for errors per word, when the words come in units such as speakers.

Each function takes arrays with an entry for each of two or more units.
"""

import numpy as np
from scipy.special import betaincinv, ndtri, stdtrit

from workbench.scoring.permutation import LEVEL

_TAIL = LEVEL / 2
_Z = float(ndtri(1 - _TAIL))


def rate_interval(errors: np.ndarray, words: np.ndarray) -> tuple[float, float]:
    """Korn and Graubard's interval: Clopper and Pearson's, at the effective number of words."""
    total = max(words.sum(), 1)
    rate = errors.sum() / total
    if rate == 0:
        return 0.0, float(1 - _TAIL ** (1 / total))
    # Insertions can take a rate past 1, so the binomial's ceiling stays well above the rate.
    ceiling = max(1, 3 * rate)

    def effective_counts(variance: float) -> tuple[float, float]:
        design_effect = max(1, variance * total * ceiling / (rate * (ceiling - rate)))
        return rate * total / design_effect, (ceiling - rate) * total / design_effect

    variance = (_margin(errors, words) / _Z) ** 2
    wrong, right = effective_counts(variance)
    low = betaincinv(wrong, right + 1, _TAIL)
    # A few speakers make most errors, and a small sample often has none of them. So the upper
    # limit allows for three more units that stray by as much as the rate itself.
    unseen = 3 * rate**2 / (len(words) * _effective_units(words))
    wrong, right = effective_counts(variance + unseen)
    high = betaincinv(wrong + 1, right, 1 - _TAIL)
    return float(ceiling * low), float(ceiling * high)


def difference_interval(
    differences: np.ndarray, words: np.ndarray, *, changes: float, p_value: float
) -> tuple[float, float]:
    """Student's interval, made to exclude zero just when the paired test does.

    ``changes`` is the number of errors that came or went, utterance by utterance.
    """
    total = max(words.sum(), 1)
    difference = differences.sum() / total
    # Units can agree by luck, so the margin is never less than the noise of the counts.
    margin = max(_margin(differences, words), _Z * np.sqrt(changes + _Z**2) / total)
    toward_zero = margin
    if (margin < abs(difference)) != (p_value < LEVEL):
        toward_zero = abs(difference) * _Z / -ndtri(min(p_value, 0.5) / 2)
    # Gains are skewed as errors are. This is the Cornish-Fisher term for an exponential's skew.
    away = margin * (1 + 1.5 / np.sqrt(_effective_units(words)))
    below = toward_zero if difference > 0 else away
    above = toward_zero if difference < 0 else away
    return float(difference - below), float(difference + above)


def _margin(counts: np.ndarray, words: np.ndarray) -> float:
    """Student's t times the jackknife's standard error of the counts per word."""
    n = len(words)
    left_out = (counts.sum() - counts) / np.maximum(words.sum() - words, 1)
    variance = (n - 1) / n * np.sum((left_out - counts.sum() / max(words.sum(), 1)) ** 2)
    degrees_of_freedom = max(1, _effective_units(words) * (n - 1) / n)
    return float(stdtrit(degrees_of_freedom, 1 - _TAIL) * np.sqrt(variance))


def _effective_units(words: np.ndarray) -> float:
    """Kish's count, which is near one when one unit has nearly all the words."""
    return float(words.sum() ** 2 / np.sum(words**2)) if words.any() else 1.0
