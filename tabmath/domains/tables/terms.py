"""The subtrees that the search builds, each with its value and its cost."""

import functools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from tabmath.domains.prices import Price
from tabmath.domains.programs import Tree
from tabmath.domains.tables import cues, language, links
from tabmath.domains.tables.examples import TableExample
from tabmath.domains.tables.operators import OPERATORS, SELECTION
from tabmath.domains.tables.selections import Selection
from tabmath.domains.tables.steps import Step

# A change to what is built here, or from it, must raise `search._REVISION`.
OPERATOR_COST = 0.4
UNCUED = 2.5  # For an operator or a constant whose words the question lacks.
_CONSTANT_COSTS = {"all": 0, "order": 0.2, "0": 0.3, "first": 0.6, "last": 0.6}
_CONSTANT_COSTS |= {"1": 0.6, "rowtotals": 1.0, "rowmeans": 1.0, "columntotals": 1.2, "items": 1.2}
_GUESSED_COLUMN = 0.5
_REPEATED_WORDS = 1.5  # For a selection whose operands rest on the same words.


class Term(NamedTuple):
    tree: Tree
    value: Any  # A Leaf or a result.
    covers: int  # A bit for each of the links whose words it accounts for.
    cost: float  # Of its own nodes.

    @property
    def rows(self) -> Selection:
        return language.of_type(self.value, SELECTION)

    def dearer(self, extra: float) -> "Term":
        return self._replace(cost=self.cost + extra)


class Builder:
    """Makes terms of terms. Equal selections are one object, so an operator runs once on each."""

    def __init__(self, example: TableExample, prices: Sequence[Price]) -> None:
        """`prices` are those of the example's links."""
        self.example, self.grid, self.links = example, example.reading.grid, example.reading.links
        self.language, self.prices = example.language, prices
        self.uncued = cues.missing(example.problem.question)
        self.constants = {
            name: Term(
                (self.language.tokens[name],), leaf, 0, cost + UNCUED * (name in self.uncued)
            )
            for name, leaf in zip(self.language.constants, example.leaves, strict=False)
            for cost in [_CONSTANT_COSTS.get(name, 0.8)]
        }
        self.all = self.constants["all"]
        self.unused = functools.cache(self._unused)
        self._results: dict[tuple, tuple] = {}
        self._selections: dict[tuple, Selection] = {}
        self._rows = sum(1 << i for i, link in enumerate(self.links) if link.role != links.COLUMN)

    def leaves(self, role: str) -> list[Term]:
        """A leaf covers the links that it shares a word with, as the row 2019 does the number."""
        spans = [{p for match in link.matches for p in match.positions} for link in self.links]
        homes = {x.column: 1 << i for i, x in enumerate(self.links) if x.role == links.COLUMN}
        found = []
        for index, link in enumerate(self.links):
            own = set(link.positions)
            covers = sum(1 << i for i, other in enumerate(spans) if own & other)
            cost = self.prices[index].first_use
            if link.role == links.CELL and link.matches:
                covers, cost = covers | homes.get(link.column, 0), cost + (1 - link.score) / 2
            elif link.role == links.COLUMN and len(self.links) > 2:
                cost += _GUESSED_COLUMN * (1 - link.score)
            if link.role == role:
                found.append(Term((self.example.first_link + index,), link.leaf, covers, cost))
        return found

    def link_of(self, term: Term) -> links.Link | None:
        """That of its first leaf, if that is the problem's own."""
        token = next(token for token in term.tree if token >= self.language.first_leaf)
        return (
            self.links[token - self.example.first_link]
            if token >= self.example.first_link
            else None
        )

    def _unused(self, covers: int) -> float:
        return sum(price.unused for i, price in enumerate(self.prices) if not covers >> i & 1)

    def whole_cost(self, term: Term) -> float:
        return term.cost + self.unused(term.covers)

    def best(self, terms: Iterable[Term], count: int) -> list[Term]:
        return sorted(terms, key=self.whole_cost)[:count]

    def constant(self, *names: str, cued: bool = False) -> list[Term]:
        """Those that the solver has."""
        known = (name for name in names if name in self.constants)
        return [self.constants[name] for name in known if not (cued and name in self.uncued)]

    def build(self, step: Step, pairs: Iterable[Sequence[Term]], cued: bool = False) -> list[Term]:
        """Each of the step's operators on each pair; or only those that are `cued`."""
        names = self.language.tried_in[step].values()
        return self.join([name for name in names if not (cued and name in self.uncued)], pairs)

    def made_in(self, step: Step, terms: Iterable[Term]) -> list[Term]:
        """Those whose root is one of the step's operators."""
        return [term for term in terms if term.tree[0] in self.language.tried_in[step]]

    def join(self, names: Iterable[str], pairs: Iterable[Sequence[Term]]) -> list[Term]:
        """Those that have a value."""
        operators = [
            (
                name,
                self.language.tokens[name],
                OPERATORS[name].cost + UNCUED * (name in self.uncued),
            )
            for name in names
        ]
        terms = []
        for left, right in pairs if operators else ():
            shared = left.cost + right.cost + OPERATOR_COST
            covers, operands = left.covers | right.covers, left.tree + right.tree
            is_repeated = left.covers & right.covers & self._rows and not adds_to(left, right)
            for name, token, cost in operators:
                if (value := self._result(name, left.value, right.value)) is not None:
                    cost += _REPEATED_WORDS * bool(is_repeated and isinstance(value, Selection))
                    terms.append(Term((token, *operands), value, covers, shared + cost))
        return terms

    def _result(self, name: str, left: Any, right: Any) -> Any:
        key = (name, id(left), id(right))
        if not (known := self._results.get(key)):
            value = language.apply(self.grid, name, left, right)
            if isinstance(value, Selection):
                value = self._selections.setdefault(value.key, value)
            known = self._results[key] = (value, left, right)  # The operands keep their ids.
        return known[0]


def typed(terms: Iterable[Term], wanted: int) -> list[Term]:
    """The leaves that have a type."""
    return [term for term in terms if term.value.types & wanted]


def adds_to(first: Term, second: Term) -> bool:
    """Whether each rests on words that the other does not."""
    return first.covers | second.covers not in (first.covers, second.covers)
