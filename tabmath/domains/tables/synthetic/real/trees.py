"""Turns a rule's tree into an example's tokens, if it makes a fair question."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tabmath.domains.tables import language as trees
from tabmath.domains.tables import linking, operators
from tabmath.domains.tables.examples import MAX_TREE_SIZE, TableExample
from tabmath.domains.tables.language import Language, Leaf
from tabmath.domains.tables.synthetic.real.fields import TEXT, Field, Number, Value
from tabmath.domains.tables.synthetic.variables import Unsuited
from tabmath.problems import Problem
from tabmath.tables import words
from tabmath.tables.lines import ROWS

type Item = str | Number | Field | Value  # A plain str is an operator or a constant.

_LONGEST_LIST = 6
_ONE_ROW = ("largest", "smallest", "nthlargest", "nthsmallest")
_SHORTER = {("smallest", "order", "all"): "first", ("largest", "order", "all"): "last"}


def example(
    problem: Problem, items: Sequence[Item], language: Language, may_list: bool
) -> TableExample | None:
    """None if a leaf is not linked, or the tree has no value or says nothing of the table."""
    try:
        found = TableExample.read_in(language, problem)
        tree = tuple(token for item in _canonical(items) for token in _tokens(found, item))
        run = iter(found.items(tree))
        _, result = _checked(found, run, _LONGEST_LIST if may_list else 1)
        is_fair = len(tree) <= MAX_TREE_SIZE and trees.as_answer(result) is not None
    except (Unsuited, ValueError):
        return None
    return TableExample(problem, found.reading, language, tree) if is_fair else None


def _canonical(items: Sequence[Item]) -> list[Item]:
    """One tree for each meaning, however the rules put it together."""
    tree: list[Item] = []
    for item in reversed(items):
        tree.insert(0, item)
        match tree:
            case ["and", "all", *rest]:
                tree = rest
            case ["total", Value() as row, Field() as column, *rest]:
                tree = ["total", column, row, *rest]
            case [str(name), "order", "all", *rest] if (name, "order", "all") in _SHORTER:
                tree = [_SHORTER[name, "order", "all"], *rest]
    return tree


def _tokens(found: TableExample, item: Item) -> list[int]:
    links = dict(enumerate(found.reading.links, found.first_link))
    known = found.language.tokens
    if isinstance(item, Field):
        fitting = [
            t
            for t, link in links.items()
            if (link.role, link.column) == (linking.COLUMN, item.place)
        ]
    elif isinstance(item, Value):
        fitting = [token for token, link in links.items() if _selects(link, item, found)]
        fitting.sort(key=lambda token: not links[token].matches)
        if not fitting and item.field.kind != TEXT and item.text.isdigit():
            parts: list[Item] = ["where=", item.field, Number(item.text)]
            return [token for part in parts for token in _tokens(found, part)]
    elif isinstance(item, Number):
        said = [word.quantity for word in words.split(item) if word.quantity][:1]
        numbers = ((t, link.leaf.value) for t, link in links.items() if link.role == linking.NUMBER)
        fitting = [t for t, number in numbers if said and number.value == said[0].value]
    else:
        return [known[item]]
    if not fitting:
        raise Unsuited
    return fitting[:1]


def _selects(link: linking.Link, value: Value, found: TableExample) -> bool:
    if link.role != linking.CELL or link.column != value.field.place:
        return False
    return value.rows == set(link.selection.mask.nonzero()[0].tolist())


def _checked(found: TableExample, items: Iterator[str | Leaf], most: int) -> tuple[str, Any]:
    """Runs the next subtree, and gives its operator too. An answer may list `most` texts."""
    name, grid = next(items), found.reading.grid
    if isinstance(name, Leaf):
        return "", name
    (_, left), (maker, right) = _checked(found, items, most), _checked(found, items, most)
    result = trees.apply(grid, name, left, right)
    if result is None:
        raise Unsuited
    if operators.OPERATORS[name].result == operators.SELECTION:
        is_idle = name.startswith("where") and np.array_equal(result.mask, grid.body)
        if not result.mask.any() or (is_idle and result.along == ROWS):
            raise Unsuited
    elif name == "cell":
        line = trees.of_type(left, operators.TEXTS)
        if len(set(line.texts.groups[trees.of_type(right, operators.SELECTION).on(line)])) > most:
            raise Unsuited
    elif name == "total" and maker in _ONE_ROW and right.mask.sum() > 1:
        raise Unsuited  # A tie, whose sum nobody asked for.
    elif name == "streak" and result.value < 2:
        raise Unsuited
    return name, result
