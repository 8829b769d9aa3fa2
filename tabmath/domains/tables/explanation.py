"""A table tree in words that a person can check against the table."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from tabmath import limits
from tabmath.domains.tables import language, operators, selections
from tabmath.domains.tables.selections import Selection
from tabmath.domains.tables.traces import Node
from tabmath.tables.grid import Grid
from tabmath.tables.lines import ROWS, Line
from tabmath.tables.quantities import Quantity

_MOST_LISTED, _MOST_SOURCES = 12, 24

type _Read = list[tuple[Line, list[int], int]]  # A line, the first of its places, and their count.


class Explanation(NamedTuple):
    expression: str
    steps: tuple[str, ...]
    cells: tuple[tuple[int, int], ...]  # Row and column in `Problem.rows`.


def explain(grid: Grid, root: Node) -> Explanation:
    cells = set[tuple[int, int]]()
    steps: list[str] = []

    def say(node: Node) -> tuple[str, str]:
        """The subtree written out, and how a later step refers to it."""
        if not node.name:
            return node.result.name, node.result.name
        wholes, shorts = zip(*map(say, node.children), strict=True)
        known, read = operators.OPERATORS[node.name], _read(grid, node)
        cells.update(at for line, places, _ in read for p in places for at in line.origins(p))
        count = sum(each[-1] for each in read)
        wording = (known.one_cell_wording if count == 1 else None) or known.wording
        whole, short = wording.format(*wholes), wording.format(*shorts)
        if isinstance(node.result, Line):
            return f"({whole})", f"({short})"
        is_summary = known.signature[::2] == (operators.NUMBERS, operators.NUMBER)
        listed = f" ({_numbers(*read[0])})" if is_summary and count > 1 else ""
        if not wording.startswith("{"):  # A header or a cell keeps its own case.
            short = short[0].upper() + short[1:]
        steps.append(f"{short}{listed}: {_shown(grid, node.result)}")
        return f"({whole})", _reference(node.result, len(steps))

    whole, _ = say(root)
    return Explanation(whole[1:-1] if root.name else whole, (*steps,), (*sorted(cells),))


def sources(grid: Grid, cells: Sequence[tuple[int, int]]) -> tuple[str, ...]:
    """The first of an explanation's cells, in words."""
    firsts = dict.fromkeys(map(grid.describe, cells[:_MOST_SOURCES]))
    return (*firsts, *["and more"] * (len(cells) > _MOST_SOURCES))


def _read(grid: Grid, node: Node) -> _Read:
    """The cells on which an operator's result rests. Of a filter, those that pass."""
    if node.result is None or isinstance(node.result, Line):
        return []
    left, right = node.operands()
    lines = [each for each in (left, right) if isinstance(each, Line)]
    chosen = next((each for each in (right, node.result) if isinstance(each, Selection)), None)
    if node.name == "count" and (chosen := selections.both(left, right)):
        lines = [grid.columns[0] if chosen.along == ROWS else grid.header_line]
    found = []
    for line in lines:
        mask = chosen.on(line) if chosen else line.body
        if mask is not None and node.name != "count":
            takes_numbers = operators.OPERATORS[str(node.name)].left == operators.NUMBERS
            numbers = line.numbers if takes_numbers else None
            mask = mask & (numbers.known if numbers else ~line.texts.blank)
        places = [] if mask is None else mask.nonzero()[0]
        found.append((line, [*map(int, places[: limits.TRACED_CELLS])], len(places)))
    return found


def _numbers(line: Line, places: list[int], count: int) -> str:
    numbers = (line.numbers and line.numbers.at(place) for place in places[:_MOST_LISTED])
    return _listed((each.plain for each in numbers if each), count)


def _reference(result: Any, step: int) -> str:
    """A number is given exactly, so that the next step can be checked."""
    if not isinstance(result, Quantity):
        return f"those of step {step}" if isinstance(result, Selection) else f"step {step}"
    text = result.plain if "(" in result.shown else result.shown
    return f"({text})" if "/" in result.plain or text.startswith("-") else text


def _shown(grid: Grid, result: Any) -> str:
    if isinstance(result, Selection):
        names = (grid.name(str(result.along), int(p)) for p in result.places[:_MOST_LISTED])
        return _listed(names, result.size) or "none"
    value = language.as_answer(result)
    return value.shown if isinstance(value, Quantity) else value or "no value"


def _listed(firsts: Iterable[str], count: int) -> str:
    more = count - _MOST_LISTED
    return ", ".join(firsts) + (f" and {more:,} more" if more > 0 else "")
