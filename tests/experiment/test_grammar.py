import re

import pytest

from workbench import Experiment, InputError, Recogniser

DIGITS = "zero | one | two | three | four | five | six | seven | eight | nine"


@pytest.fixture
def settings(small, tmp_path):
    """No bigram can keep to three words, or make the last agree with the first."""
    path = tmp_path / "three.jsgf"
    path.write_text(f"public <s> = a <d> a | b <d> b | <d> <d> <d>; <d> = {DIGITS};")
    return small | {"language_model": path, "refit": False}


@pytest.mark.parametrize("rescoring", ["list", "lattice"])
def test_both_passes_obey_a_grammar_and_so_does_the_saved_model(settings, rescoring, tmp_path):
    experiment = Experiment(**settings, rescoring=rescoring)
    heard = [w for system in experiment.systems for w in experiment.hypotheses(system).values()]
    heard += [h.words for entries in experiment.first_pass.n_best("test").lists() for h in entries]
    Recogniser.of(experiment).save(tmp_path / "model")
    saved = Recogniser.load(tmp_path)
    heard += [each.words for each in saved.transcribe(experiment.utterances("dev")[:5])]
    shapes = {"".join(word if len(word) == 1 else "d" for word in words) for words in heard}
    assert shapes == {"AdA", "BdB", "ddd"}
    with pytest.raises(InputError, match="grammar forbids"):
        saved.with_consensus()


def test_what_could_break_a_grammar_is_refused(settings):
    with pytest.raises(InputError, match="grammar forbids"):
        Experiment(**settings, consensus=True).score("hmm")
    settings["language_model"].write_text("( A [ZZYQ] )")
    with pytest.raises(InputError, match=re.escape("three.jsgf: ZZYQ cannot be pronounced")):
        Experiment(**settings).score("hmm")
