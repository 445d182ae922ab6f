from workbench.runs.terminal import aligned


def test_names_stand_left_and_figures_right_and_nothing_is_cut():
    long = "x" * 120
    rows = [["set", "WER", "note"], ["a, run 1", "10.25", ""], ["a, run 1", "3", long]]
    assert aligned(rows).splitlines() == [
        "set          WER   " + "note".rjust(120),
        "a, run 1   10.25",
        "a, run 1       3   " + long,
    ]
