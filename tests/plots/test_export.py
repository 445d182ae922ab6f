from xml.etree import ElementTree

import pandas as pd

from workbench.plots import export
from workbench.plots.classifiers import per_phone


def test_a_figure_is_saved_with_its_table_and_its_text_stays_text(tmp_path):
    names = ["=1+1", r"$\no$ <script>"]
    table = pd.DataFrame({"count": [3, 4]}, pd.Index(names, name="phone"))
    figure = per_phone(table, "segments").figure
    assert export.png(figure).startswith(b"\x89PNG")
    export.save(figure, tmp_path / "01-test.svg", "A <caption>.", table)

    picture = ElementTree.parse(tmp_path / "01-test.svg")
    assert picture.find("{*}title").text == "A <caption>."
    assert set(names) <= {text.text for text in picture.findall(".//{*}text")}
    lines = (tmp_path / "01-test.csv").read_text(encoding="utf-8").splitlines()
    assert lines == ["phone,count", "'=1+1,3", f"{names[1]},4"]
