from dataclasses import replace
from itertools import groupby

import pytest

from workbench import Experiment
from workbench.scoring.wer import score


@pytest.fixture(scope="module")
def sentences(small_rows, write_manifest, tmp_path_factory):
    """Each voice's clips, which lie end to end, as three long utterances."""
    rows = []
    for _, clips in groupby(small_rows, lambda row: row["speaker"]):
        clips = list(clips)
        for part in (clips[:6], clips[6:12], clips[12:]):
            text = " ".join(row["text"] for row in part)
            rows.append(part[0] | {"text": text, "end": part[-1]["end"]})
    corpus = write_manifest(tmp_path_factory.mktemp("sentences") / "sentences.csv", rows)
    return Experiment(**corpus, refit=False, n_best=10)


def test_auto_takes_lattices_for_sentences_unless_a_setting_needs_lists(sentences, small):
    assert sentences.recogniser().second_pass.whole_lattices
    assert not Experiment(**small).second_pass.whole_lattices
    for setting in ({"segmentation": "first_pass"}, {"word_class_weight": 0.5}):
        assert not sentences.replace(**setting).second_pass.whole_lattices
    scorers = sentences.replace(word_class_weight="auto").second_pass.scorers("dev")
    assert [scorer.name for scorer in scorers] == ["duration", "classifier"]


def test_the_oracle_is_that_of_what_is_rescored(sentences):
    lists = sentences.replace(rescoring="list")
    assert sentences.score("oracle").errors < lists.score("oracle").errors
    assert sentences.score("oracle").errors <= sentences.score("hybrid").errors


def test_weights_tuned_on_lattices_suit_them_better_than_the_lists_do(sentences):
    own = sentences.recogniser("svm", "dev")
    listed = sentences.replace(rescoring="list").combination("svm")
    borrowed = replace(own, second_pass=replace(own.second_pass, combination=listed))
    heard = borrowed.recognise(sentences.first_pass.speech("dev"))
    words = {each.utterance.id: each.words for each in heard}
    assert sentences.score("svm", "dev").errors < score(sentences.utterances("dev"), words).errors
