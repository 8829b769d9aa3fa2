"""The simplest trees over a table that reach a problem's answer, found with no model.

It tries each of `terms`' subtrees, and then operators on those. A tree is cheap if it is small,
uses what the question mentions, and uses nothing else.
"""

import dataclasses
import functools
import itertools
import math
import operator
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tabmath.domains import prices as leaf_prices
from tabmath.domains import search_cache
from tabmath.domains.arithmetic import canonical, search
from tabmath.domains.arithmetic.operators import FIRST_OPERAND
from tabmath.domains.prices import Price
from tabmath.domains.programs import Tree
from tabmath.domains.tables import language, linking, operators, shapes
from tabmath.domains.tables.examples import MAX_TREE_SIZE, TableExample
from tabmath.domains.tables.operators import OPERATORS, Step
from tabmath.domains.tables.terms import OPERATOR_COST, Term, Terms
from tabmath.tables import quantities
from tabmath.tables.quantities import Quantity

_MARGIN = 4.0  # How much more than the simplest tree another may cost.
# These bound the work for any problem.
_MOST_TERMS, _MOST_PAIRS, _MOST_OPERANDS, _MOST_SUMS, _MOST_FOUND = 80, 200, 14, 60, 200
_REVISION = 7  # In the cache's keys. Raise it with any change to what is found.


def prices(example: TableExample) -> list[Price]:
    """For each leaf."""
    links, listed = example.reading.links, [Price(0, 0, 0)] * example.language.fixed_leaves
    named = {p for link in links if link.role != linking.NUMBER for p in link.positions}
    has_several_measures = len(example.reading.grid.measures) > 1
    before_question = example.reading.sentence_ends[-1]
    for link in links:
        unused = 3 if link.positions > (before_question,) else 1.5
        if link.role == linking.NUMBER:
            word = example.reading.words[link.positions[0]]
            doubtful = link.positions[0] in named or not word.in_digits
            listed.append(Price(0.5 if doubtful else unused, 0, 0))
        elif link.role == linking.CELL:
            unused *= len(example.reading.grid.body) > 2  # Two rows may be named, or be "all".
            listed.append(
                Price(max(unused - 0.5, 0) * link.score, 0, 0) if link.matches else Price(0, 2, 2)
            )
        else:
            listed.append(
                Price(unused / 3 * link.score * has_several_measures * bool(link.column), 0, 0)
            )
    return listed


def simplest_trees(example: TableExample) -> list[tuple[Tree, float]]:
    """Trees and their costs, simplest first."""
    return _Search(example).run() if example.answer is not None else []


def search_all(
    examples: Sequence[TableExample], limit: int = 16, cache_dir: str | Path | None = None
) -> list[list[Tree]]:
    """Of each one's `simplest_trees`, those of the likeliest shapes."""

    def identity(example: TableExample) -> Any:
        problem, links = example.problem, example.reading.links
        leaves = [(link.leaf.name, link.leaf.types, link.matches) for link in links]
        tokens = dataclasses.astuple(example.language)
        return ["tables", _REVISION, tokens, leaves, problem.to_record() | {"pid": None}]

    found = search_cache.search_each(simplest_trees, examples, identity, cache_dir)
    priced = [[(tuple(tree), cost) for tree, cost in theirs] for theirs in found]
    return shapes.likeliest(examples, priced, limit)


class _Search:
    def __init__(self, example: TableExample) -> None:
        self.example, self.links = example, example.reading.links
        self.language = example.language
        self.prices = np.array(prices(example)[-len(self.links) :])
        self.terms = Terms(example, self.prices[:, 1])
        self.found: dict[Tree, float] = {}

    def _unused(self, covers: Any) -> Any:
        uses = np.asarray(covers)[..., None] >> np.arange(len(self.links)) & 1
        return leaf_prices.cost(uses, self.prices * (1, 0, 0))

    def _costs(self, terms: Sequence[Term]) -> np.ndarray:
        covers = np.array([term.covers for term in terms], np.int64)
        return self._unused(covers) + [term.cost for term in terms]

    def _offer(self, terms: list[Term]) -> None:
        if isinstance(self.example.answer, str):
            truths = [term for term in terms if isinstance(term.value, bool)]
            terms = terms + self.terms.build(Step.LABEL, self._with_labels(truths))
        right = [t for t in terms if self.example.is_answer(language.as_answer(t.value))]
        for term, cost in zip(right, self._costs(right), strict=True):
            if len(term.tree) <= MAX_TREE_SIZE:
                self.found.setdefault(term.tree, round(float(cost), 3))

    def _with_labels(self, truths: list[Term]) -> Iterator[tuple[Term, Term]]:
        for token, leaf in enumerate(self.example.leaves, self.language.first_leaf):
            if leaf.types != operators.LABELS:
                continue
            # A comparison can be turned round, so it needs only one order of a pair.
            other = "/".join(leaf.value[::-1])
            is_spare = other in self.language.labels and leaf.value > leaf.value[::-1]
            if str(self.example.answer).lower() in map(str.lower, leaf.value):
                comparisons = self.language.tried_in[Step.COMPARISON]
                wanted = (t for t in truths if not (is_spare and t.tree[0] in comparisons))
                yield from ((truth, Term((token,), leaf, 0, 0)) for truth in wanted)

    @property
    def _ceiling(self) -> float:
        return min(self.found.values(), default=math.inf) + _MARGIN

    def run(self) -> list[tuple[Tree, float]]:
        self._offer(self.terms.descriptions())
        amounts = self.terms.amounts()
        self._offer(amounts)
        self._pairs(self.terms.numbers + amounts)
        if isinstance(self.example.answer, Quantity) and self._ceiling > 2 * _MARGIN:
            cells = [t for t in self.terms.made_in(Step.CROSSING, amounts) if len(t.tree) == 3]
            self._arithmetic(self.terms.numbers + cells, float(self.example.answer.value))
        ranked = sorted(self.found.items(), key=lambda entry: entry[1])
        return [entry for entry in ranked if entry[1] <= self._ceiling][:_MOST_FOUND]

    def _pairs(self, terms: list[Term]) -> None:
        """One operator on two numbers."""
        plain = sorted(terms, key=lambda term: term.cost)
        apt = [terms[index] for index in np.argsort(self._costs(terms), kind="stable")]
        terms = list(
            {t.tree: t for t in plain[: _MOST_TERMS // 2] + apt[: _MOST_TERMS // 2]}.values()
        )
        covers = np.array([term.covers for term in terms], np.int64)
        own = np.array([term.cost for term in terms])
        costs = self._unused(covers[:, None] | covers) + own[:, None] + own + OPERATOR_COST
        places = [self._place(term) for term in terms]
        in_order = np.array([[left < right for right in places] for left in places])
        steps = [Step.PAIR, Step.PERCENT_PAIR] if _has_percent(self.example) else [Step.PAIR]
        wanted = ~np.eye(len(terms), dtype=bool)
        if not isinstance(self.example.answer, Quantity):
            kinds = np.array([language.of_type(t.value, operators.NUMBER).kind for t in terms])
            steps, wanted = [Step.COMPARISON], in_order & (kinds[:, None] == kinds)
        names = [name for step in steps for name in self.language.tried_in[step].values()]
        orders = (
            np.argsort(np.where(wanted, each, np.inf), axis=None, kind="stable")
            for each in (costs, own[:, None] + own)
        )
        for flat in dict.fromkeys(flat for order in orders for flat in order[:_MOST_PAIRS]):
            if wanted.flat[flat] and costs.flat[flat] <= self._ceiling:
                tried = [
                    name for name in names if in_order.flat[flat] or not OPERATORS[name].commutes
                ]
                self._offer(self.terms.join(tried, [[terms[i] for i in divmod(flat, len(terms))]]))

    def _place(self, term: Term) -> tuple:
        """It sorts terms as the question mentions them."""
        first = self.example.first_link
        links = [self.links[token - first] for token in term.tree if token >= first]
        return sorted(link.positions for link in links if link.matches), term.tree

    def _arithmetic(self, terms: list[Term], answer: float) -> None:
        """Any arithmetic on three or four numbers, by the search of plain word problems."""
        terms = [terms[i] for i in np.argsort(self._costs(terms), kind="stable")[:_MOST_OPERANDS]]
        terms.sort(key=self._place)
        operands = [float(language.of_type(term.value, operators.NUMBER).value) for term in terms]
        choices = [c for size in (3, 4) for c in itertools.combinations(range(len(terms)), size)]
        merged = [
            Term(
                (),
                None,
                functools.reduce(operator.or_, [terms[i].covers for i in each]),
                sum(terms[i].cost + OPERATOR_COST for i in each),
            )
            for each in choices
        ]
        for index in np.argsort(self._costs(merged), kind="stable")[:_MOST_SUMS]:
            uses = [int(i in choices[index]) for i in range(len(terms))]
            functions, size = search.functions_of(uses, operands), abs(answer)
            for match in search.matches(*functions, operands, size, 1e-9 * (1 + size)):
                nodes = canonical.form(match, operands, negative=answer < 0) or ()
                parts = (
                    (t,) if t < FIRST_OPERAND else terms[t - FIRST_OPERAND].tree for t in nodes
                )
                if tree := tuple(itertools.chain.from_iterable(parts)):
                    self._offer([merged[index]._replace(tree=tree, value=self.example.value(tree))])


def _has_percent(example: TableExample) -> bool:
    """Without one in sight, a percentage would only match by chance."""
    numbers = [example.answer, *(word.quantity for word in example.reading.words)]
    said = any(word.key.startswith(("percent", "%")) for word in example.reading.words)
    return said or any(isinstance(n, Quantity) and n.kind == quantities.PERCENT for n in numbers)
