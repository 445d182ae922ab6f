"""A user's own score, from the setting to the tuned weight."""

from pathlib import Path

import numpy as np
import pytest

from workbench import Experiment, InputError, Recogniser
from workbench.experiment.settings_file import parse_assignments, read_settings, write_settings

EXAMPLE = f"{Path(__file__).parents[2]}/examples/own_scorer.py:Voicing"


@pytest.fixture(scope="module")
def plain(small):
    return Experiment(**small, refit=False, gaussians=120)


class Cheat:
    """Knows the transcripts, so that tuning must come to trust it."""

    def __init__(self, said):
        self.said = said

    def score(self, speech, candidates):
        pairs = zip(speech.utterances, candidates.lists, strict=True)
        return [1000.0 * (h.words == self.said[u.id]) for u, entries in pairs for h in entries]


@pytest.mark.parametrize("rescoring", ["list", "lattice"])
def test_the_example_reads_the_audio_and_gets_a_tuned_weight(plain, rescoring, tmp_path):
    experiment = plain.replace(scorers=EXAMPLE, rescoring=rescoring)
    assert experiment.combination().weights["voicing_weight"] not in (0, 0.3)
    recogniser, tested = Recogniser.of(experiment), experiment.utterances("test")
    heard = {each.utterance.id: each.words for each in recogniser.transcribe(tested)}
    assert heard == experiment.hypotheses("hybrid")
    recogniser.save(tmp_path)
    with pytest.raises(InputError, match="Python code"):
        Recogniser.load(tmp_path).transcribe(tested)


def test_a_useful_score_of_any_size_earns_a_weight(plain):
    said = {u.id: u.words for u in plain.data.corpus.utterances}
    experiment = plain.replace(scorers=[Cheat(said)])
    assert experiment.combination().weights["Cheat_weight"] > 0
    assert experiment.score("hybrid").errors < plain.score("hybrid").errors
    assert experiment.hypotheses("svm") == plain.hypotheses("svm")


def test_bad_scorers_are_refused_by_name(plain):
    class ByPhone:
        def score(self, speech, candidates):
            return np.zeros(len(candidates.phones.phone))

    for scorers, cause in (([ByPhone], "ByPhone must give"), ([EXAMPLE] * 2, "two are named")):
        with pytest.raises(InputError, match=cause):
            plain.replace(scorers=scorers).combination()
    with pytest.raises(InputError, match=r"file\.py:name"):
        plain.replace(scorers="voicing")


def test_every_way_of_typing_the_setting_gives_the_same(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    expected = tuple(str(tmp_path / name) for name in ("my own.py:A", "b.py:B"))
    (tmp_path / "listed.yaml").write_text("scorers:\n  - my own.py:A\n  - b.py:B\n")
    write_settings(tmp_path / "saved.yaml", {"scorers": expected})
    for settings in (
        parse_assignments(["scorers=my own.py:A, b.py:B"]),
        parse_assignments(["scorers=['my own.py:A', 'b.py:B']"]),
        read_settings(tmp_path / "listed.yaml"),
        read_settings(tmp_path / "saved.yaml"),
    ):
        assert Experiment(**settings).parameters.scorers == expected
    assert Experiment(**parse_assignments(["scorers=none"])).parameters.scorers == ()
