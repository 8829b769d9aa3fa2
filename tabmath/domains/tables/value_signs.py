"""Signs in what a tree gives, as its answer and at each step. Each is there or is not."""

import re
from collections.abc import Iterator

from tabmath.domains.solutions import Solution
from tabmath.domains.tables import links, matching, operators, summaries
from tabmath.domains.tables.linking import Reading
from tabmath.domains.tables.links import Link
from tabmath.domains.tables.selections import Selection
from tabmath.domains.tables.traces import Node
from tabmath.tables import quantities
from tabmath.tables.lines import Line

_ASKED = re.compile(
    r"how (?:many|much|long)|(?:what|which) (?:year|date|percent)|\bwho|when|where|which|what"
    r"|number of|^(?:name|list|tell)|^(?:is|was|are|were|did|does|do|has)\b"
)
_PLURAL = re.compile(r"(?:which|what) (?:\w+ )?\w+[^su]s\b|(?:what|who|which) (?:are|were)|list\b")
_IN_PARTS = re.compile(r"[,(/]| [-–] ")
_MARKER = re.compile(r"(at|vs\.?) |[@#]")
_FROM_ONE_ROW = ("next", "previous", "after", "before", "same")
_LONG_LIST, _MANY = 4, 3
_NAMED_COLUMN = 0.4  # A link's score, above which the question is taken to name it.


def asking_words(question: str) -> str:
    """Such as "how many" or "who". The question is in lower case, here and below."""
    return found[0] if (found := _ASKED.search(question)) else "nothing"


def of_answer(reading: Reading, question: str, solution: Solution, root: Node) -> Iterator[str]:
    yield f"root {root.name}"
    yield f"{asking_words(question)} gives {_kind(solution, root)}"
    yield from _of_value(question, solution, root)
    yield from _of_sums(root)
    if root.name == "count":
        yield from _of_count(reading, root)
    if root.name in ("cell", "commonest", "rarest", "total") and not root.children[0].name:
        yield from _of_source(reading, root)
        yield from _of_echo(reading, question, root)


def _kind(solution: Solution, root: Node) -> str:
    number = matching.as_number(root.result)
    if str(solution.value).lower() in ("yes", "no", "yes, no", "no, yes"):
        return "yes or no"
    if root.name in ("count", "distinct", "streak"):
        return "a count"
    if not number:
        return "text"
    if number.kind in (quantities.DATE, quantities.TIME, quantities.PERCENT):
        return number.kind
    if quantities.may_be_year(number.value):
        return "a year"
    return "a whole number" if number.value.denominator == 1 else "a fraction"


def _of_value(question: str, solution: Solution, root: Node) -> Iterator[str]:
    value = solution.value
    if isinstance(value, str) and len(solution.items) > 1:
        yield "list" if _PLURAL.search(question) else "odd value"
        if len(solution.items) > _LONG_LIST:
            yield "long list"
    elif isinstance(value, str):
        if _IN_PARTS.search(value):
            yield "text in parts"
        if _MARKER.match(value):
            yield "text after a marker"
    elif value is not None:
        if value <= 0:
            yield "negative" if value else "zero"
        if root.name == "count":
            yield f"count of {min(value, _MANY)}"


def _of_sums(root: Node) -> Iterator[str]:
    sums = [node for node in root.branches() if node.name == "total"]
    has_repeat = len({node.items for node in sums}) < len(sums)
    if has_repeat and "+" in root.items and "/" not in root.items:  # A share repeats its part.
        yield "circular"
    selections = (node.operands()[1] for node in sums if node is not root)
    if any(rows and rows.along and rows.size > 1 for rows in selections):
        yield "sum within"


def _first_named_column(reading: Reading) -> Link | None:
    named = (x for x in reading.links if x.role == links.COLUMN and x.score > _NAMED_COLUMN)
    return min(named, key=lambda link: link.matches[0].positions, default=None)


def _of_count(reading: Reading, root: Node) -> Iterator[str]:
    """Whether the things that the question names are one to a row."""
    counted, rows = _first_named_column(reading), root.operands()[1]
    if counted and rows:
        things = summaries.distinct(counted.leaf.value, rows)
        if things and things.value != rows.size:
            yield "count with repeats"
        if counted.column in reading.grid.measures:
            yield "count of a measure"
    if root.children[1].result is root.children[0].result:
        yield "count of all"


def _of_source(reading: Reading, root: Node) -> Iterator[str]:
    """About the column that the answer is taken from."""
    source = next((link for link in reading.links if link.leaf is root.items[1]), None)
    if source and (first := _first_named_column(reading)):
        turn = "first" if source is first else "later" if source.matches else "never"
        yield f"{root.name} of the column named {turn}"


def _of_echo(reading: Reading, question: str, root: Node) -> Iterator[str]:
    """An answer that the question names is likely only if it offers a choice."""
    offers_choice, answered = " or " in question, getattr(root.result, "items", ())
    context = "with or" if offers_choice else "with no or"
    if any(link.leaf.name in answered for link in reading.named_cells):
        yield f"echo {context}"
        if not offers_choice:
            yield "circular"
    elif root.name != "total":
        yield f"no echo {context}"


def of_step(node: Node) -> Iterator[str]:
    operator, (left, right) = operators.OPERATORS[str(node.name)], node.operands()
    if node.children[0].items == node.children[1].items and node.name != "count":
        yield "circular"
    if node.name in _FROM_ONE_ROW and right and right.size > 1:
        yield "several rows as one"
    if isinstance(node.result, Selection):
        yield from _of_selection(operator.name, node.result)
    if operator.left == operators.NUMBERS and isinstance(left, Line) and left.numbers:
        if left.numbers.loose:
            yield f"{node.name} of loose numbers"
        if (left.body & ~left.numbers.known).any():
            yield "gaps"
        if node.name == "total" and right and right.size > 1:
            yield "sum of years" if left.holds_years else "sum"
            if right.along is None:
                yield "sum of all"
    if _are_unlike(operator, left, right):
        yield "unlike units"


def _of_selection(name: str, selection: Selection) -> Iterator[str]:
    if not selection.size:
        yield "empty"
    if selection.size > 2 and selection.size == selection.grid.body.sum():
        yield "idle"
    if name in ("largest", "smallest") and selection.size > 1:
        yield "tie"


def _are_unlike(operator: operators.TableOperator, *operands: object) -> bool:
    """As dollars plus percent are, or dollars times dollars."""
    samples = (each.sample if isinstance(each, Line) else each for each in operands)
    kinds = [each.kind for each in samples if isinstance(each, quantities.Quantity)]
    if operator.symbol == "*":
        return kinds == [quantities.MONEY, quantities.MONEY]
    marked = set(kinds) - {quantities.NUMBER, quantities.FRACTION}
    return operator.like_units and len(marked) > 1 and quantities.TIME not in marked
