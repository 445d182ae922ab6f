"""The polynomial kernel, and the reference added to the lists."""

import pytest

from workbench import Experiment, Recogniser


def test_an_added_reference_has_the_scores_that_the_search_would_give_it(small):
    whole = Experiment(**small, refit=False)
    short = whole.replace(add_reference=True, n_best=1)
    pairs = zip(
        short.first_pass.with_references("test").lists,
        whole.first_pass.n_best("test").lists(),
        strict=True,
    )
    twins = [
        (a, b)
        for (_, *added), entries in pairs
        for a in added
        for b in entries
        if a.words == b.words
    ]
    assert len(twins) > 2
    for added, searched in twins:
        assert added.language == pytest.approx(searched.language)
        assert added.acoustic == pytest.approx(searched.acoustic, abs=0.1)
    assert short.notes()[0].startswith("Diagnostic")


@pytest.mark.parametrize("classifier", ["svm", "rvm"])
def test_a_saved_model_keeps_its_polynomial_kernel(small, tmp_path, classifier):
    settings = {"kernel": "polynomial", "degree": 2, "classifier": classifier, "ratio_class": "1:1"}
    experiment = Experiment(**small, **settings, refit=False)
    Recogniser.of(experiment).save(tmp_path / "model")
    saved, segments = (
        Recogniser.load(tmp_path).second_pass.scorers[-1].classifiers,
        experiment.segments("dev"),
    )
    assert saved.degree == 2
    assert (saved.distances(segments.rows).argmax(axis=1) == segments.phones).mean() > 0.5
