"""The programs that suit a problem: well typed, with the names and numbers that it mentions."""

import collections
import functools
from collections.abc import Iterator
from operator import or_

from tabmath.domains import grammars, notation
from tabmath.domains.grammars import literal
from tabmath.domains.tables import cues, linking, mentions, parts, profiles
from tabmath.domains.tables.examples import TableExample
from tabmath.domains.tables.language import Leaf
from tabmath.domains.tables.operators import (
    LABELS,
    NUMBER,
    NUMBERS,
    OPERATORS,
    PART,
    SELECTION,
    TEXT,
    TEXTS,
    TRUTH,
    TableOperator,
)
from tabmath.domains.tables.text import names
from tabmath.tables import cells

_RULES = {NUMBER: "number", NUMBERS: "numbers", TEXTS: "texts", SELECTION: "selection"}
_RULES |= {TRUTH: "truth", TEXT: "text", PART: "part"}
# Selections: one row or column by name, and any other. A mean of the first would be pointless.
_NAMED, _SEVERAL = "named", "several"
_OPEN_QUESTIONS = ("how", "what", "which", "who", "when", "where")
_YES_OR_NO = ({"yes", "no"}, {"true", "false"})
# These need their words in the question. A small model would stray into any that is offered.
_SELDOM = {"next", "previous", "nthlargest", "nthsmallest", "same", "filled", "blank", "equal"}
_SELDOM |= {"rise", "countby", "rarest", "streak", "order", *(part.name for part in parts.PARTS)}


def of(example: TableExample) -> str:
    left_out = _left_out(example)
    leaves = _leaves(example, left_out)
    offered, most = _operators(example, leaves, left_out), _most_operators(example)
    rules: dict[str, list[str]] = {}
    for kind, rule in _RULES.items():
        operators = [each for each in offered if each.result & kind]
        if not (operators or leaves[kind]):
            continue
        infix = [each.symbol for each in operators if _chains(each)]
        ways = [way for each in operators if not _chains(each) for way in _calls(example, each)]
        chains = [grammars.chain(f"one_{rule}", infix, most, fewest=1)] if infix else []
        ways += [f'"(" {chain} ")"' for chain in chains]
        rules[rule] = [f"one_{rule}", *chains]
        rules[f"one_{rule}"] = [*_written(example, leaves[kind]), *ways]
        if kind == SELECTION:
            groups = [x for x in leaves[kind] if x.selection and x.selection.size != 1]
            rules[_NAMED] = _written(example, [x for x in leaves[kind] if x not in groups])
            rules[_SEVERAL] = [*_written(example, groups), *ways, *chains]
    return grammars.to_text([_RULES[kind] for kind in _answer_types(example)], rules)


def _left_out(example: TableExample) -> set[str]:
    """What the question has no words for, and what would do nothing on this table."""
    missing = cues.missing(example.problem.question)
    lines = [x.leaf.value for x in example.reading.links if x.role == linking.COLUMN]
    has_pairs = any(x.numbers and x.numbers.loose and profiles.has_pairs(x) for x in lines)
    serves = {
        ("within",): not {"top", "nthlargest"} <= missing,  # It is for ranking a group.
        ("filled",): any((line.texts.blank & line.body).any() for line in lines),
        ("second", "spread", "added"): has_pairs,
        ("month", "day"): any(line.holds_dates for line in lines),
    }
    return (_SELDOM & missing).union(*(idle for idle, does in serves.items() if not does))


def _operators(
    example: TableExample, leaves: dict[int, list[Leaf]], left_out: set[str]
) -> list[TableOperator]:
    """Only those whose operands can be written, or a model could open a call that never closes."""
    has_two = len(example.reading.grid.measures) > 1
    wanted = [
        each
        for each in OPERATORS.values()
        if each.name not in left_out and (has_two or not _needs_two_measures(each))
    ]
    types, found = LABELS | sum(kind for kind in leaves if leaves[kind]), list[TableOperator]()
    while found != (usable := [x for x in wanted if x.left & types and x.right & types]):
        found = usable
        types = functools.reduce(or_, (each.result for each in found), types)
    return found


def _needs_two_measures(operator: TableOperator) -> bool:
    """It works out a line from a whole line of numbers."""
    return operator.left == operator.result == NUMBERS and operator.right != SELECTION


def _most_operators(example: TableExample) -> int:
    """In a row: one between each two of the question's numbers, and its rows or its columns."""
    mentioned = (link for link in example.reading.links if link.matches)
    counts = collections.Counter(link.role for link in mentioned)
    return max(counts[linking.NUMBER] + max(counts[linking.CELL], counts[linking.COLUMN]) - 1, 1)


def _written(example: TableExample, leaves: list[Leaf]) -> list[str]:
    texts = [notation.to_text(names.of(example, leaf)) for leaf in leaves]
    return [grammars.one_of(texts)] if texts else []


def _chains(operator: TableOperator) -> bool:
    return operator.symbol in notation.INFIX and len(set(operator.signature)) == 1


def _calls(example: TableExample, operator: TableOperator) -> Iterator[str]:
    left = _RULES[operator.left]
    if operator.right == LABELS:
        if labels := _labels(example):
            yield f'{labels} " if " {left} " else " {labels}'
        return
    right = _RULES[operator.right]
    if operator.symbol in notation.INFIX:
        yield f"{left} {literal(f' {operator.symbol} ')} {right}"
        return
    usual_left, usual_right = names.defaults(example, operator)
    for symbol in filter(None, (operator.symbol, operator.written_for_one)):
        summarizes = symbol == operator.symbol and operator.signature[:2] == (NUMBERS, SELECTION)
        second = _NAMED if symbol == operator.written_for_one else _SEVERAL if summarizes else right
        forms = [f'{left} ", " {second}', *([second] if usual_left else [])]
        forms += [left] if usual_right and symbol == operator.symbol else []
        yield from (f'{literal(f"{symbol}(")} {form} ")"' for form in forms)


def _leaves(example: TableExample, left_out: set[str]) -> dict[int, list[Leaf]]:
    """By type. Of the rows, and of the columns of numbers, those mentioned if any is."""
    links, measures = example.reading.links, example.reading.grid.measures
    rows = [link for link in links if link.role == linking.CELL]
    amounts = [x for x in links if x.role == linking.COLUMN and x.column in measures]
    passed_over = [
        link.leaf
        for group in (rows, amounts)
        if any(link.matches for link in group)
        for link in group
        if not link.matches
    ]
    named = names.constants(example).items()
    constants = [leaf for name, leaf in named if name not in {"None", *left_out}]
    leaves = [*(link.leaf for link in links), *constants]
    return {
        kind: [x for x in leaves if x.types & kind and (kind == TEXTS or x not in passed_over)]
        for kind in _RULES
    }


def _labels(example: TableExample) -> str | None:
    """What a condition may choose between: two choices, or words of a question that has "or"."""
    if choices := example.problem.choices:
        texts = list(choices) if len(choices) == 2 else []
    else:
        words = example.reading.words[example.reading.sentence_ends[-1] + 1 :]
        has_or = any(word.text == "or" for word in words)
        texts = [word.text for word in words if has_or and mentions.says_something(word)]
    return grammars.one_of(map(notation.to_text, texts)) if texts else None


def _answer_types(example: TableExample) -> list[int]:
    choices = example.problem.choices
    if not choices:
        words = example.reading.words[example.reading.sentence_ends[-1] + 1 :]
        is_open = any(word.text.lower() in _OPEN_QUESTIONS for word in words[:2])
        return [NUMBER, TEXT] if is_open else [NUMBER, TRUTH, TEXT]
    if {choice.lower() for choice in choices} in _YES_OR_NO:
        return [TRUTH]
    return [NUMBER, TEXT] if any(map(cells.parse, choices)) else [TEXT]
