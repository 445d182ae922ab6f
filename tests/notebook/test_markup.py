import base64
import io
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import soundfile

from workbench.notebook import markup


def test_text_stays_text():
    page = markup.paragraphs(["<script>", markup.table([{"<b>": "$x$ <script>"}])])
    assert "<script>" not in page and "<b>" not in page and "$x$" not in page


def test_a_pandas_table_keeps_a_named_index_and_counts_are_spelt():
    table = pd.DataFrame({"n": [1, 2]}, pd.Index(["<a>", "b"], name="phone"))
    rows = ElementTree.fromstring(markup.text(table)).iter("tr")
    cells = [["".join(cell.itertext()) for cell in row] for row in rows]
    assert cells == [["phone", "n"], ["<a>", "1"], ["b", "2"]]
    assert [markup.counted(n, "error") for n in (1, 1200)] == ["1 error", "1,200 errors"]


def test_a_table_shows_every_cell_whole_with_numbers_to_the_right():
    long = "<td> & {} " + "word " * 40 + "end"
    rows = [{"text": long, "n": 12000}, {"text": "two\nlines", "n": 0.5}]
    rows += [{"text": markup.Markup("<b>bold</b>"), "n": 1}] * 100
    table = ElementTree.fromstring(markup.table(rows))
    cells = [["".join(cell.itertext()) for cell in row] for row in table.iter("tr")]
    assert cells == [["text", "n"], [long, "12,000"], ["two lines", "0.5"], *[["bold", "1"]] * 100]
    sides = [cell.get("style").rpartition(":")[2] for cell in table.iter("div")]
    assert sides == ["left", "right"] * 103


@pytest.mark.parametrize(
    ("samples", "played"), [([0.01, -0.02], [0.01, -0.02]), ([0, 1.5], [0, 1]), ([], [0])]
)
def test_a_player_in_a_table_holds_the_samples_at_their_level(samples, played):
    page = markup.table([{"listen": markup.player(np.array(samples), 8000)}])
    file = io.BytesIO(base64.b64decode(re.search('base64,([^"]*)', page)[1]))
    found, rate = soundfile.read(file)
    assert rate == 8000 and found == pytest.approx(played, abs=1e-4)
