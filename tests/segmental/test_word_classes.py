from itertools import product

import numpy as np
from pytest import approx

from workbench.segmental.word_classes import WordClasses


def test_a_sentence_scores_the_sum_over_all_its_class_sequences():
    random = np.random.default_rng(0)
    moves, emissions = random.dirichlet(np.ones(3), 4), random.dirichlet(np.ones(4), 3).T.copy()
    model = WordClasses(("A", "B"), moves[None], emissions[None])
    for sentence, tokens in [((), [3]), (("B", "NEW", "A"), [1, 2, 0, 3])]:
        total = sum(
            moves[[3, *classes[:-1]], classes].prod() * emissions[tokens, classes].prod()
            for classes in product(range(3), repeat=len(tokens))
        )
        assert model.log_probabilities([sentence])[0] == approx(np.log(total))


def test_training_finds_that_letters_go_with_letters_and_digits_with_digits():
    random, kinds = np.random.default_rng(0), [list("ABCDEFGHIJKLMNOP"), list("0123456789")]
    sentences = [tuple(random.choice(kinds[number % 2], 5).tolist()) for number in range(200)]
    alike, mixed = WordClasses.of_sentences(sentences, 26, 0).log_probabilities(["ABCDE", "AB3DE"])
    assert alike > mixed + 4
