"""Wrong pronunciations made on purpose, to see whether alignment learns to avoid them."""

import numpy as np

from workbench.records.lexicon import Lexicon


def with_decoys(lexicon: Lexicon, seed: int) -> Lexicon:
    """Give each word one more pronunciation, in which a phone is swapped for a random other."""
    random, pronunciations = np.random.default_rng(seed), {}
    for word in lexicon.words:
        variants = lexicon.pronunciations[word]
        decoy, place = list(variants[0]), random.integers(len(variants[0]))
        if others := [phone for phone in lexicon.phones[1:] if phone != decoy[place]]:
            decoy[place] = others[random.integers(len(others))]
        pronunciations[word] = tuple(dict.fromkeys([*variants, tuple(decoy)]))
    return Lexicon(pronunciations)
