import re
import shutil
import subprocess

import jiwer
import pytest
import typer
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from workbench.commands.score import score
from workbench.errors import InputError
from workbench.formats.transcripts import trn_text
from workbench.scoring.edits import count_errors, equivalence


@pytest.fixture
def run(tmp_path):
    app = typer.Typer()
    app.command()(score)

    def run(reference, hypothesis, *options):
        (tmp_path / "ref").write_text(reference, encoding="utf-8")
        (tmp_path / "hyp").write_text(hypothesis, encoding="utf-8")
        arguments = [str(tmp_path / "ref"), str(tmp_path / "hyp"), *options]
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        return dict(
            line.split(maxsplit=1) for line in result.stdout.splitlines() if line
        ), result.stderr

    return run


def counted(rows):
    errors = sum(int(rows[name]) for name in ("substitutions", "deletions", "insertions"))
    return errors, int(rows["words"])


def test_ids_missing_on_either_side_are_named(run):
    rows, notes = run("a b c (one)\nd e (two)\n", "three z\nONE a x c y\n")
    assert [rows[name] for name in ("substitutions", "deletions", "insertions")] == ["1", "2", "1"]
    assert rows["WER"].startswith("80.0%")
    assert rows["utterances"] == "2, 1 with no hypothesis"
    assert "deletions: two" in notes
    assert "not scored: three" in notes


def test_equivalent_words(run):
    assert run("u oh\n", "u O\n")[0]["substitutions"] == "1"
    assert run("u oh\n", "u O\n", "--equivalent", "o=OH")[0]["substitutions"] == "0"


@pytest.mark.parametrize(
    ("said", "heard", "normalised", "raw"),
    [
        ("No, stop. C 4 12", "NO STOP C FOUR TWELVE", (0, 5), (4, 5)),
        ("The cat, the dog", "the cat THE dog", (0, 4), (3, 4)),
        ("sıra saß", "sira sass", (2, 2), (2, 2)),
        ("Sıra sira", "sira sıra", (2, 2), (2, 2)),
        ("SIRA SIRA GROSS İzmir", "sıra sira groß izmir", (0, 4), (4, 4)),
        ("<s> a @ [door slams] b(2)", "a <unk> b", (0, 2), (5, 6)),
    ],
)
def test_both_sides_are_normalised_unless_raw(run, said, heard, normalised, raw):
    files = f"{said} (u)\n", f"{heard} (u)\n"
    assert counted(run(*files)[0]) == normalised
    assert counted(run(*files, "--raw")[0]) == raw


def test_a_lexicon_keeps_its_words_whole_and_apart(run, tmp_path):
    (tmp_path / "dic").write_text("z z\nZ Z\nma3 m a\n")
    files = "u z Z MA3\n", "u z z ma3\n"
    assert counted(run(*files)[0]) == (0, 4)
    assert counted(run(*files, "--lexicon", str(tmp_path / "dic"))[0]) == (1, 3)


AWKWARD = ["@", "s", "S", "A.M.", "a", "NI3", "ni3", "(x)", "{", "/", "}", "[", "]", "<", ">", "5"]
AWKWARD += ["ılık", "ilik", "ILIK", "b(2)", ";;", "**", "%40", "%", "r\\", "r", "o", "oh", "Oh"]
sentences = st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=6).map(tuple)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(sentences, sentences, st.lists(sentences, max_size=2))
def test_a_runs_reference_gives_the_runs_count(run, said, heard, groups):
    same = equivalence(groups)
    expected = count_errors(said, [heard], same).sum(), len(said)
    reference = trn_text({"u": said}, heard, same)
    for hypothesis in (trn_text({"u": heard}), f"u.wav\t{' '.join(heard)}\n"):
        assert counted(run(reference, hypothesis)[0]) == expected


@pytest.mark.skipif(not shutil.which("sctk"), reason="needs NIST's SCTK")
def test_sclite_counts_awkward_words_as_we_do(tmp_path):
    said = {f"s-{n}": (word, "x") for n, word in enumerate(AWKWARD)}
    heard = {id: (word, "x") for id, word in zip(said, AWKWARD[1:] + AWKWARD[:1], strict=True)}
    vocabulary = (f"w{number}" for number in range(20_000))
    (tmp_path / "ref").write_bytes(trn_text(said, vocabulary, {"oh": "o"}).encode())
    (tmp_path / "hyp").write_bytes(trn_text(heard).encode())
    command = ["sctk", "sclite", "-s", "-r", "ref", "-h", "hyp", "-i", "spu_id", "-o", "pra"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    counts = re.findall(rb"#I\) (.*)", (tmp_path / "hyp.pra").read_bytes())
    assert counts == [b"1 1 0 0"] * len(said)


def test_paths_match_the_ids_that_they_end_in(run):
    rows, notes = run("a/u yes\nb/u no\nv go\n", "x/a/u.wav\tyes\nx\\b\\u.wav\tno\nx/v.wav\tgo\n")
    assert (counted(rows), notes) == ((0, 3), "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["u a", "v a"], "share no ids"),
        (["u a", "x/u.wav\ta\ny/u.wav\tb"], "share no ids"),
        pytest.param(["u" + " a" * 100_000] * 2, "too long to score: 100,000", id="long"),
        (["u <s>", "u a"], "holds no words"),
        (["", "u a"], "holds no words"),
        (["u a", "u a", "--equivalent", "O,OH"], "as in O=OH"),
    ],
)
def test_refusals(run, arguments, message):
    with pytest.raises(InputError, match=message):
        run(*arguments)


def test_characters_are_counted_without_spaces_or_case(run):
    rows, _ = run(
        "Hello, wor ld (a)\n你好 吗 (b)\n", "HALLO WORLD (a)\n你 号吗呢 (b)\n", "--unit=character"
    )
    expected = jiwer.cer(["helloworld", "你好吗"], ["halloworld", "你号吗呢"])
    assert rows["characters"] == "13" and rows["CER"].startswith(f"{expected:.1%}")
    assert run("Ab (a)\n", "ab (a)\n", "--unit=character", "--raw")[0]["substitutions"] == "1"
    assert (
        run("oh (a)\n", "o (a)\n", "--unit=character", "--equivalent=O=OH")[0]["deletions"] == "0"
    )


def test_the_table_by_speaker(run, tmp_path):
    texts = "a b (ann-1)\nc (ann_2)\nd e (bob-1)\n", "a x (ann-1)\nc (ann_2)\nd (bob-1)\n"
    rows, _ = run(*texts, "--speakers", "prefix")
    assert rows["ann"].split() == ["2", "3", "1", "0", "0", "33.3"]
    assert rows["bob"].split() == ["1", "2", "0", "1", "0", "50.0"]
    assert rows["interval"].endswith("2 speakers")
    (tmp_path / "utt2spk").write_text("ann-1 x\nbob-1 x\n")
    with pytest.raises(InputError, match=r"no speaker for 1 utterance\(s\), such as ann_2"):
        run(*texts, "--speakers", str(tmp_path / "utt2spk"))
