import csv

import mistune
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from workbench.formats.tables import latex_table, markdown_table, write_table


def cells(path, delimiter=","):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))


def test_text_is_guarded_and_numbers_are_not(tmp_path):
    table = pd.DataFrame({"=x": ["=1+1", "@A1", 'é,"', "-2", None], "y": [-1.5, 2, 3, 4, 5]})
    write_table(tmp_path / "t.csv", table.assign(z=table["=x"].astype("category")))
    assert cells(tmp_path / "t.csv") == [
        ["'=x", "y", "z"],
        ["'=1+1", "-1.5", "'=1+1"],
        ["'@A1", "2.0", "'@A1"],
        ['é,"', "3.0", 'é,"'],
        ["-2", "4.0", "-2"],
        ["", "5.0", ""],
    ]
    assert table["=x"][0] == "=1+1"


@given(st.lists(st.text('=+-@a ;,"\t\r\n'), min_size=1))
def test_no_cell_starts_a_formula_whatever_the_separator(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "table.csv"
    write_table(path, pd.DataFrame({"number": 1, "text": texts}))
    assert [row[1].replace("'", "") for row in cells(path)[1:]] == texts
    for delimiter in ",;\t":
        found = [cell.strip() for row in cells(path, delimiter) for cell in row]
        assert not [cell for cell in found if cell.startswith(("=", "+", "-", "@"))]


def test_text_stays_text_in_markdown_and_latex():
    rows = [["system", "p"], ["a|b_<i>*$x$*", "-1"], ["[\\input{x}] 5%", "<0.001"]]
    page = mistune.html(markdown_table(rows, ["# [a](b)"]))
    assert "<td>a|b_&lt;i&gt;*$x$*</td>" in page and "<p># [a](b)</p>" in page
    latex = latex_table(rows).splitlines()
    assert r"a\textbar{}b\_\textless{}i\textgreater{}*\$x\$* & $-$1 \\" in latex
    assert r"{[}\textbackslash{}input\{x\}] 5\% & \textless{}0.001 \\" in latex
