"""The simplest trees over a table that reach a problem's answer, found with no model.

It tries operators on `operands`' lines and selections, and then on the numbers that those give.
A tree is cheap if it is small, uses what the question mentions, and uses nothing else.
"""

import collections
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
from tabmath.domains.prices import Price
from tabmath.domains.programs import Tree
from tabmath.domains.tables import amounts, language, links, matching, operators, shapes
from tabmath.domains.tables.examples import MAX_TREE_SIZE, TableExample
from tabmath.domains.tables.operands import Operands
from tabmath.domains.tables.operators import NUMBER, OPERATORS, TEXTS
from tabmath.domains.tables.steps import Step
from tabmath.domains.tables.terms import OPERATOR_COST, Builder, Term, typed
from tabmath.tables import cells, quantities

_MARGIN = 4.0  # How much more than the simplest tree another may cost.
# These bound the work for any problem.
_MOST_TERMS, _MOST_PAIRS, _MOST_OPERANDS, _MOST_SUMS, _MOST_FOUND = 100, 320, 10, 40, 100
_REVISION = 10  # In the cache's keys. Raise it with any change to what is found.


def prices(example: TableExample) -> list[Price]:
    """For each leaf."""
    reading, listed = example.reading, [Price(0, 0, 0)] * example.language.fixed_leaves
    named = {p for link in reading.links if link.role != links.NUMBER for p in link.positions}
    has_choice, rows = len(reading.grid.columns) > 2, reading.grid.body.sum()
    rivals = collections.Counter((link.role, link.positions) for link in reading.links)
    for link in reading.links:
        unused = 3 if link.positions > (reading.sentence_ends[-1],) else 1.5
        if link.role == links.NUMBER:
            doubtful = link.positions[0] in named or not reading.words[link.positions[0]].in_digits
            listed.append(Price(0.5 if doubtful else unused, 0, 0))
            continue
        share = link.score / rivals[link.role, link.positions]
        if [reading.words[p].key for p in link.positions] == ["first"]:  # Mostly of the order.
            listed.append(Price(0, 0.6, 0))
        elif link.role == links.CELL:
            unused *= rows > 2  # Two rows may be named, or be "all".
            listed.append(Price(max(unused - 0.5, 0) * share, 0, 0) if share else Price(0, 2, 2))
        else:
            listed.append(Price(unused / 3 * share * has_choice, 0, 0))
    return listed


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
        self.terms = Builder(example, prices(example)[example.language.fixed_leaves :])
        self.operands = Operands(self.terms)
        self.found: dict[Tree, float] = {}
        self.ceiling = math.inf
        self._verdicts: dict[int, bool] = {}

    def run(self) -> list[tuple[Tree, float]]:
        self._offer(self._descriptions())
        wanted = self.example.wanted
        numbers = wanted.rule.numbers if wanted.rule else ()
        number = matching.as_number(wanted.value)
        is_number = bool(numbers or number)
        labels = "/".join(self.language.labels).lower().split("/")
        is_verdict = str(wanted.value).lower() in ("yes", "no", *labels)
        if is_number or is_verdict or not self.found or self.example.problem.choices:
            found = amounts.of(self.operands, self.ceiling)
            self._offer(found)
            self._pairs(self.operands.numbers + found, is_number)
        if number and self.ceiling > 2 * _MARGIN:
            read = [t for t in self.terms.made_in(Step.CROSSING, found) if len(t.tree) == 3]
            self._arithmetic(self.operands.numbers + read, float(number.value))
        ranked = sorted(self.found.items(), key=lambda entry: entry[1])
        return [entry for entry in ranked if entry[1] <= self.ceiling][:_MOST_FOUND]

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

    def _descriptions(self) -> list[Term]:
        """What a column's texts say of some rows, and how two columns relate."""
        terms, operands = self.terms, self.operands
        headers = terms.constant("headers")
        headers += terms.build(Step.PART, product(headers, terms.constant("year", cued=True)))
        columns = [*operands.columns, *headers, *operands.parts, *typed(operands.named, TEXTS)]
        masks = (self.example.wanted.is_in(language.of_type(c.value, TEXTS)) for c in columns)
        holding = [
            (column, mask) for column, mask in zip(columns, masks, strict=True) if mask.any()
        ]
        selections = operands.groups + operands.unions + operands.singles
        hits = [
            (column, rows)
            for column, mask in holding
            for rows in selections
            if len(rows.rows.mask) == len(mask)
            and (rows.rows.mask & mask).any()
            or rows is terms.all
        ]
        several = [(column, rows) for column, rows in hits if _has_repeats(column, rows)]
        # A row and a column cross in one cell, so the column is taken as the line.
        hits = [
            (a, b) for a, b in hits if b.rows.size > 1 or not any(a is x for x in operands.named)
        ]
        asked = (each for each in hits if not amounts.is_circular(terms, *each))
        looked_up = terms.build(Step.LOOK_UP, asked)
        return [
            *(each.dearer(_is_figure(each)) for each in looked_up),
            *terms.build(Step.DESCRIPTION, several, cued=True),
            *terms.build(Step.RELATION, itertools.combinations(operands.columns[:3], 2), cued=True),
        ]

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

    def _pairs(self, found: list[Term], is_number: bool) -> None:
        """One operator on two numbers."""
        terms, half = self.terms, _MOST_TERMS // 2
        plain = sorted(found, key=lambda term: term.cost)[:half]
        chosen = sorted(
            {t.tree: t for t in plain + terms.best(found, half)}.values(), key=self._place
        )
        steps = [Step.PAIR, Step.PERCENT_PAIR] if _has_percent(self.example) else [Step.PAIR]
        steps = steps if is_number else [Step.COMPARISON]
        names = [name for step in steps for name in self.language.tried_in[step].values()]
        names = [
            name for name in names if name in "+-*/" or name not in terms.uncued or not is_number
        ]
        one_way = [name for name in names if is_number and not OPERATORS[name].commutes]
        pairs = [
            *itertools.combinations(chosen, 2),
            *product(chosen, terms.constant("0") * (not is_number)),
        ]
        if not is_number:
            pairs = [(a, b) for a, b in pairs if _kind(a) == _kind(b)]
        costs = [a.cost + b.cost + terms.unused(a.covers | b.covers) for a, b in pairs]
        apt = sorted(range(len(pairs)), key=costs.__getitem__)[: _MOST_PAIRS // 2]
        small = sorted(range(len(pairs)), key=lambda i: pairs[i][0].cost + pairs[i][1].cost)
        for index in dict.fromkeys(apt + small[: _MOST_PAIRS // 2]):
            if costs[index] + OPERATOR_COST <= self.ceiling:
                pair = pairs[index]
                self._offer(terms.join(names, [pair]) + terms.join(one_way, [pair[::-1]]))

    def _place(self, term: Term) -> tuple:
        """It sorts terms as the question mentions them."""
        first, own = self.example.first_link, self.example.reading.links
        used = [own[token - first] for token in term.tree if token >= first]
        return sorted(link.positions for link in used if link.matches), term.tree

    def _arithmetic(self, terms: list[Term], answer: float) -> None:
        """Any arithmetic on three or four numbers, by the search of plain word problems."""
        terms = sorted(self.terms.best(terms, _MOST_OPERANDS), key=self._place)
        operands = [float(language.of_type(term.value, NUMBER).value) for term in terms]
        choices = [c for size in (3, 4) for c in itertools.combinations(range(len(terms)), size)]
        merged = {each: _merged(terms[i] for i in each) for each in choices}
        for choice in sorted(choices, key=lambda c: self.terms.whole_cost(merged[c]))[:_MOST_SUMS]:
            uses = [int(i in choice) for i in range(len(terms))]
            functions, size = search.functions_of(uses, operands), abs(answer)
            for match in search.matches(*functions, operands, size, 1e-9 * (1 + size)):
                nodes = canonical.form(match, operands, negative=answer < 0) or ()
                parts = (
                    (t,) if t < FIRST_OPERAND else terms[t - FIRST_OPERAND].tree for t in nodes
                )
                tree = tuple(itertools.chain.from_iterable(parts))
                if 0 < len(tree) <= MAX_TREE_SIZE and self.example.is_reached_by(tree):
                    self._keep(merged[choice]._replace(tree=tree))


def _is_figure(looked_up: Term) -> bool:
    """An amount is better read as a number, which a larger tree can then use."""
    number = looked_up.value.quantity
    return bool(number and cells.parse(looked_up.value) and number.kind != quantities.DATE) and (
        not quantities.may_be_year(number.value)
    )


def _has_repeats(column: Term, rows: Term) -> bool:
    line = language.of_type(column.value, TEXTS)
    if rows.rows.size < 3 or (mask := rows.rows.on(line)) is None:
        return False
    groups = line.texts.groups[mask].tolist()
    return 1 < len(set(groups)) < len(groups)


def _merged(parts: Iterable[Term]) -> Term:
    parts = list(parts)
    covers = functools.reduce(operator.or_, [term.covers for term in parts])
    return Term((), None, covers, sum(term.cost + OPERATOR_COST for term in parts))


def _kind(term: Term) -> str:
    return language.of_type(term.value, NUMBER).kind


def _has_percent(example: TableExample) -> bool:
    """Without one in sight, a percentage would only match by chance."""
    numbers = [example.answer, *(word.quantity for word in example.reading.words)]
    said = any(word.key.startswith(("percent", "%", "shar")) for word in example.reading.words)
    return said or any(getattr(number, "kind", None) == quantities.PERCENT for number in numbers)
