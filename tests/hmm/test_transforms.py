import numpy as np
from pytest import approx
from scipy.linalg import subspace_angles
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from workbench.frontend.context import splice
from workbench.hmm.mixtures import Mixtures
from workbench.hmm.model import AcousticModel, Labels, Tying
from workbench.hmm.transforms import adapt, lda, mllt, speaker_objective
from workbench.records.frames import Frames

TYING = Tying.monophones(4)


def speech(phones, seed=0):
    """A model, and frames drawn from it with their labels."""
    random = np.random.default_rng(seed)
    means, variances = random.normal(0, 3, (12, 4)), random.uniform(0.2, 3, (12, 4))
    mixtures = Mixtures(means, variances, np.ones(12), np.arange(13), np.zeros(4))
    contexts = random.integers(1, 4, (phones, 3))
    labels = Labels(contexts, 6 * np.arange(phones)[:, None] + [0, 2, 4, 6])
    states = labels.frame_states(TYING)[1]
    values = random.normal(means[states], np.sqrt(variances[states])).astype(np.float32)
    return AcousticModel(TYING, np.zeros((12, 2)), mixtures), values, labels, states


def distorted(values):
    random = np.random.default_rng(1)
    matrix = np.eye(4) + 0.25 * random.normal(size=(4, 4))
    return (values @ matrix + random.normal(size=4)).astype(np.float32)


def alone(values):
    return Frames.join([values], np.zeros(1, int))


def test_fmllr_undoes_a_known_affine_distortion():
    model, clean, labels, _ = speech(20_000)
    heard = distorted(clean)
    assert np.abs(heard - clean).mean() > 0.8
    assert np.abs(adapt(model, alone(heard), labels).values - clean).mean() < 0.03


def test_fmllr_hardly_moves_a_speaker_with_little_speech():
    model, clean, labels, _ = speech(2)
    assert np.abs(adapt(model, alone(clean), labels).values - clean).mean() < 0.15


def test_the_auxiliary_function_is_the_likelihood_and_rises_with_every_sweep():
    model, clean, _, states = speech(300)
    mixtures, heard = model.scorer, distorted(clean)
    objective = speaker_objective(mixtures, heard, states)

    def likelihood(transform):
        values = (heard @ transform[:, :4].T + transform[:, 4]).astype(np.float32)
        volume = len(heard) * np.linalg.slogdet(transform[:, :4])[1]
        return mixtures.accumulate(values, np.arange(len(heard)), states)[1] + volume

    transforms = [objective.maximise(sweeps) for sweeps in range(5)]
    gains = np.diff([objective(transform) for transform in transforms])
    assert (gains > 0).all()
    assert gains == approx(np.diff([likelihood(transform) for transform in transforms]), abs=0.1)


def test_mllt_removes_a_correlation_that_all_states_share():
    _, clean, _, states = speech(5000)
    values, rows = distorted(clean), np.arange(len(clean))

    def correlation_and_likelihood(values):
        by_state = [values[states == state] for state in range(3, 12)]
        correlations = np.mean([np.corrcoef(part.T) - np.eye(4) for part in by_state], axis=0)
        return np.abs(correlations).max(), -sum(
            len(p) * np.log(p.std(axis=0)).sum() for p in by_state
        )

    history, volume = [correlation_and_likelihood(values)], 0
    for _ in range(6):
        mixtures = Mixtures.flat(values, 12)
        mixtures = mixtures.reestimate(mixtures.accumulate(values, rows, states)[0])
        matrix = mllt(mixtures, values, rows, states)
        values = (values @ matrix.T).astype(np.float32)
        volume += len(rows) * np.linalg.slogdet(matrix)[1]
        history.append(np.add(correlation_and_likelihood(values), (0, volume)))
    correlations, likelihoods = np.transpose(history)
    assert correlations[0] > 0.3 > 0.05 > correlations[-1]
    assert likelihoods[1] > likelihoods[0] + 1000
    assert (np.diff(likelihoods) > -0.1).all()  # rounding, once it has converged


def test_lda_spans_what_scikit_learns_does():
    _, values, labels, states = speech(2000)
    spliced = splice(alone(values), np.arange(len(values))).astype(float)
    expected = LinearDiscriminantAnalysis(solver="eigen").fit(spliced, states).scalings_[:, :3]
    assert subspace_angles(lda(alone(values), labels, TYING, 3), expected).max() < 0.01
