"""A grammar whose rules each give words and their tree together. questions.txt has the rules."""

import collections
import functools
import random
import re
from fractions import Fraction
from typing import Any, NamedTuple, Protocol

from tabmath.domains.tables import language, operators
from tabmath.domains.tables.synthetic import lexicon
from tabmath.domains.tables.synthetic.blanks import Blanks
from tabmath.domains.tables.synthetic.columns import Column
from tabmath.domains.tables.synthetic.sheets import Sheet, Value
from tabmath.domains.tables.synthetic.variables import Unsuited

type Item = str | Column | Value | Fraction

_RULE = re.compile(r"(?:(\d+)(?: |$))?(.*?) *(?:=> (.*))?")
_CHOICE = re.compile(r"\[([^][]*)\]")
_BLANK = re.compile(r"\{(\w+)(?:\.([\w?]+))?((?: \w+=\w+)*)\}")
_TRIES = 6
_QUESTIONS = "questions"


class Rule(NamedTuple):
    text: str
    tree: list[str]


class Draft(NamedTuple):
    sheet: Sheet
    question: str
    tree: list[Item]
    spoken: list[Column]


class Filler(Protocol):
    """Fills the blanks that are no symbols, or raises Unsuited."""

    draw: random.Random
    spoken: list[Any]  # What a rule adds to it is taken back if the rule fails.

    def text(self, name: str, form: str, scope: dict[str, str]) -> str: ...

    def items(self, name: str, scope: dict[str, str]) -> list[Any]: ...


@functools.cache
def rules(file: str = _QUESTIONS) -> dict[str, list[Rule]]:
    """By symbol. A rule is there as many times as its weight."""
    found, symbol = collections.defaultdict[str, list[Rule]](list), ""
    for line in lexicon.lines(file):
        if not line.startswith(" "):
            symbol = line.removesuffix(":")
        elif match := _RULE.fullmatch(line.strip()):
            found[symbol] += [Rule(match[2], (match[3] or "").split())] * int(match[1] or 1)
    return dict(found)


def chosen(draw: random.Random, text: str) -> str:
    """With one or the other for each [a|b]."""
    while "[" in text:
        text = _CHOICE.sub(lambda choice: draw.choice(choice[1].split("|")), text)
    return text


def pick(draw: random.Random, symbol: str) -> Rule:
    """One of the rules of one of the symbol's kinds."""
    kind = draw.choice(rules()[symbol]).text
    return draw.choice(rules()[kind])


def write(draw: random.Random, rule: Rule, sheet: Sheet) -> Draft | None:
    """None if the table does not suit the rule."""
    blanks = Blanks(draw, sheet)
    try:
        text, tree = expand(blanks, rule, {})
    except Unsuited:
        return None
    before, after = (_symbol(blanks, name, {})[0] for name in ("BEFORE", "AFTER"))
    text = _roughened(blanks, text)
    if not text.endswith((".", "?")):
        text += draw.choice("????????. ")
    text = tidied(f"{before} {text} {after}")
    if draw.random() < 0.8:
        text = re.sub(r"(^|[.?] )[a-z]", lambda start: start[0].upper(), text)
    return Draft(sheet, text.lower() if draw.random() < 0.07 else text, tree, blanks.spoken)


def tidied(text: str) -> str:
    """Mends the spaces and articles where one rule's words meet another's."""
    text = re.sub(r" (?=[,.?]|'s)", "", " ".join(text.split()))
    text = re.sub(r"\b(a|an|the|my|our) the\b", r"\1", text)
    return re.sub(r"\ba(?= [aeio])", "an", text)


def _roughened(blanks: Blanks, text: str) -> str:
    """People add words that change nothing, and leave out small ones."""
    draw, words = blanks.draw, text.split()
    if draw.random() < 0.2:
        words.append(_symbol(blanks, "ASIDE", {})[0])
    if draw.random() < 0.15:
        words.insert(draw.randint(1, len(words)), draw.choice(lexicon.names()["fillers"]))
    if draw.random() < 0.1:
        words = [word for word in words if word not in ("the", "a", "is", "did", "does")]
    return " ".join(words)


def _symbol(
    blanks: Filler, name: str, scope: dict[str, str], file: str = _QUESTIONS
) -> tuple[str, list[Any]]:
    for _ in range(_TRIES):
        spoken = len(blanks.spoken)
        try:
            return expand(blanks, blanks.draw.choice(rules(file)[name]), scope, file)
        except Unsuited:
            del blanks.spoken[spoken:]
    if name in ("BEFORE", "AFTER", "ASIDE"):
        return "", []
    raise Unsuited


def expand(
    blanks: Filler, rule: Rule, scope: dict[str, str], file: str = _QUESTIONS
) -> tuple[str, list[Any]]:
    """A rule's words and tree, by the symbols of `file`. Raises Unsuited."""
    text, said, trees = chosen(blanks.draw, rule.text), dict[str, str](), dict[str, list[Any]]()

    def fill(blank: re.Match[str]) -> str:
        name, form, pairs = blank[1], blank[2] or "", (pair.split("=") for pair in blank[3].split())
        inner = scope | {ours: scope.get(theirs, theirs) for ours, theirs in pairs}
        if name == "s":
            return _symbol(blanks, scope[name], scope, file)[0] if name in scope else ""
        if (symbol := name.rstrip("23")) not in rules(file):
            return blanks.text(name, form, inner)
        if name not in said:  # A symbol that comes twice in a rule says the same thing.
            said[name], trees[name] = _symbol(blanks, symbol, inner, file)
        return said[name]

    def items(name: str) -> list[Any]:
        if name in trees:
            return trees[name]
        if name.rstrip("23") in rules(file):  # A scope that the words leave out.
            return ["all"]
        is_token = name in operators.OPERATORS or name in language.CONSTANTS
        name, _, column = name.partition("@")
        return [name] if is_token else blanks.items(name, scope | ({"v": column} if column else {}))

    text = _BLANK.sub(fill, text)
    return text, [item for name in rule.tree for item in items(name)]
