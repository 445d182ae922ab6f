import numpy as np

from workbench.hmm.model import Labels
from workbench.hmm.tree import grow_trees


def test_the_tree_finds_the_context_that_matters_and_extends_it_to_unseen_ones():
    """Phones 1 and 2 sound alike, as do 3 and 4. Phone 5 begins differently after each pair."""
    random = np.random.default_rng(0)
    contexts = random.integers(1, 6, (6000, 3))
    contexts = contexts[(contexts[:, 1] != 5) | np.isin(contexts[:, 0], (1, 3))]
    values = np.array([0, 10, 10.2, -10, -10.2, 0.0])[contexts[:, 1:2]].repeat(3, axis=1)
    values[:, 0] += 4 * (contexts[:, 1] == 5) * (contexts[:, 0] == 1)
    values = (values.reshape(-1, 1) + random.normal(size=(values.size, 1))).astype(np.float32)
    labels = Labels(contexts, 3 * np.arange(len(contexts))[:, None] + np.arange(4))

    tying = grow_trees(values, labels, phones=6, leaves=19)

    first_states = tying.table[:, 5, :, 0]
    assert len(tying) == 19
    assert (first_states == first_states[:, :1]).all()
    assert first_states[1, 0] != first_states[3, 0]
    assert sorted(np.unique(tying.table)) == list(range(19))
    assert tying.table[:, :5].max() < 15
