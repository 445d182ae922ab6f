from types import SimpleNamespace

from workbench.progress import in_turn, step
from workbench.runs import terminal
from workbench.runs.terminal import aligned, showing_progress


def test_names_stand_left_and_figures_right_and_nothing_is_cut():
    long = "x" * 120
    rows = [["set", "WER", "note"], ["a, run 1", "10.25", ""], ["a, run 1", "3", long]]
    assert aligned(rows).splitlines() == [
        "set          WER   " + "note".rjust(120),
        "a, run 1   10.25",
        "a, run 1       3   " + long,
    ]


def test_a_log_names_the_long_steps_in_the_order_done_with_an_estimate(monkeypatch, capsys):
    now = [0.0]
    monkeypatch.setattr(terminal, "time", SimpleNamespace(monotonic=lambda: now[0]))
    with showing_progress(), step("decoding"):
        with step("a moment's work"):
            now[0] += 0.1
        with step("training"):
            for _ in in_turn(range(10)):
                now[0] += 10
        now[0] += 1
    assert capsys.readouterr().err.splitlines() == [
        "00:10 training, about 01:30 left",
        "00:50 training, about 00:50 left",
        "01:30 training, about 00:10 left",
        "01:41 decoding",
    ]
