"""Do the paired test and the intervals keep their word? A simulation with speaker effects.

    python benchmarks/calibration.py [--trials 1000]

Each row gives the worst and the mean of the conditions: three shares of the speech, three error
rates and three distributions of speakers.
"""

from itertools import product

import numpy as np
import typer
from tables import print_header, print_row

from workbench.scoring.wer import Score, paired_test

SPEAKERS = (2, 3, 4, 5, 6, 8, 10, 15, 20, 30)
RATES = (0.02, 0.15, 0.8)
WORDS = 300
GAIN = 0.3
SHARES = {
    "equal": lambda rng, n: np.ones(n),
    "log-normal": lambda rng, n: rng.lognormal(-0.5, 1, n),
    "one has twenty times the rest": lambda rng, n: np.append(5, np.full(n - 1, 0.25)),
}
# Each multiplies a speaker's error rate, and has a mean of 1.
EFFECTS = {
    "mild": lambda rng, n: rng.gamma(10, 0.1, n),
    "exponential": lambda rng, n: rng.exponential(1, n),
    "log-normal": lambda rng, n: rng.lognormal(-0.32, 0.8, n),
}


def trial(rng: np.random.Generator, n: int, shares: str, rate: float, effects: str) -> list[bool]:
    """Whether there was a false alarm, and whether each of three intervals held the truth."""
    names = tuple(map(str, range(n)))
    words = np.ceil(WORDS * SHARES[shares](rng, n)).astype(int)
    expected = rate * words * EFFECTS[effects](rng, n)

    def system(scale: float) -> Score:
        suits = rng.gamma(10, 0.1, n)  # each system suits some speakers better than others
        return Score(
            names, names, words, np.outer(rng.poisson(scale * suits * expected), [1, 0, 0])
        )

    baseline = system(1)
    equal, better = paired_test(baseline, system(1)), paired_test(baseline, system(1 - GAIN))
    truths = (baseline, 100 * rate), (equal, 0), (better, -100 * GAIN * rate)
    covered = [found.interval[0] <= truth <= found.interval[1] for found, truth in truths]
    return [equal.p_value < 0.05, *covered]


def main(trials: int = 1000) -> None:
    rng = np.random.default_rng(0)
    print_header("Speakers", "False alarms, %", "WER covered", "No difference", "A 30% gain")
    for n in SPEAKERS:
        shares = [
            100 * np.mean([trial(rng, n, *condition) for _ in range(trials)], axis=0)
            for condition in product(SHARES, RATES, EFFECTS)
        ]
        worst = [np.max(shares, axis=0)[0], *np.min(shares, axis=0)[1:]]
        pairs = zip(worst, np.mean(shares, axis=0), strict=True)
        print_row(n, *(f"{extreme:.1f} ({mean:.1f})" for extreme, mean in pairs))


if __name__ == "__main__":
    typer.run(main)
