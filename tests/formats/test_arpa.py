import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.errors import InputError
from workbench.formats.arpa import read_arpa
from workbench.formats.lexicon import read_lexicon
from workbench.formats.spelling import Spelling

MODEL = r"""A preamble that quotes \data\ and
\1-grams:
\data\
ngram 1=5
ngram 2=3

\1-grams:
-0.5 </s>
-99 <S> -0.3
-2 <unk> -0.1
-0.6 no -0.2
-0.7 go -0.1

\2-grams:
-0.1 <s> go
-0.2 go no
-0.9 <unk> no

\end\
"""


def read(folder, text, lexicon=()):
    (folder / "model.arpa").write_bytes(text.encode())
    return read_arpa(folder / "model.arpa", Spelling.of(lexicon))


def test_a_case_worked_by_hand(tmp_path):
    model = read(tmp_path, MODEL)
    assert model.vocabulary == ("GO", "NO")
    assert model.score(("GO", "NO")) == pytest.approx(math.log(10) * (-0.1 - 0.2 - 0.2 - 0.5))
    assert model.score(("NO",)) == pytest.approx(math.log(10) * (-0.3 - 0.6 - 0.2 - 0.5))


@pytest.mark.parametrize(("start", "end"), [("!ENTER", "!EXIT"), ("SENT-START", "SENT-END")])
def test_htks_sentence_marks_and_escapes(tmp_path, start, end):
    htk = MODEL.replace("<S>", start).replace("<s>", start).replace("</s>", end)
    htk = htk.replace("<unk>", "!!UNK").replace(" no", r" \'n\303\270")
    assert read(tmp_path, htk) == read(tmp_path, MODEL.replace(" no", " 'nø"))


@pytest.mark.parametrize(
    ("lexicon", "logs"),
    [
        (["go", "Go"], {"Go": -0.6, "go": -0.7}),
        (["Go"], {"Go": -0.6}),
    ],
)
def test_the_lexicons_exact_spelling_wins(tmp_path, lexicon, logs):
    model = read(tmp_path, MODEL.replace(" no", " Go"), lexicon)
    found = {word: model.log_probability((), word) / math.log(10) for word in model.vocabulary}
    assert found == pytest.approx(logs)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\end\\", "", "cut short"),
        ("\n\\data\\", "", "ARPA format"),
        ("2=3", "2=4", "declares 4 2-grams but holds 3"),
        ("-0.6 no", "-0,6 no", "arpa:11: expected a log probability"),
        ("-0.6 no", "0.6 no", "arpa:11: expected a log probability"),
        ("no -0.2", "no nan", "arpa:11: expected"),
        ("go no", "go", "arpa:16: .*2 word"),
        ("-0.6 no", "-0.6 go", "arpa:12: go is listed twice"),
        ("-0.6 no", "-0.6 Go", "Go and go both stand for GO"),
        ("</s>", "end", "no 1-gram for </s>"),
    ],
)
def test_refusals(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, MODEL.replace(old, new))


grams = st.lists(st.sampled_from(["<s>", "A", "É", "7", "NAN"]), min_size=1, max_size=3).map(tuple)


@given(st.dictionaries(grams, st.tuples(st.floats(-99, 0), st.floats(-9, 9))))
def test_write_then_read(tmp_path_factory, entries):
    entries[("</s>",)] = (-1.0, 0.0)
    sections = {n: [gram for gram in entries if len(gram) == n] for n in (1, 2, 3)}
    lines = ["\\data\\", *(f"ngram {n}={len(section)}" for n, section in sections.items())]
    for n, section in sections.items():
        lines.append(f"\\{n}-grams:")
        lines += [f"{entries[g][0]}\t{' '.join(g)}\t{entries[g][1]}" for g in section]
    model = read(tmp_path_factory.mktemp("arpa"), "\n".join([*lines, "\\end\\"]))
    assert model.log_probabilities.keys() == entries.keys()
    for gram, values in entries.items():
        logs = model.log_probabilities[gram], model.backoffs.get(gram, 0)
        assert [log / math.log(10) for log in logs] == pytest.approx(values)


@pytest.mark.parametrize(
    ("name", "order", "words"),
    [
        ("montreal__test_lm.arpa", 3, 1796),
        ("pocketsphinx__100.lm.gz", 3, 397),
        ("pocketsphinx__turtle.lm", 3, 89),
        ("pocketsphinx__turtle.ug.lm", 1, 89),
    ],
)
def test_other_toolkits_files(format_samples, name, order, words):
    model = read_arpa(format_samples / "arpa" / name)
    assert (model.order, len(model.vocabulary)) == (order, words)


def test_probabilities_sum_to_one_with_that_of_the_unknown_word(format_samples):
    model = read_arpa(format_samples / "arpa/montreal__test_lm.arpa")
    total = sum(math.exp(model.log_probability((), w)) for w in (*model.vocabulary, "</s>"))
    assert total + 10**-1.351903 == pytest.approx(1, abs=1e-3)


def test_an4s_model(an4):
    model, lexicon = read_arpa(an4 / "etc/an4.lm"), read_lexicon(an4 / "etc/an4.dic")
    assert len(set(model.vocabulary) - set(lexicon.words)) == 5
    assert len(set(lexicon.words) - set(model.vocabulary)) == 2
    assert model.score(("YES", "NO")) == pytest.approx(3 * math.log(1 / 106), abs=1e-3)
