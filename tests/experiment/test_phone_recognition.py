import json

import pandas as pd
import pytest

from workbench import Experiment, InputError
from workbench.experiment.phone_results import classify
from workbench.formats.ctm import write_ctm
from workbench.runs.run import Run


def test_phones_from_a_lexicon_have_no_test_segments(small):
    experiment = Experiment(**small, units="phones")
    words = Experiment(**small).utterances("test")[0].words
    known = Experiment(**small).lexicon().pronunciations
    assert experiment.utterances("test")[0].words == sum((known[w][0] for w in words), ())
    with pytest.raises(InputError, match="labels with times"):
        classify(experiment)


def test_given_times_are_trained_on_classified_and_scored_by_class(small, tmp_path):
    words = Experiment(**small, refit=False)
    aligned = words.recogniser("hmm", "dev").align(small["corpus"])
    labels = {
        u.id: [(name.lower(), *span) for name, *span in path.phone_intervals(words.phones)]
        for u, path in aligned
    }
    tested = [u.id for u in words.utterances("test")]
    labels[tested[0]][1] = ("ʘ", *labels[tested[0]][1][1:])
    write_ctm(tmp_path / "phones.ctm", labels)
    (tmp_path / "map").write_text("z z s\nv f\n")
    files = {"alignments": tmp_path / "phones.ctm", "phone_map": tmp_path / "map"}
    experiment = Experiment(**small, **files, units="phones", refit=False, lattice_beam=3)

    for split in ("train", "dev"):
        given = [round(100 * end) for u in experiment.utterances(split) for *_, end in labels[u.id]]
        assert experiment.segments(split).ends.tolist() == given
    assert "v" not in experiment.phones and "z" in experiment.phones

    Run.of(experiment).save(tmp_path / "run", [])
    results = json.loads((tmp_path / "run/results.json").read_text())
    classified, recognised = (
        pd.read_csv(tmp_path / f"run/confusions/{task}.csv", index_col=0)
        for task in ("classification", "recognition")
    )
    summary = results["classification"]
    assert summary["segments"] == classified.sum().sum() == sum(len(labels[id]) for id in tested)
    assert summary["correct"] == classified.to_numpy().trace() and summary["accuracy"] > 70
    assert "z" not in classified and classified.loc["ʘ"].sum() == 1
    wrong = recognised.sum().sum() - recognised.to_numpy().trace()
    assert wrong == results["test"]["hybrid"]["errors"] < 0.4 * results["test"]["hybrid"]["words"]
