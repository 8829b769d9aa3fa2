"""The simplest trees over a table that reach a problem's answer, found with no model.

It works upwards: from `operands` to `subsets`, to `descriptions` and `amounts`, and then to
arithmetic on those amounts.
A tree is cheap if it is small, uses what the question mentions, and uses nothing else.
"""

import dataclasses
import functools
import itertools
import math
import operator
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from tabmath.domains import search_cache
from tabmath.domains.arithmetic import canonical, search
from tabmath.domains.arithmetic.operators import FIRST_OPERAND
from tabmath.domains.programs import Tree
from tabmath.domains.tables import (
    amounts,
    descriptions,
    language,
    matching,
    operators,
    shapes,
    subsets,
)
from tabmath.domains.tables.examples import MAX_TREE_SIZE, TableExample
from tabmath.domains.tables.operands import Operands
from tabmath.domains.tables.operators import OPERATORS
from tabmath.domains.tables.steps import Step
from tabmath.domains.tables.terms import OPERATOR_COST, Builder, Term
from tabmath.tables import quantities

_MARGIN = 4.0  # How much more than the simplest tree another may cost.
_POOR_CEILING = 2 * _MARGIN  # Above it, longer arithmetic is worth its time.
_TOLERANCE = 1e-9
# These bound the work for any problem.
_MOST_TERMS, _MOST_PAIRS = 50, 160  # Each twice: of the aptest, and of the plainest.
_MOST_OPERANDS, _MOST_OPERAND_SETS, _MOST_FOUND = 10, 40, 100
_ALWAYS_TRIED = ("+", "-", "*", "/")  # Other operators on two numbers need a cue.
_REVISION = 11  # In the cache's keys. Raise it with any change to what is found.


def simplest_trees(example: TableExample) -> list[tuple[Tree, float]]:
    """Trees and their costs, simplest first."""
    return _Search(example).run() if example.answer is not None else []


def search_all(
    examples: Sequence[TableExample], limit: int = 16, cache_dir: str | Path | None = None
) -> list[list[Tree]]:
    """Of each one's `simplest_trees`, those of the likeliest shapes."""

    def identity(example: TableExample) -> Any:
        problem, own = example.problem, example.reading.links
        leaves = [(link.leaf.name, link.leaf.types, link.matches) for link in own]
        tokens = dataclasses.astuple(example.language)
        return ["tables", _REVISION, tokens, leaves, problem.to_record() | {"pid": None}]

    found = search_cache.search_each(simplest_trees, examples, identity, cache_dir)
    priced = [[(tuple(tree), cost) for tree, cost in theirs] for theirs in found]
    return shapes.likeliest(examples, priced, limit)


class _Search:
    def __init__(self, example: TableExample) -> None:
        self.example, self.language = example, example.language
        self.terms = Builder(example)
        self.operands = Operands(self.terms)
        self.subsets = subsets.of(self.operands)
        self.found: dict[Tree, float] = {}
        self.ceiling = math.inf
        self._verdicts: dict[int, bool] = {}

    def run(self) -> list[tuple[Tree, float]]:
        self._offer(descriptions.of(self.operands, self.subsets))
        wanted = self.example.wanted
        number = matching.as_number(wanted.value)
        is_number = bool(number or (wanted.rule and wanted.rule.numbers))
        labels = "/".join(self.language.labels).lower().split("/")
        is_verdict = str(wanted.value).lower() in ("yes", "no", *labels)
        if is_number or is_verdict or not self.found or self.example.problem.choices:
            found = amounts.of(self.operands, self.subsets, self.ceiling)
            self._offer(found)
            chosen = self._worth_pairing(self.operands.numbers + found)
            if is_number:
                self._calculate(chosen)
            else:
                self._compare(chosen)
            if number and self.ceiling > _POOR_CEILING:
                crossings = self.terms.made_in(Step.CROSSING, found)
                cells = [each for each in crossings if len(each.tree) == amounts.ONE_CELL]
                self._calculate_further(self.operands.numbers + cells, float(number.value))
        ranked = sorted(self.found.items(), key=lambda entry: entry[1])
        return [(tree, cost) for tree, cost in ranked if cost <= self.ceiling][:_MOST_FOUND]

    def _is_right(self, value: Any) -> bool:
        if id(value) not in self._verdicts:  # The builder keeps every value alive.
            answer = self.example.as_asked(language.as_answer(value))
            self._verdicts[id(value)] = self.example.is_answer(answer)
        return self._verdicts[id(value)]

    def _offer(self, terms: list[Term]) -> None:
        if isinstance(self.example.answer, str) and self.language.labels:
            truths = [term for term in terms if isinstance(term.value, bool)]
            terms = terms + self.terms.build(Step.LABEL, self._with_labels(truths))
        for term in terms:
            if len(term.tree) <= MAX_TREE_SIZE and self._is_right(term.value):
                self._keep(term)

    def _keep(self, term: Term) -> None:
        cost = round(self.terms.whole_cost(term), 3)
        self.found.setdefault(term.tree, cost)
        self.ceiling = min(self.ceiling, cost + _MARGIN)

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

    def _worth_pairing(self, numbers: list[Term]) -> list[Term]:
        plain = sorted(numbers, key=lambda term: term.cost)[:_MOST_TERMS]
        by_tree = {term.tree: term for term in plain + self.terms.best(numbers, _MOST_TERMS)}
        return sorted(by_tree.values(), key=self._place)

    def _calculate(self, numbers: list[Term]) -> None:
        """One operator on two numbers."""
        steps = [Step.PAIR, Step.PERCENT_PAIR] if _has_percent(self.example) else [Step.PAIR]
        names = [name for step in steps for name in self.language.tried_in[step].values()]
        names = [name for name in names if name in _ALWAYS_TRIED or self.terms.cued(name)]
        one_way = [name for name in names if not OPERATORS[name].commutes]
        for a, b in self._affordable([*itertools.combinations(numbers, 2)]):
            self._offer(self.terms.join(names, [(a, b)]) + self.terms.join(one_way, [(b, a)]))

    def _compare(self, numbers: list[Term]) -> None:
        pairs = [*itertools.combinations(numbers, 2), *product(numbers, self.terms.constant("0"))]
        for pair in self._affordable([(a, b) for a, b in pairs if a.number.kind == b.number.kind]):
            self._offer(self.terms.build(Step.COMPARISON, [pair]))

    def _affordable(self, pairs: list[tuple[Term, Term]]) -> Iterator[tuple[Term, Term]]:
        """One at a time, since each find lowers the ceiling."""
        for pair in self.terms.best_pairs(pairs, apt=_MOST_PAIRS, plain=_MOST_PAIRS):
            if self.terms.pair_cost(*pair) + OPERATOR_COST <= self.ceiling:
                yield pair

    def _place(self, term: Term) -> tuple:
        """It sorts terms as the question mentions them."""
        first, own = self.example.first_link, self.example.reading.links
        used = [own[token - first] for token in term.tree if token >= first]
        return sorted(link.positions for link in used if link.matches), term.tree

    def _calculate_further(self, numbers: list[Term], answer: float) -> None:
        """Any arithmetic on three or four numbers, by the search of plain word problems."""
        numbers = sorted(self.terms.best(numbers, _MOST_OPERANDS), key=self._place)
        values, size = [float(term.number.value) for term in numbers], abs(answer)
        indexes = range(len(numbers))
        merged = {
            chosen: _merged(numbers[index] for index in chosen)
            for count in (3, 4)
            for chosen in itertools.combinations(indexes, count)
        }
        likeliest = sorted(merged, key=lambda chosen: self.terms.whole_cost(merged[chosen]))
        for chosen in likeliest[:_MOST_OPERAND_SETS]:
            functions = search.functions_of([int(index in chosen) for index in indexes], values)
            for match in search.matches(*functions, values, size, _TOLERANCE * (1 + size)):
                tree = _expanded(canonical.form(match, values, negative=answer < 0) or (), numbers)
                if 0 < len(tree) <= MAX_TREE_SIZE and self.example.is_reached_by(tree):
                    self._keep(merged[chosen]._replace(tree=tree))


def _expanded(arithmetic: Tree, numbers: list[Term]) -> Tree:
    """With each operand replaced by its own tree."""
    parts = ((t,) if t < FIRST_OPERAND else numbers[t - FIRST_OPERAND].tree for t in arithmetic)
    return tuple(itertools.chain.from_iterable(parts))


def _merged(parts: Iterable[Term]) -> Term:
    """What any tree of these parts covers and costs."""
    parts = list(parts)
    covers = functools.reduce(operator.or_, [term.covers for term in parts])
    return Term((), None, covers, sum(term.cost + OPERATOR_COST for term in parts))


def _has_percent(example: TableExample) -> bool:
    """Without one in sight, a percentage would only match by chance."""
    numbers = [example.answer, *(word.quantity for word in example.reading.words)]
    said = any(word.key.startswith(("percent", "%", "shar")) for word in example.reading.words)
    return said or any(getattr(number, "kind", None) == quantities.PERCENT for number in numbers)
