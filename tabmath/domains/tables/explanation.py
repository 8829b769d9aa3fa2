"""A table tree in words that a person can check against the table."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

from tabmath import equations
from tabmath.domains.tables import language, operations, operators
from tabmath.domains.tables.language import Leaf
from tabmath.domains.tables.operations import Selection
from tabmath.tables.grid import ROWS, Grid, Line
from tabmath.tables.quantities import Quantity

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


def explain(grid: Grid, prefix: Sequence[str | Leaf]) -> Explanation:
    cells = set[tuple[int, int]]()
    steps: list[str] = []

    def leaf(item: Leaf) -> _Node:
        return _Node(item, item.name, item.name)

    def branch(name: str, left: _Node, right: _Node) -> _Node:
        known = operators.OPERATORS[name]
        result = language.apply(grid, name, left.result, right.result)
        ours = language.of_type(left.result, known.left)
        read = _read(name, ours, language.of_type(right.result, known.right), result)
        cells.update(place for cell in read for place in cell.places)
        wording = (known.one_cell_wording if len(read) == 1 else None) or known.wording
        whole = wording.format(left.whole, right.whole)
        short = wording.format(left.short, right.short)
        if isinstance(result, Line):
            return _Node(result, f"({whole})", f"({short})")
        numbers = [cell.quantity.plain for cell in read if cell.quantity]
        is_summary = known.result == operators.NUMBER and len(numbers) > 1
        listed = f" ({_listed(numbers)})" if is_summary else ""
        if not wording.startswith("{"):  # A header or a cell keeps its own case.
            short = short[0].upper() + short[1:]
        steps.append(f"{short}{listed}: {_shown(grid, result)}")
        return _Node(result, f"({whole})", _reference(result, len(steps)))

    # `fold` works from the right, and people read from the left.
    delayed = equations.fold(
        prefix,
        lambda item: functools.partial(leaf, item),
        lambda name, left, right: functools.partial(lambda: branch(name, left(), right())),
    )
    root = delayed()
    expression = root.whole[1:-1] if len(prefix) > 1 else root.whole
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
    return ", ".join(texts[:_MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")
