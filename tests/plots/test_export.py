import csv
from xml.etree import ElementTree

import numpy as np

from workbench.plots import export, style


def test_a_figure_is_saved_with_its_numbers_and_its_text_stays_text(tmp_path):
    figure, (left, right) = style.subplots(1, 2)
    names = ["=1+1", r"$\no$ <script>"]
    left.barh([0, 1], [3, 4], label="bars")
    style.name_ticks(left.yaxis, names)
    right.plot([0.1, 10], [5, 6], label="line")
    right.set_xscale("log")
    assert export.png(figure).startswith(b"\x89PNG")
    export.save(figure, tmp_path / "01-test.svg", "A <caption>.")

    picture = ElementTree.parse(tmp_path / "01-test.svg")
    assert picture.find("{*}title").text == "A <caption>."
    assert set(names) <= {text.text for text in picture.findall(".//{*}text")}
    with (tmp_path / "01-test.csv").open(encoding="utf-8") as file:
        rows = [(row["series"], row["x"], row["y"]) for row in csv.DictReader(file)]
    assert rows[:2] == [("bars", "3.0", "'=1+1"), ("bars", "4.0", names[1])]
    assert rows[2:] == [("line", "0.1", "5.0"), ("line", "10.0", "6.0")]


def test_a_heat_maps_cells_keep_their_names():
    ax = style.heat_map(np.array([[1.0, 2], [3, 4]]), ["a", "b"], ["c", "d"])
    cells = {(x, y): value for *_, x, _, y, value in export.numbers(ax.figure)}
    assert cells == {("a", "c"): 1, ("b", "c"): 2, ("a", "d"): 3, ("b", "d"): 4}
