"""A table tree in words that a person can check against the table."""

import functools
from typing import Any, NamedTuple

from tabmath import equations
from tabmath.lbf.examples import Tree
from tabmath.lbf.tabular import language, operations
from tabmath.lbf.tabular.examples import TableExample
from tabmath.lbf.tabular.grid import ROWS, Grid, Line
from tabmath.lbf.tabular.language import Leaf
from tabmath.lbf.tabular.operations import Selection
from tabmath.lbf.tabular.values import Quantity

_MOST_LISTED = 12


class Explanation(NamedTuple):
    value: Quantity | str | None
    expression: str
    steps: tuple[str, ...]
    cells: tuple[tuple[int, int], ...]  # Row and column in `Problem.rows`.


class _Node(NamedTuple):
    result: Any
    whole: str  # The subtree, written out.
    short: str  # How a later step refers to it.


def explain(example: TableExample, tree: Tree) -> Explanation:
    grid, cells = example.reading.grid, set[tuple[int, int]]()
    steps: list[str] = []

    def leaf(item: Leaf) -> _Node:
        return _Node(item, item.name, item.name)

    def branch(name: str, left: _Node, right: _Node) -> _Node:
        known = language.OPERATORS[name]
        result = language.apply(grid, name, left.result, right.result)
        ours = language.of_type(left.result, known.left)
        read = _read(name, ours, language.of_type(right.result, known.right), result)
        cells.update(place for cell in read for place in cell.places)
        wording = "{} for {}" if name == "total" and len(read) == 1 else known.wording
        whole = wording.format(left.whole, right.whole)
        short = wording.format(left.short, right.short)
        if isinstance(result, Line):
            return _Node(result, f"({whole})", f"({short})")
        numbers = [cell.quantity.plain for cell in read if cell.quantity]
        listed = f" ({_listed(numbers)})" * (known.result == language.NUMBER and len(numbers) > 1)
        if not wording.startswith("{"):  # A header or a cell keeps its own case.
            short = short[0].upper() + short[1:]
        steps.append(f"{short}{listed}: {_shown(grid, result)}")
        return _Node(result, f"({whole})", _reference(result, len(steps)))

    # `fold` works from the right, and people read from the left.
    delayed = equations.fold(
        example.items(tree),
        lambda item: functools.partial(leaf, item),
        lambda name, left, right: functools.partial(lambda: branch(name, left(), right())),
    )
    root = delayed()
    expression = root.whole[1:-1] if len(tree) > 1 else root.whole
    return Explanation(language.as_answer(root.result), expression, (*steps,), (*sorted(cells),))


def _read(name: str, left: Any, right: Any, result: Any) -> list[Any]:
    """The cells on which an operator's result rests. Of a filter, those that pass."""
    if name == "count" and left and right and (counted := operations.both(left, right)):
        grid = counted.grid
        names = grid.columns[0].cells if counted.along == ROWS else grid.headers
        return [names[place] for place in sorted(counted.places)]
    if result is None or isinstance(result, Line):
        return []
    lines = [each for each in (left, right) if isinstance(each, Line)]
    chosen = next((each for each in (right, result) if isinstance(each, Selection)), None)
    return [
        line.cells[place]
        for line in lines
        for place in (operations.places(line, chosen) if chosen else line.body)
        if not line.cells[place].is_blank
    ]


def _reference(result: Any, step: int) -> str:
    """A number is given exactly, so that the next step can be checked."""
    if not isinstance(result, Quantity):
        return f"those of step {step}" if isinstance(result, Selection) else f"step {step}"
    text = result.plain if "(" in result.shown else result.shown
    return f"({text})" if "/" in text or text.startswith("-") else text


def _shown(grid: Grid, result: Any) -> str:
    if isinstance(result, Selection):
        along = str(result.along)
        return _listed([grid.name(along, place) for place in sorted(result.places)]) or "none"
    value = language.as_answer(result)
    return value.shown if isinstance(value, Quantity) else value or "no value"


def _listed(texts: list[str]) -> str:
    more = len(texts) - _MOST_LISTED
    return ", ".join(texts[:_MOST_LISTED]) + f" and {more:,} more" * (more > 0)
