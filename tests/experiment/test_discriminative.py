import numpy as np
import pytest

from workbench import Experiment, Recogniser
from workbench.errors import InputError
from workbench.experiment import discriminative


@pytest.fixture(scope="module")
def start(small):
    return Experiment(**small, gaussians=120, criterion_passes=2)


def means(system):
    return system.acoustics.model.scorer.means


@pytest.mark.parametrize(
    ("criterion", "objectives", "turns"),
    [
        ("mmi", ["mmi"], ["mmi", "mmi"]),
        ("mpe", ["mpe"], ["mpe", "mpe"]),
        ("mpfe", ["mpfe"], ["mpfe", "mpfe"]),
        ("alternating", ["mmi", "mpe"], ["mmi", "mpe"]),
    ],
)
def test_a_lattice_criterion_raises_its_objective(start, criterion, objectives, turns):
    passes = start.replace(criterion=criterion).discriminative_training().passes
    for name in objectives:
        # Near its ceiling, a step of extended Baum-Welch may give a little back.
        before, *after = (own.objectives[name] for own in passes)
        assert min(after) > before
    for own, turn in zip(passes[1:], turns, strict=True):
        eligible = [name for name in own.candidates if name.split("+")[0] == turn]
        assert (len(own.candidates), len(eligible)) == (6, 3)
        assert own.name == min(eligible, key=own.candidates.get)


@pytest.mark.parametrize("optimiser", ["gpd", "quickprop"])
def test_mce_lowers_the_loss_and_the_count(start, optimiser):
    training = start.replace(criterion="mce", mce_optimiser=optimiser).discriminative_training()
    first, *_, last = (own.objectives for own in training.passes)
    assert last["mce"] < first["mce"] and last["wrong"] < first["wrong"]


@pytest.mark.parametrize("first_pass", ["monophone", "adapted"])
def test_the_first_pass_is_the_model_that_dev_kept(start, first_pass):
    plain = start.replace(first_pass=first_pass)
    trained = plain.replace(criterion="mmi")
    training = trained.discriminative_training()
    assert training.kept > 0
    assert training.passes[0].dev.errors == plain.score("hmm", "dev").errors
    assert training.passes[training.kept].dev.errors == trained.score("hmm", "dev").errors
    assert trained.score("hmm", "dev").errors <= plain.score("hmm", "dev").errors
    np.testing.assert_array_equal(means(trained.first_pass.trained()), training.model.scorer.means)
    np.testing.assert_array_equal(
        means(trained.first_pass.starting_point().trained), means(plain.first_pass.trained())
    )


def test_training_that_goes_wrong_leaves_the_starting_model(start):
    wild = start.replace(criterion="mce", mce_step=100, mce_alpha=0.001, criterion_passes=1)
    first, last = wild.discriminative_training().passes
    assert last.dev.errors > first.dev.errors
    np.testing.assert_array_equal(
        means(wild.first_pass.trained()), means(start.first_pass.trained())
    )


def test_the_refitted_model_replays_devs_choices_and_feeds_the_hybrid(start, tmp_path, monkeypatch):
    trained = start.replace(criterion="mmi", ratio_class="1:1", n_best=5)
    trained.discriminative_training()
    monkeypatch.setattr(discriminative, "train", None)
    assert not np.allclose(
        means(trained.first_pass.trained(refit=True)), means(start.first_pass.trained(refit=True))
    )
    assert trained.score("hybrid").errors < start.score("hmm").errors
    Recogniser.of(trained).save(tmp_path / "model")


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "extreme",
    [
        {"criterion": "alternating", "criterion_scale": 1, "boost": 5, "tau": 0, "ebw_e": 0.1},
        {"criterion": "mpfe", "criterion_scale": 0.001, "tau": 1e12, "ebw_e": 1000},
        {"criterion": "mce", "criterion_scale": 1, "mce_alpha": 100, "mce_eta": 100},
        {"criterion": "mce", "mce_optimiser": "quickprop", "mce_eta": 0.001, "mce_step": 100},
    ],
)
def test_the_ends_of_the_allowed_ranges_stay_finite(start, extreme):
    for own in start.replace(**extreme).discriminative_training().passes:
        assert np.isfinite([own.expected_errors, *own.objectives.values()]).all()


def test_maximum_likelihood_runs_none_of_it(small, monkeypatch):
    monkeypatch.setattr(discriminative, "train_discriminatively", None)
    assert Experiment(**small, gaussians=120).first_pass.trained().curve


def test_a_clip_too_short_for_any_path_is_left_out(small_rows, write_manifest, tmp_path):
    rows = [row | {"end": float(row["start"]) + 0.03} for row in small_rows[::17]]
    rows = [row | {"id": f"short{number}"} for number, row in enumerate(rows)] + small_rows[::2]
    experiment = Experiment(**write_manifest(tmp_path / "m.csv", rows), gaussians=100)
    for criterion in ("mmi", "mce"):
        trained = experiment.replace(criterion=criterion, criterion_passes=1)
        assert np.isfinite(
            [own.expected_errors for own in trained.discriminative_training().passes]
        ).all()
    assert len(experiment.first_pass.starting_point().references()[1]) < len(
        experiment.utterances("train")
    )


@pytest.mark.parametrize("other", [{"first_pass": "mlp"}, {"test_lists": "a", "alignments": "b"}])
def test_a_criterion_needs_our_own_gmm(other):
    with pytest.raises(InputError, match="criterion=mpe"):
        Experiment(criterion="mpe", **other)
