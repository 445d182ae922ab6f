import numpy as np
import pytest
import soundfile

from workbench.corpora.check import check_corpus, require_usable
from workbench.corpora.loading import load_corpus
from workbench.corpora.pronunciations import pronounce
from workbench.corpora.splits import split_corpus
from workbench.errors import InputError

FAULTS = {
    "gone.wav,yes,": "no such file",
    "text.wav,yes,test": "not readable as audio",
    "nan.wav,yes,": "NaN",
    "long.wav,yes,": "over the limit",
    "a.wav,zzyq zzyq,dev": "ZZYQ (used 2 times) is not in cmudict",
    "f.npy,yes,": "3-dimensional features",
}


@pytest.fixture
def faulty(write):
    rows = ["audio,text,split", *FAULTS, "b.wav,qqzy,test"]
    root = write({"manifest.csv": "\n".join(rows), "a.wav": None, "b.wav": None, "text.wav": "?"})
    soundfile.write(root / "nan.wav", np.full(800, np.nan), 8000, "FLOAT")
    soundfile.write(root / "long.wav", np.zeros(20000), 10)
    np.save(root / "f.npy", np.zeros((50, 3)))
    return str(root)


def assert_lists_every_fault(problems):
    assert len(problems) == len(FAULTS)
    for line, cause in enumerate(FAULTS.values(), start=2):
        assert any(f"manifest.csv:{line}: " in each and cause in each for each in problems)


def test_every_problem_is_listed_and_an_unknown_test_word_is_a_note(faulty):
    report = check_corpus(faulty)
    assert_lists_every_fault(report.problems)
    assert any("manifest.csv:8: QQZY" in note for note in report.notes)


def test_training_is_refused_for_the_same_problems(faulty):
    corpus = load_corpus(faulty)
    with pytest.raises(InputError) as error:
        require_usable(split_corpus(corpus, 0), corpus, pronounce(["YES"], None))
    _, *problems, advice = str(error.value).splitlines()
    assert_lists_every_fault(problems)
    assert "`letters`" in advice
    assert "QQZY" not in str(error.value)


def test_oddities_are_notes_and_stop_nothing(write):
    rows = "audio,text,speaker,end\na.wav,Yes!,ann,\nb.wav,,Ann,\nc.wav,yes,bob,0.02\n"
    audio = dict.fromkeys(["a.wav", "b.wav", "c.wav"])
    root = write({"manifest.csv": rows, "lexicon.txt": "yes Y EH1 S\nno N OW1\n", **audio})
    report = str(check_corpus(str(root)))
    assert "3 utterances, 3 speakers, 0.0 minutes, 2 words (1 distinct)" in report
    assert "b has no words" in report
    assert "lasts only 0.020 s" in report
    assert "Ann and ann" in report
    assert "phones N OW" in report
    assert report.endswith("No problems.")


def test_a_bad_lexicon_is_listed_beside_the_rest(write):
    root = write({"manifest.csv": "audio,text\ngone.wav,yes\n", "my.dic": "YES\n"})
    lexicon_fault, audio_fault = check_corpus(str(root), root / "my.dic").problems
    assert "my.dic:1: YES has no phones" in lexicon_fault
    assert "gone.wav: no such file" in audio_fault


def test_an4_is_clean(an4):
    report = check_corpus("an4")
    assert report.problems == report.notes == ()
    assert "948 utterances, 74 speakers, 42.4 minutes" in report.summary[1]
