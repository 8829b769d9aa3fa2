"""From the network's probabilities to confidence.

The network is too sure of questions unlike those that it learned from. Its odds are flattened, and
lowered for each sign that a tree does not fit its question. The weights began as a logistic fit to
model-written tuning questions, some of which have no answer. That of an odd value is set lower, so
that zero can be a sure answer, and that of a circular tree higher.
"""

import collections
import math
from collections.abc import Container, Hashable, Iterator, Sequence
from typing import NamedTuple

from tabmath import equations
from tabmath.domains.programs import Tree
from tabmath.domains.solutions import Solution
from tabmath.domains.tables import language, linking, operators
from tabmath.domains.tables.examples import TableExample
from tabmath.tables import quantities
from tabmath.tables.grid import Line

_FLATTENING = 0.74
_UNFORESEEN = 0.016  # The odds that the right answer is none that the network would think of.
_UNKNOWN_WORD = 1.0  # In nats, as these are:
_WEIGHTS = {"cell left out": 2.0, "column left out": 0.3, "number left out": 1.5}
_WEIGHTS |= {"guessed column": 0.5, "odd value": 1.7, "unlike units": 1.5, "circular": 2.0}
_SUMMARY = operators.OPERATORS["total"].signature


def weigh(example: TableExample, beam: Sequence[Solution], known: Container[str]) -> list[Solution]:
    """The beam, with each tree's share of the confidence. `known` are the vocabulary's words."""
    links, words = example.reading.links, example.reading.words
    matched = {p for link in links for match in link.matches for p in match.positions}
    last = example.reading.sentence_ends[-1]
    others = (word.text for p, word in enumerate(words) if p not in matched and p > last)
    unknown = _UNKNOWN_WORD * sum(text.isalpha() and text.lower() not in known for text in others)
    odds = [
        0
        if each.value is None
        else each.probability**_FLATTENING * math.exp(-_doubt(example, each))
        for each in beam
    ]
    rest = max(1 - sum(each.probability for each in beam if each.value is not None), 0)
    whole = sum(odds) + (rest**_FLATTENING + _UNFORESEEN) * math.exp(unknown)
    return [each._replace(probability=ours / whole) for each, ours in zip(beam, odds, strict=True)]


def _doubt(example: TableExample, solution: Solution) -> float:
    return sum(_WEIGHTS[name] * count for name, count in _signs(example, solution).items())


def _signs(example: TableExample, solution: Solution) -> dict[str, int]:
    """How many of each the tree has."""
    reading, value = example.reading, solution.value
    used = [link for t, link in enumerate(reading.links, example.first_link) if t in solution.tree]
    left_out = collections.Counter(link.role for link in _left_out(reading, used))
    measures = reading.grid.measures
    plain_choices = (0, *measures) if len(measures) == 1 else (0,)
    columns = [link for link in used if link.role == linking.COLUMN]
    root = equations.fold(example.items(solution.tree), _Part.of_leaf, _Part.of_branch)
    return {f"{role} left out": count for role, count in left_out.items()} | {
        "guessed column": sum(not (c.matches or c.column in plain_choices) for c in columns),
        "odd value": ", " in value if isinstance(value, str) else (value or 0) <= 0,
        "unlike units": root.clashes + _adds_unlike_columns(example, solution.tree),
        "circular": root.repeats or _repeats_the_question(example, solution.tree, used),
    }


def _left_out(reading: linking.Reading, used: list[linking.Link]) -> Iterator[linking.Link]:
    """What the question proper names in full and the tree lacks. A story may mention anything."""
    covered = {p for link in used for match in link.matches for p in match.positions}
    homes = {link.column for link in used if link.role == linking.CELL}
    before_question = reading.sentence_ends[-1]
    for link in reading.links:
        if (
            link.score < 1
            or link.positions[0] <= before_question
            or covered.intersection(link.positions)
        ):
            continue
        if link.role == linking.COLUMN and (link.column == 0 or link.column in homes):
            continue
        if link.role != linking.NUMBER or reading.words[link.positions[0]].in_digits:
            yield link


class _Part(NamedTuple):
    """What is known of a subtree without running it."""

    identity: Hashable
    style: tuple[str, str] | None = None  # The kind and unit of the column that it comes from.
    clashes: int = 0  # As in dollars less years, or dollars times dollars.
    repeats: bool = False  # As in x - x.

    @classmethod
    def of_leaf(cls, leaf: language.Leaf) -> "_Part":
        sample = leaf.value.sample if isinstance(leaf.value, Line) else None
        return cls(leaf, sample and sample[1:])

    @classmethod
    def of_branch(cls, name: str, left: "_Part", right: "_Part") -> "_Part":
        sign, known = name.removeprefix("each"), operators.OPERATORS[name]
        clash = False
        if left.style and right.style:
            clash = (
                left.style != right.style and known.like_units and left.style[0] != quantities.TIME
            )
            clash |= sign == "*" and left.style[0] == right.style[0] == quantities.MONEY
        keeps_style = sign in ("+", "-", "gap") or known.signature == _SUMMARY
        return cls(
            (name, left.identity, right.identity),
            left.style if keeps_style else None,
            left.clashes + right.clashes + clash,
            left.repeats or right.repeats or (left.identity == right.identity and name != "count"),
        )


def _adds_unlike_columns(example: TableExample, tree: Tree) -> bool:
    grid = example.reading.grid
    styles = {sample[1:] for index in grid.measures if (sample := grid.columns[index].sample)}
    margins = (example.language.tokens[name] for name in ("rowtotals", "rowmeans"))
    return len(styles) > 1 and any(token in tree for token in margins)


def _repeats_the_question(example: TableExample, tree: Tree, used: list[linking.Link]) -> bool:
    """By looking up a cell that the question names."""
    items = example.items(tree)
    if items[0] != "cell" or {"or", "except", "through", "after", "before"} & {*items}:
        return False
    asked = [link.column for link in used if link.leaf is items[1]]
    return any(link.role == linking.CELL and link.column in asked for link in used)
