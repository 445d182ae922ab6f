import pytest

from workbench.errors import InputError
from workbench.formats.nbest import MAX_N_BEST, ListEntry, read_n_best
from workbench.formats.spelling import Spelling

KALDI = {
    "words": "u-a-10 oh(2)\nu-a-2 <s> a [noise]\n",
    "ac_cost": "u-a-2 10.5\nu-a-10 12\n",
    "lm_cost": "u-a-2 1\nu-a-10 2\n",
}
CTM = "u-a-2 1 0 0.1 sil\nu-a-2 1 0.1 0.1 ey\nu-a-10 1 0 0.2 ow\n"
EXPECTED = [
    ListEntry(("A",), -10.5, -1, [("sil", 0, 0.1), ("ey", 0.1, 0.2)]),
    ListEntry(("OH",), -12, -2, [("ow", 0, 0.2)]),
]


def read(folder, files, name):
    for suffix, text in files.items():
        (folder / f"test.50best.{suffix}").write_text(text)
    return read_n_best(folder / f"test.50best{name}", Spelling.of(()))


@pytest.mark.parametrize("name", ["", ".words"])
def test_kaldi_tables_in_rank_order(tmp_path, name):
    assert read(tmp_path, KALDI | {"phones.ctm": CTM}, name) == {"u-a": EXPECTED}


def test_phone_times_are_optional(tmp_path):
    assert [entry.phones for entry in read(tmp_path, KALDI, "")["u-a"]] == [None, None]


def test_language_costs_are_optional(tmp_path):
    tables = {name: KALDI[name] for name in ("words", "ac_cost")}
    assert [entry.language for entry in read(tmp_path, tables, "")["u-a"]] == [0, 0]


def test_a_lexicons_words_are_neither_merged_nor_taken_for_pauses(tmp_path):
    (tmp_path / "x.words").write_text("u-1 s S SIL sil sp Kız(2)\n", encoding="utf-8")
    (tmp_path / "x.ac_cost").write_text("u-1 0\n")
    [entry] = read_n_best(tmp_path / "x", Spelling.of(["s", "S", "sil", "kız", "kiz"]))["u"]
    assert entry.words == ("s", "S", "sil", "kız")


def test_mlf_with_phones(tmp_path):
    text = (
        '#!MLF!#\n"*/u.rec"\n0 1000000 sil -4 SENT-START\n1000000 2000000 ey -6.5 A -1\n'
        "///\n0 2000000 ow -12 OH -2\n.\n"
    )
    assert read(tmp_path, {"mlf": text}, ".mlf") == {"u": EXPECTED}


def test_mlf_with_words_alone(tmp_path):
    text = '#!MLF!#\n"*/u.rec"\n0 10 A -1\n10 20 7 -2\n///\n0 20 B -4\n.\n'
    assert read(tmp_path, {"mlf": text}, ".mlf") == {
        "u": [ListEntry(("A", "7"), -3, 0, None), ListEntry(("B",), -4, 0, None)]
    }


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"words": "u oh\n"}, "words:1: expected 'utterance-rank'"),
        ({"words": "u-1 a\nu-1 b\n"}, "words:2: the id u-1 is also at"),
        ({"ac_cost": "u-a-2 nan\n"}, "ac_cost:1: .* finite cost"),
        ({"lm_cost": "u-a-2 1\n"}, "lm_cost lacks 1 .* u-a-10"),
        ({"phones.ctm": ""}, "phones.ctm lacks 2"),
        ({"words": "".join(f"u-{n}\n" for n in range(MAX_N_BEST + 1))}, "over 2000"),
    ],
)
def test_refusals(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, KALDI | change, "")
