import random
import re
import shlex
import shutil
import subprocess

import pytest

from workbench.formats.transcripts import read_transcripts, write_trn
from workbench.scoring.edits import align_words, count_errors, equivalence


@pytest.fixture
def sclite(tmp_path):
    """A function from (reference, hypothesis) pairs to sclite's alignment of each."""
    if not shutil.which("sctk"):
        pytest.skip("install NIST's SCTK to compare with sclite")

    def align(pairs):
        for side, name in enumerate(["ref", "hyp"]):
            write_trn(tmp_path / name, {f"s-{i:06}": pair[side] for i, pair in enumerate(pairs)})
        command = shlex.split("sctk sclite -r ref trn -h hyp trn -i rm -o sgml stdout")
        report = subprocess.check_output(command, cwd=tmp_path, encoding="utf-8")
        return [
            re.findall(r'([CSDI]),(?:"(.*?)")?,(?:"(.*?)")?', path.upper())
            for path in re.findall(r"<PATH .*?>(.*?)</PATH>", report, re.DOTALL)
        ]

    return align


def assert_agrees(pairs, alignments):
    for (reference, hypothesis), expected in zip(pairs, alignments, strict=True):
        assert align_words(reference, hypothesis) == [
            (r or None, h or None) for _, r, h in expected
        ]
        kinds = [kind for kind, _, _ in expected]
        assert count_errors(reference, [hypothesis]).tolist() == [[kinds.count(k) for k in "SDI"]]


def test_random_strings_align_as_in_sclite(sclite):
    rng = random.Random(0)
    pairs = [
        [rng.choices(alphabet, k=rng.randrange(15)) for _ in range(2)]
        for alphabet in ["AB", "ABC", "ABCDEFG"] * 1000
    ]
    assert_agrees(pairs, sclite(pairs))


def test_an4_sentences_align_as_in_sclite(sclite, an4):
    lines = read_transcripts(an4 / "etc" / "an4_train.transcription")
    sentences = [words[1:-1] for words in lines.values()]  # less <s> and </s>
    pairs = list(zip(sentences, sentences[1:] + sentences[:1], strict=True))
    assert_agrees(pairs, sclite(pairs))


def test_each_hypothesis_gets_its_own_row():
    counts = count_errors("ABC", ["ABC", "AXC", "AC", "ABCD", ""])
    assert counts.tolist() == [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 3, 0]]
    assert count_errors("ABC", []).shape == (0, 3)


def test_the_cheapest_alignment_can_have_more_errors_than_the_edit_distance():
    assert count_errors("ABCXY", ["XYDEF"]).tolist() == [[0, 3, 3]]


def test_equivalent_words_match_and_keep_their_spelling():
    same = equivalence([["O", "OH"]])
    assert align_words(["OH", "A"], ["O"], same) == [("OH", "O"), ("A", None)]
    assert count_errors(["OH"], [["O"], ["A"]], same).sum(axis=1).tolist() == [0, 1]


def test_overlapping_groups_merge():
    assert equivalence(["CD", "AB", "XY", "DB", ""]) == dict(zip("ABCDXY", "AAAAXX", strict=True))


def test_five_thousand_words():
    reference = [str(number) for number in range(5000)]
    hypothesis = ["X", *reference[:100], "Y", *reference[101:4000], *reference[4002:]]
    assert count_errors(reference, [hypothesis]).tolist() == [[1, 2, 1]]
