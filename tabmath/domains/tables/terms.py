"""The subtrees that the search tries, built from the leaves up with no regard to the answer."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tabmath.domains.programs import Tree
from tabmath.domains.tables import language, linking
from tabmath.domains.tables.examples import TableExample
from tabmath.domains.tables.operators import NUMBERS, OPERATORS, SELECTION, TEXTS, Step
from tabmath.tables import quantities
from tabmath.tables.grid import COLUMNS

# A change to what is built here must raise `search._REVISION`.
OPERATOR_COST = 0.4
_CONSTANT = 1.0
_FREE_CONSTANTS = ("all", "rowtotals", "0")
_ODD = 2.0  # See `_oddness`.
_MOST_OF_A_ROLE, _MOST_CONJUNCTIONS = 6, 80  # These bound the work for any problem.


class Term(NamedTuple):
    tree: Tree
    value: Any  # A Leaf or a result.
    covers: int  # A bit for each of the links whose words it accounts for.
    cost: float  # Of its own nodes.


class Terms:
    """`costs` are those of using each of the example's links."""

    def __init__(self, example: TableExample, costs: np.ndarray) -> None:
        self.example, self.grid, self.links = example, example.reading.grid, example.reading.links
        self.language, leaves = example.language, language.constants(self.grid)
        self.constants = {
            name: Term(
                (self.language.tokens[name],), leaf, 0, _CONSTANT * (name not in _FREE_CONSTANTS)
            )
            for name, leaf in zip(language.CONSTANTS, leaves, strict=True)
        }
        self.all = self.constants["all"]
        self.numbers = self._leaves(linking.NUMBER, costs)[:_MOST_OF_A_ROLE]
        self.columns = self._leaves(linking.COLUMN, costs)
        self.cells = self._leaves(linking.CELL, costs)
        self.named = [term for term in self.cells if term.covers][:_MOST_OF_A_ROLE]
        lines = sorted(self.columns, key=lambda term: not term.covers)[:_MOST_OF_A_ROLE]
        margins = [self.constants[name] for name in ("rowtotals", "columntotals")]
        self.lines = _typed([*lines, *self.named, *margins], NUMBERS)
        self.single, self.several = self._selections()

    def _leaves(self, role: str, costs: np.ndarray) -> list[Term]:
        """A leaf covers the links that it shares a word with, as the row 2019 does the number."""
        spans = [set(link.positions) for link in self.links]
        covers = [sum(1 << i for i, other in enumerate(spans) if own & other) for own in spans]
        return [
            Term((self.example.first_link + index,), link.leaf, covers[index], costs[index])
            for index, link in enumerate(self.links)
            if link.role == role
        ]

    def build(self, step: Step, pairs: Iterable[Sequence[Term]]) -> list[Term]:
        """Each of the step's operators on each pair."""
        return self.join(self.language.tried_in[step].values(), pairs)

    def made_in(self, step: Step, terms: Iterable[Term]) -> list[Term]:
        """Those whose root is one of the step's operators."""
        return [term for term in terms if term.tree[0] in self.language.tried_in[step]]

    def join(self, names: Iterable[str], pairs: Iterable[Sequence[Term]]) -> list[Term]:
        """Those that have a value."""
        terms = []
        for (left, right), name in itertools.product(pairs, names):
            if (value := language.apply(self.grid, name, left.value, right.value)) is not None:
                tree, cost = (
                    (self.language.tokens[name], *left.tree, *right.tree),
                    left.cost + right.cost,
                )
                cost += OPERATORS[name].cost
                terms.append(Term(tree, value, left.covers | right.covers, cost + OPERATOR_COST))
        return terms

    def descriptions(self) -> list[Term]:
        """What a column's texts say of some rows, and how two columns relate."""
        keys = [c for c in self.columns if c is self.columns[0] or not c.value.types & NUMBERS]
        keys = _typed([*keys, self.constants["headers"]], TEXTS)
        filters = [term for term in self.several if len(term.tree) > 1]
        asked = itertools.product(keys, self.single + filters)
        return [
            *self.build(Step.LOOK_UP, (each for each in asked if not self._is_own(*each))),
            *self.build(Step.DESCRIPTION, itertools.product(keys, [self.all])),
            *self.build(Step.RELATION, itertools.combinations(self.columns[:3], 2)),
        ]

    def amounts(self) -> list[Term]:
        """The numbers that the table gives: cells, bills, summaries and counts."""
        # A row and a column cross in one cell, so the column is taken as the line.
        crossing = [
            (line, one)
            for line, one in itertools.product(self.lines, self.single)
            if not (self._is_column(one) or self._is_own(line, one))
            and (self._is_column(line) or len(one.tree) == 1)
        ]
        # Of two named rows, a total or a range is plainer as a sum or a difference.
        two = self.made_in(Step.UNION, self.several)
        unions = self.language.tried_in[Step.UNION]
        several = [term for term in self.several if term.tree[0] not in unions]
        columns = list(filter(self._is_column, self.lines))
        others = [line for line in self.lines if not self._is_column(line)]
        return [
            *self.build(Step.CROSSING, crossing),
            *self._sums(),
            *self.build(Step.TWO_PLACES, itertools.product(self.lines, two)),
            *self.build(Step.COLUMN_SUMMARY, itertools.product(columns, several)),
            *self.build(Step.ROW_SUMMARY, itertools.product(others, several)),
            *self.build(Step.COUNT, itertools.product([self.all], several)),
        ]

    def _is_column(self, term: Term) -> bool:
        return any(term is column for column in self.columns)

    def _is_own(self, column: Term, cell: Term) -> bool:
        """Whether looking the cell up in the column would only go round in a circle."""
        ours, theirs = (term.tree[0] - self.example.first_link for term in (column, cell))
        if min(ours, theirs) < 0:
            return cell.tree[1:2] == column.tree
        same_column = self.links[ours].column == self.links[theirs].column
        return same_column and self.links[ours].role == linking.COLUMN

    def _selections(self) -> tuple[list[Term], list[Term]]:
        """Those that mostly have one place, and those that mostly have several."""
        many = [term for term in self.named if len(term.value.selection.places) > 1]
        headers = [term for term in _typed(self.columns, SELECTION) if term.covers]
        pairs = [*itertools.combinations(self.named, 2), *itertools.combinations(headers, 2)]
        groups = [self.all, *many, *self.build(Step.UNION, pairs)]
        tested = [line for line in self.lines if line.tree[0] >= self.example.first_link]
        filters = self.build(Step.FILTER, itertools.product(tested, self.numbers))
        filters = [each._replace(cost=each.cost + self._oddness(each)) for each in filters]
        lower, upper = (self.made_in(s, filters) for s in (Step.LOWER_BOUND, Step.UPPER_BOUND))
        bounds = [
            (a, b) for a in lower for b in upper if a.tree[2] < b.tree[2] and a.tree[1] == b.tree[1]
        ]
        mixed = [*itertools.combinations(many, 2), *itertools.product(many, filters)]
        narrow = self.build(Step.CONJUNCTION, (bounds + mixed)[:_MOST_CONJUNCTIONS])

        signed = [line for line in tested if min(line.value.of_type(NUMBERS).sizes, default=0) < 0]
        measures = self.lines + self.build(
            Step.MAGNITUDE, itertools.product(signed, [self.constants["0"]])
        )
        extremes = self.build(Step.EXTREME, itertools.product(measures, groups))
        ends = [self.constants["first"], self.constants["last"]]
        single = [term for term in self.cells if not any(term is each for each in many)]
        return single + ends + extremes, groups + filters + narrow

    def _oddness(self, passing: Term) -> float:
        """Of a filter that every place passes, or that runs along a row of anything but times."""
        selection, limit = (
            passing.value,
            self.example.leaves[passing.tree[2] - self.language.first_leaf].value,
        )
        across = selection.along == COLUMNS
        idle = selection.places == frozenset(self.grid.measures if across else self.grid.body)
        return _ODD * (idle + (across and limit.kind != quantities.TIME))

    def _sums(self) -> list[Term]:
        """Over the named rows, each perhaps times the number that comes just before it."""
        sums = []
        first = self.example.first_link
        starts = {
            term.tree: self.links[term.tree[0] - first].positions[0]
            for term in self.numbers + self.named
        }
        rows = [row for row in self.named if self.links[row.tree[0] - first].score > 0.6]
        for line in filter(self._is_column, self.lines):
            plain, weighted, end = [], [], -1
            for row in rows:
                amount = self.join(["total"], [(line, row)])
                counts = [
                    n
                    for n in self.numbers
                    if end < starts[n.tree] < starts[row.tree] and not n.covers & row.covers
                ]
                plain += amount
                weighted += self.join(["*"], itertools.product(counts[-1:], amount)) or amount
                end = self.links[row.tree[0] - first].positions[-1]
            ways = (plain, weighted, plain[:1] + weighted[1:])
            for parts in {tuple(term.tree for term in way): way for way in ways}.values():
                total = parts[:1]
                for part in parts[1:]:
                    total = self.join(["+"], itertools.product(total, [part]))
                sums += [term for term in total if len(term.tree) > 3]
        return sums


def _typed(terms: Iterable[Term], wanted: int) -> list[Term]:
    return [term for term in terms if term.value.types & wanted]
