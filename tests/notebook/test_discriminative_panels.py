from workbench import Experiment
from workbench.panels.discriminative import studied


def test_a_small_model_is_studied_unless_the_user_has_chosen(small):
    for settings in ({}, {"first_pass": "adapted"}, {"first_pass": "mlp", "gaussians": 9}):
        study = studied(Experiment(**small, **settings))
        assert study.parameters.first_pass == "monophone"
        assert study.parameters.gaussians == 12 * len(study.phones)
    for settings in ({"criterion": "mpe", "first_pass": "triphone"}, {"gaussians": 100}):
        assert studied(experiment := Experiment(**small, **settings)) is experiment
