"""The subtrees that the search builds, each with its value and its cost."""

import functools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from tabmath.domains.programs import Tree
from tabmath.domains.tables import cues, language, links, pricing
from tabmath.domains.tables.examples import TableExample
from tabmath.domains.tables.operators import NUMBER, NUMBERS, OPERATORS, SELECTION, TEXTS
from tabmath.domains.tables.selections import Selection
from tabmath.domains.tables.steps import Step
from tabmath.tables.lines import Line
from tabmath.tables.quantities import Quantity

# A change to what is built here, or from it, must raise `search._REVISION`.
OPERATOR_COST = 0.4
_UNCUED = 2.5  # For an operator or a constant whose words the question lacks.
_CONSTANT_COSTS = {"all": 0, "order": 0.2, "0": 0.3, "first": 0.6, "last": 0.6}
_CONSTANT_COSTS |= {"1": 0.6, "rowtotals": 1.0, "rowmeans": 1.0, "columntotals": 1.2, "items": 1.2}
_OTHER_CONSTANT = 0.8
_GUESSED_COLUMN = 0.5
_REPEATED_WORDS = 1.5  # For a selection whose operands rest on the same words.


class Term(NamedTuple):
    tree: Tree
    value: Any  # A Leaf or a result.
    covers: int  # A bit for each of the links whose words it accounts for.
    cost: float  # Of its own nodes.

    @property
    def is_leaf(self) -> bool:
        return len(self.tree) == 1

    @property
    def number(self) -> Quantity:
        return language.of_type(self.value, NUMBER)

    @property
    def line(self) -> Line:
        return language.of_type(self.value, NUMBERS | TEXTS)

    @property
    def rows(self) -> Selection:
        return language.of_type(self.value, SELECTION)

    def dearer(self, extra: float) -> "Term":
        return self._replace(cost=self.cost + extra)


class Builder:
    """Makes terms of terms. Equal selections are one object, so an operator runs once on each."""

    def __init__(self, example: TableExample) -> None:
        self.example, self.grid, self.links = example, example.reading.grid, example.reading.links
        self.language, self.prices = example.language, pricing.of_links(example.reading)
        self.uncued = cues.missing(example.problem.question)
        self.constants: dict[str, Term] = {}
        for name, leaf in zip(self.language.constants, example.leaves, strict=False):
            cost = _CONSTANT_COSTS.get(name, _OTHER_CONSTANT) + self._cue_cost(name)
            self.constants[name] = Term((self.language.tokens[name],), leaf, 0, cost)
        self.all = self.constants["all"]
        self._unused = functools.cache(self._cost_of_unused)
        self._results: dict[tuple, tuple] = {}
        self._selections: dict[tuple, Selection] = {}
        self._not_columns = sum(
            1 << i for i, link in enumerate(self.links) if link.role != links.COLUMN
        )

    def leaves(self, role: str) -> list[Term]:
        """A leaf covers the links that it shares a word with, as the row 2019 does the number."""
        spans = [link.mentioned_at for link in self.links]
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
        index = token - self.example.first_link
        return self.links[index] if index >= 0 else None

    def _cost_of_unused(self, covers: int) -> float:
        return sum(price.unused for i, price in enumerate(self.prices) if not covers >> i & 1)

    def whole_cost(self, term: Term) -> float:
        return term.cost + self._unused(term.covers)

    def best(self, terms: Iterable[Term], count: int) -> list[Term]:
        return sorted(terms, key=self.whole_cost)[:count]

    def pair_cost(self, first: Term, second: Term) -> float:
        return first.cost + second.cost + self._unused(first.covers | second.covers)

    def best_pairs(
        self, pairs: list[tuple[Term, Term]], apt: int, plain: int
    ) -> list[tuple[Term, Term]]:
        """So many that best fit the question, and so many cheap ones, as parts of larger trees."""
        indexes = range(len(pairs))
        by_fit = sorted(indexes, key=lambda index: self.pair_cost(*pairs[index]))
        by_cost = sorted(indexes, key=lambda index: pairs[index][0].cost + pairs[index][1].cost)
        return [pairs[index] for index in dict.fromkeys(by_fit[:apt] + by_cost[:plain])]

    def cued(self, *names: str) -> list[str]:
        """Those of the operators or constants whose words the question has."""
        return [name for name in names if name not in self.uncued]

    def _cue_cost(self, name: str) -> float:
        return _UNCUED if name in self.uncued else 0

    def constant(self, *names: str, cued: bool = False) -> list[Term]:
        """Those that the solver has."""
        wanted = self.cued(*names) if cued else names
        return [self.constants[name] for name in wanted if name in self.constants]

    def build(self, step: Step, pairs: Iterable[Sequence[Term]], cued: bool = False) -> list[Term]:
        """Each of the step's operators on each pair; or only those that are `cued`."""
        names = self.language.tried_in[step].values()
        return self.join(self.cued(*names) if cued else names, pairs)

    def made_in(self, step: Step, terms: Iterable[Term]) -> list[Term]:
        """Those whose root is one of the step's operators."""
        return [term for term in terms if term.tree[0] in self.language.tried_in[step]]

    def join(self, names: Iterable[str], pairs: Iterable[Sequence[Term]]) -> list[Term]:
        """Those that have a value."""
        tokens = self.language.tokens
        operators = [(n, tokens[n], OPERATORS[n].cost + self._cue_cost(n)) for n in names]
        terms = []
        for left, right in pairs if operators else ():
            shared = left.cost + right.cost + OPERATOR_COST
            covers, operands = left.covers | right.covers, left.tree + right.tree
            is_repeated = left.covers & right.covers & self._not_columns and not adds_to(
                left, right
            )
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
