"""Grammars in JSGF, in HTK's notation, and as HTK's word networks."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from workbench.errors import InputError
from workbench.formats.grammar_rules import Choice, Expansion, Reference, Repeat, Sequence, expand
from workbench.formats.slf import add_network
from workbench.formats.spelling import Spelling
from workbench.formats.text import read_text
from workbench.formats.word_network import WordNetwork
from workbench.records.grammar import Grammar

_SHARED = r"""
sequence: item+
%ignore /\s+/
%ignore /\/\*.*?\*\//s
"""
_JSGF = r"""
start: _HEADER? ("grammar" WORD ";")? (imported | rule)*
imported: "import" NAME ";"
rule: [PUBLIC] NAME "=" choice ";"
choice: option ("|" option)*
option: [WEIGHT] sequence
?item: (WORD | QUOTED) -> text
    | NAME -> reference
    | "(" choice ")"
    | "[" choice "]" -> optional
    | item "*" -> any_number
    | item "+" -> at_least_one
    | item _TAG
_HEADER: /#JSGF[^;\n]*;/i
PUBLIC: "public"
NAME: /<[^<>\s]+>/
WORD: /[^\s;=|*+<>()\[\]{}"\/]+/
QUOTED: /"(\\.|[^"\\\n])*"/
WEIGHT: /\/\s*([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?[fF]?\s*\//
_TAG: /\{(\\.|[^}\\])*\}/s
%ignore /\/\/[^\n]*/
"""
_HTK = r"""
start: rule* "(" choice ")"
rule: NAME "=" choice ";"
choice: option ("|" option)*
option: sequence
?item: WORD _MODEL? -> text
    | NAME -> reference
    | "(" choice ")"
    | "[" choice "]" -> optional
    | "{" choice "}" -> any_number
    | "<" choice ">" -> at_least_one
NAME: /\$[^\s{}\[\]<>|=$();\/*]+/
WORD: /(\\.|[^\s{}\[\]<>|=$();\\\/*%])+/
_MODEL: /%[^\s{}\[\]<>|=$();\/*]+/
"""
_JSGF_RULES: dict[str, Expansion] = {"<NULL>": "", "<VOID>": Choice([])}


def read_grammar(path: Path, spelling: Spelling) -> Grammar | None:
    """The grammar in the lexicon's spelling, or None if the file is of no kind of grammar."""
    text = read_text(path)
    if "\\data\\" in text:
        return None
    readers: dict[str, Callable[[str, WordNetwork], None]] = {
        r"(?i)#JSGF|(?m:^\s?(public\s*)?<[^<>\s]+>\s*=)": _add_jsgf,
        r"\b(N|NODES)=[0-9]": add_network,
        r"(?m)^[ \t]*[$(]": _add_htk,
    }
    for pattern, add in readers.items():
        if re.search(pattern, text):
            add(text, network := WordNetwork(str(path), spelling))
            return network.grammar()
    return None


def _add_jsgf(text: str, network: WordNetwork) -> None:
    parts = _parse(_JSGF, text, network.name, "<name> = words | other words;")
    definitions = [part for part in parts if isinstance(part, tuple)]
    rules = _JSGF_RULES | _by_name([rest for _, *rest in definitions], network.name)
    if isinstance(parts[0] if parts else None, Token):  # A rule may be called by its full name.
        for prefix in (parts[0], parts[0].rpartition(".")[2]):
            rules |= {
                f"<{prefix}.{name[1:]}": Reference(name, name.line) for _, name, _ in definitions
            }
    public = [(1.0, Reference(name, name.line)) for is_public, name, _ in definitions if is_public]
    if not public:
        raise InputError(f"{network.name}: has no public rule. Write public before the main one.")
    expand(Choice(list(public)), rules, network)


def _add_htk(text: str, network: WordNetwork) -> None:
    if "TLOOP_BEGIN" in text:
        raise InputError(f"{network.name}: context-dependent loops are for phones. List words.")
    *definitions, top = _parse(_HTK, text, network.name, "$name = WORDS | MORE; ( $name )")
    expand(top, _by_name(definitions, network.name), network)


def _by_name(definitions: list, source: str) -> dict[str, Expansion]:
    rules = {}
    for name, expansion in definitions:
        if name in rules:
            raise InputError(f"{source}:{name.line}: {name} is defined twice. Join the two with |.")
        rules[str(name)] = expansion
    return rules


def _parse(notation: str, text: str, source: str, example: str) -> Any:
    try:
        return Lark(notation + _SHARED, parser="lalr", transformer=_Rules(source)).parse(text)
    except UnexpectedInput as error:
        ended = getattr(error, "token", None) == ""
        found = (
            "the file ends" if ended else f"'{text[error.pos_in_stream :][:80].split()[0]}' comes"
        )
        raise InputError(
            f"{source}:{error.line}: {found} too soon. Close each bracket, and end each rule as in"
            f" '{example}'."
        ) from None


@v_args(inline=True)
class _Rules(Transformer):
    def __init__(self, source: str) -> None:
        self._source = source

    def start(self, *parts: Any) -> tuple:
        return parts

    rule = start

    def imported(self, name: Token) -> None:
        raise InputError(f"{self._source}:{name.line}: imports are not read. Copy {name} in.")

    def option(self, *parts: Any) -> tuple[Token | None, Expansion]:
        return parts[0] if parts[1:] else None, parts[-1]

    def choice(self, *options: tuple[Token | None, Expansion]) -> Choice:
        weights = [weight for weight, _ in options if weight]
        if 0 < len(weights) < len(options):
            raise InputError(
                f"{self._source}:{weights[0].line}: weight every alternative, or none."
            )
        return Choice([(float(w.strip("/fF \t\n")) if w else 1.0, option) for w, option in options])

    def sequence(self, *parts: Expansion) -> Sequence:
        return Sequence(list(parts))

    def text(self, token: Token) -> str:
        return re.sub(r"\\(.)", r"\1", token[1:-1] if token.type == "QUOTED" else token)

    def reference(self, name: Token) -> Reference:
        return Reference(str(name), name.line or 0)

    def optional(self, part: Expansion) -> Repeat:
        return Repeat(part, optional=True, many=False)

    def any_number(self, part: Expansion) -> Repeat:
        return Repeat(part, optional=True, many=True)

    def at_least_one(self, part: Expansion) -> Repeat:
        return Repeat(part, optional=False, many=True)
