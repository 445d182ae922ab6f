import re
from itertools import product

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from workbench.errors import InputError
from workbench.formats.grammars import read_grammar
from workbench.formats.spelling import AS_WRITTEN, Spelling
from workbench.records.lattice import NULL

STRINGS = ["".join(letters) for length in range(6) for letters in product("ab", repeat=length)]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("grammar") / "g"

    def read(text, spelling=AS_WRITTEN):
        path.write_bytes(text.encode())
        return read_grammar(path, spelling)

    return read


def sentences(grammar, longest):
    """The best log probability of each sentence, by trying every path."""
    arcs = list(zip(grammar.source, grammar.target, grammar.word, grammar.language, strict=True))
    best, waiting = {(0, ()): 0.0}, [(0, ())]
    while waiting:
        state, words = place = waiting.pop()
        for _, target, word, language in (arc for arc in arcs if arc[0] == state):
            onward = target, words if word == NULL else (*words, grammar.vocabulary[word])
            if len(onward[1]) <= longest and best[place] + language > best.get(onward, -np.inf):
                best[onward] = best[place] + language
                waiting.append(onward)
    last = grammar.target.max()
    return {" ".join(words): score for (state, words), score in best.items() if state == last}


def accepted(grammar):
    return {sentence.replace(" ", "") for sentence in sentences(grammar, 5)}


def larger(parts):
    """From expressions in JSGF, in HTK's notation and for ``re``, larger ones."""
    forms = [
        ("{0} {1}", "{0} {1}", "{0}{1}"),
        ("({0} | {1})", "({0} | {1})", "({0}|{1})"),
        ("[{0}]", "[{0}]", "({0})?"),
        ("({0})*", "{{{0}}}", "({0})*"),
        ("({0})+ {{tag}}", "<{0}>", "({0})+"),
    ]
    return st.builds(
        lambda form, *two: tuple(map(str.format, form, *two, strict=False)),
        st.sampled_from(forms),
        parts,
        parts,
    )


@settings(max_examples=60)
@given(st.recursive(st.sampled_from([("a",) * 3, ("b",) * 3]), larger, max_leaves=8))
def test_a_grammar_accepts_what_the_same_regular_expression_does(read, expression):
    jsgf, htk, pattern = expression
    expected = {text for text in STRINGS if re.fullmatch(f"({pattern})|b({pattern})", text)}
    assert (
        accepted(read(f"#JSGF V1.0; grammar g; <r> = {jsgf}; public <s> = <r> | b <g.r>;"))
        == expected
    )
    assert accepted(read(f"$r = {htk};\n( SENT-START ($r | b $r) SENT-END )")) == expected


@pytest.mark.parametrize(
    ("rules", "pattern"),
    [
        ("public <s> = a <s> | b;", "a*b"),
        ("public <s> = <s> a | b;", "ba*"),
        ("public <s> = a [<t>]; <t> = b <s>;", "a(ba)*"),
        ("public <s> = <t> b | a; <t> = <s> a | <t> b;", "a(ab+)*"),
        ("public <s> = <r> a | b; <r> = a <r> | <NULL>;", "a+|b"),
        ("public <s> = <s> | a | b <VOID>; public <t> = /0/ a a | /1/ b b;", "a|bb"),
    ],
)
def test_recursion_at_one_end(read, rules, pattern):
    assert accepted(read(rules)) == {text for text in STRINGS if re.fullmatch(pattern, text)}


ALTERNATIVES = st.lists(st.text("abSTU", min_size=1, max_size=2), min_size=1, max_size=3)


@settings(max_examples=100)
@given(st.fixed_dictionaries(dict.fromkeys("STU", ALTERNATIVES)))
@example({"S": ["T", "a"], "T": ["S", "Tb"], "U": ["a"]})
def test_recursive_rules_are_exact_or_refused(read, rules):
    derived = {"a": {"a"}, "b": {"b"}, "S": set(), "T": set(), "U": set()}
    for _, (name, options) in product(range(12), rules.items()):
        strings = ("".join(parts) for o in options for parts in product(*map(derived.get, o)))
        derived[name] = {string for string in strings if len(string) <= 5}
    text = "".join(f"{name} = {' | '.join(map(' '.join, o))};" for name, o in sorted(rules.items()))
    try:
        assert accepted(read("public " + re.sub("[STU]", r"<\g<0>>", text))) == derived["S"]
    except InputError as error:
        assert "both sides" in str(error) or not derived["S"]


def test_jsgf_as_people_type_it(read):
    text = (
        "\ufeff#JSGF V1.0 UTF-8 en;\r\n/** Calls; <x> */ grammar my.calls; // $a\r\n"
        'public <s> = /3/ "New  York" {a\\}b} | /1.0f/ public 21 <calls.t>;\r\n<t> = café;'
    )
    found = sentences(read(text, Spelling.of([])), 5)
    assert found == pytest.approx(
        {"NEW YORK": np.log(0.75), "PUBLIC TWENTY ONE CAFÉ": np.log(0.25)}
    )


def test_a_grammar_accepts_what_the_network_that_hparse_made_of_it_does(format_samples):
    grammar, network = (
        sentences(read_grammar(format_samples / "slf" / name, AS_WRITTEN), 9)
        for name in ("htk__gram", "htk__wdnet")
    )
    assert grammar.keys() == network.keys() and len(grammar) == 4 * 12 + 5 + 4 * 2


def test_a_network_with_a_loop_and_scores(read):
    nodes = "VERSION=1.0\nbase=10\nN=4 L=4\nI=0 W=!ENTER\nI=1 W=a\nI=2 W=!NULL\nI=3 W=!EXIT\n"
    links = "J=0 S=0 E=1\nJ=1 S=1 E=2\nJ=2 S=2 E=1 W=b l=-1\nJ=3 S=2 E=3\n"
    assert sentences(read(nodes + links), 4) == pytest.approx({"a": 0, "a b a": np.log(0.1)})


DOUBLING = "".join(f"<r{n}> = <r{n + 1}> <r{n + 1}>;" for n in range(40))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("public <s> = b;\npublic <t> = a <t> b | a;", "g:2: <t> recurs with words on both sides"),
        ("public <s> = a <t> | b; <t> = <s> a;", "<s> recurs"),
        ("public <s> = <t> | a; <t> = <s> a | b <t>;", "<t> recurs"),
        ("public <s> = a <s>*;", "<s> recurs"),
        ("$s = a $s b;\n( $s )", r"g:1: \$s recurs"),
        (f"public <s> = <r0>; {DOUBLING} <r40> = a;", "<s> has over 100,000 words"),
        ("public <s> = " + "[a] " * 300 + ";", "over 200 optional parts"),
        ("public <s> = " + "(" * 5000 + "a" + ")" * 5000 + ";", "<s> is nested too deeply"),
        ("public <s> = a <s>;", "accepts no words"),
        ("public <s> = a\n<t> = b;", "g:2: '=' comes too soon"),
        ("public <s> =\n(a | b", "g:2: the file ends too soon"),
        ("public <s> =\n\n<x>;", "g:3: there is no rule <x>"),
        ("public <s> = a;\n<s> = b;", "g:2: <s> is defined twice"),
        ("public <s> = /2/ a | b;", "g:1: weight every alternative"),
        ("#JSGF V1.0;\ngrammar g;\nimport <x.*>;", "g:3: imports are not read"),
        ("<s> = a;", "no public rule"),
        ("N=1 L=1\nI=0 W=a\nJ=0 S=0 E=0", "needs a node that no link enters"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_an_arpa_model_is_no_grammar(read):
    assert read("(made by hand)\n\\data\\\nngram 1=1\n") is None
