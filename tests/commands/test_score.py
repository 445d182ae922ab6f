import pytest
import typer
from typer.testing import CliRunner

from workbench.commands.score import score
from workbench.errors import InputError


@pytest.fixture
def run(tmp_path):
    app = typer.Typer()
    app.command()(score)

    def run(reference, hypothesis, *options):
        (tmp_path / "ref").write_text(reference)
        (tmp_path / "hyp").write_text(hypothesis)
        arguments = [str(tmp_path / "ref"), str(tmp_path / "hyp"), *options]
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        return dict(line.split(maxsplit=1) for line in result.stdout.splitlines()), result.stderr

    return run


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


def test_paths_match_the_ids_that_they_end_in(run):
    rows, notes = run("a/u yes\nb/u no\nv go\n", "x/a/u.wav\tyes\nx\\b\\u.wav\tno\nx/v.wav\tgo\n")
    assert (rows["WER"], notes) == ("0.0% (0.0 to 0.0), 0/3", "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["u a", "v a"], "share no ids"),
        (["u a", "x/u.wav\ta\ny/u.wav\tb"], "share no ids"),
        (["", "u a"], "holds no words"),
        (["u a", "u a", "--equivalent", "O,OH"], "as in O=OH"),
    ],
)
def test_refusals(run, arguments, message):
    with pytest.raises(InputError, match=message):
        run(*arguments)
