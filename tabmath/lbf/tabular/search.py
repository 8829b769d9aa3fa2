"""The simplest trees over a table that reach a problem's answer, found with no model.

Subtrees are built from the leaves up, type by type. A tree is cheap if it is small, uses what the
question mentions, and uses nothing else.
"""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tabmath.lbf import canonical, search, simplicity
from tabmath.lbf.examples import Tree
from tabmath.lbf.expressions import FIRST_OPERAND
from tabmath.lbf.simplicity import Price
from tabmath.lbf.tabular import language, linking, shapes, values
from tabmath.lbf.tabular.examples import FIRST_LEAF, MAX_TREE_SIZE, TableExample
from tabmath.lbf.tabular.grid import COLUMNS
from tabmath.lbf.tabular.language import NUMBERS, SELECTION, TESTS, TEXTS, TOKENS
from tabmath.lbf.tabular.values import Quantity

_MARGIN = 4.0  # How much dearer than the simplest tree another may be.
_OPERATOR = 0.4
_CONSTANT = 1.0
_UNUSUAL = 0.6  # For any summary but a total.
_ODD = 2.0  # See `_oddness`.
# These bound the work for any problem.
_MOST_OF_A_ROLE, _MOST_TERMS, _MOST_PAIRS, _MOST_SUMS, _MOST_FOUND = 6, 80, 200, 60, 200
_REVISION = 6  # In the cache's keys. Raise it with any change to what is found.

_SUMMARIES = ("total", "min", "max", "mean", "median", "mode", "range", "slope")
_OF_TWO_NUMBERS = ("+", "-", "*", "/", "percent", "growth", "drop", "raised", "lowered")


class Term(NamedTuple):
    tree: Tree
    value: Any  # A Leaf or a result.
    covers: int  # A bit for each of the links whose words it accounts for.
    cost: float  # Of its own nodes.


def prices(example: TableExample) -> list[Price]:
    """For each leaf."""
    links, listed = example.reading.links, [Price(0, 0, 0)] * (example.first_link - FIRST_LEAF)
    named = {p for link in links if link.role != linking.NUMBER for p in link.positions}
    choice = len(example.reading.grid.measures) > 1
    story = example.reading.sentence_ends[-1]
    for link in links:
        unused = 3 if link.positions > (story,) else 1.5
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
            listed.append(Price(unused / 3 * link.score * choice * bool(link.column), 0, 0))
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
        return ["tables", _REVISION, example.labels, leaves, problem.to_record() | {"pid": None}]

    found = search.kept(simplest_trees, examples, identity, cache_dir)
    priced = [[(tuple(tree), cost) for tree, cost in theirs] for theirs in found]
    return shapes.likeliest(examples, priced, limit)


class _Search:
    def __init__(self, example: TableExample) -> None:
        self.example, self.grid, self.links = example, example.reading.grid, example.reading.links
        self.prices = np.array(prices(example)[-len(self.links) :])
        self.found: dict[Tree, float] = {}
        self.constants = {
            name: Term(
                (FIRST_LEAF + index,), leaf, 0, _CONSTANT * (name not in ("all", "rowtotals", "0"))
            )
            for index, (name, leaf) in enumerate(
                zip(language.CONSTANTS, example.leaves, strict=False)
            )
        }
        self.all = self.constants["all"]
        self.numbers = self._leaves(linking.NUMBER)[:_MOST_OF_A_ROLE]
        self.columns, self.cells = self._leaves(linking.COLUMN), self._leaves(linking.CELL)
        self.named = [term for term in self.cells if term.covers][:_MOST_OF_A_ROLE]
        lines = sorted(self.columns, key=lambda term: not term.covers)[:_MOST_OF_A_ROLE]
        margins = [self.constants[name] for name in ("rowtotals", "columntotals")]
        self.lines = _typed([*lines, *self.named, *margins], NUMBERS)

    def _leaves(self, role: str) -> list[Term]:
        """A leaf covers the links that it shares a word with, as the row 2019 does the number."""
        return [
            Term(
                (self.example.first_link + index,),
                link.leaf,
                sum(
                    1 << i
                    for i, other in enumerate(self.links)
                    if {*link.positions} & {*other.positions}
                ),
                self.prices[index][1],
            )
            for index, link in enumerate(self.links)
            if link.role == role
        ]

    def _unused(self, covers: Any) -> Any:
        uses = np.asarray(covers)[..., None] >> np.arange(len(self.links)) & 1
        return simplicity.cost(uses, self.prices * (1, 0, 0))

    def _costs(self, terms: Sequence[Term]) -> np.ndarray:
        covers = np.array([term.covers for term in terms], np.int64)
        return self._unused(covers) + [term.cost for term in terms]

    def _join(self, names: Iterable[str], pairs: Iterable[Sequence[Term]]) -> list[Term]:
        """Those that have a value."""
        terms = []
        for (left, right), name in itertools.product(pairs, names):
            if (value := language.apply(self.grid, name, left.value, right.value)) is not None:
                tree, cost = (TOKENS[name], *left.tree, *right.tree), left.cost + right.cost
                cost += _UNUSUAL * (name in _SUMMARIES[1:])
                terms.append(Term(tree, value, left.covers | right.covers, cost + _OPERATOR))
        return terms

    def _offer(self, terms: list[Term]) -> None:
        if isinstance(self.example.answer, str):
            truths = [term for term in terms if isinstance(term.value, bool)]
            terms = terms + self._join(["label"], self._with_labels(truths))
        right = [t for t in terms if self.example.is_answer(language.as_answer(t.value))]
        for term, cost in zip(right, self._costs(right), strict=True):
            if len(term.tree) <= MAX_TREE_SIZE:
                self.found.setdefault(term.tree, round(float(cost), 3))

    def _with_labels(self, truths: list[Term]) -> Iterator[tuple[Term, Term]]:
        for token, leaf in enumerate(self.example.leaves, FIRST_LEAF):
            if leaf.types != language.LABELS:
                continue
            # A comparison can be turned round, so it needs only one order of a pair.
            other = "/".join(leaf.value[::-1])
            is_spare = other in self.example.labels and leaf.value > leaf.value[::-1]
            if str(self.example.answer).lower() in map(str.lower, leaf.value):
                wanted = (t for t in truths if not is_spare or t.tree[0] > TOKENS["="])
                yield from ((truth, Term((token,), leaf, 0, 0)) for truth in wanted)

    @property
    def _ceiling(self) -> float:
        return min(self.found.values(), default=math.inf) + _MARGIN

    def run(self) -> list[tuple[Tree, float]]:
        single, several = self._selections()
        keys = [c for c in self.columns if c is self.columns[0] or not c.value.types & NUMBERS]
        keys = _typed([*keys, self.constants["headers"]], TEXTS)
        filters = [term for term in several if len(term.tree) > 1]
        asked = itertools.product(keys, single + filters)
        self._offer(self._join(["cell"], (each for each in asked if not self._is_own(*each))))
        self._offer(self._join(["commonest", "distinct"], itertools.product(keys, [self.all])))
        self._offer(self._join(["function", "linear"], itertools.combinations(self.columns[:3], 2)))

        # A row and a column cross in one cell, so the column is taken as the line.
        crossing = [
            (line, one)
            for line, one in itertools.product(self.lines, single)
            if not (self._is_column(one) or self._is_own(line, one))
            and (self._is_column(line) or len(one.tree) == 1)
        ]
        terms = self._join(["total"], crossing) + self._sums()
        # Of two named rows, a total or a range is plainer as a sum or a difference.
        two = [term for term in several if term.tree[0] == TOKENS["or"]]
        several = [term for term in several if term.tree[0] != TOKENS["or"]]
        columns = list(filter(self._is_column, self.lines))
        others = [line for line in self.lines if not self._is_column(line)]
        terms += self._join(["mean", "slope"], itertools.product(self.lines, two))
        terms += self._join(_SUMMARIES, itertools.product(columns, several))
        terms += self._join(_SUMMARIES[:4], itertools.product(others, several))
        terms += self._join(["count"], itertools.product([self.all], several))
        self._offer(terms)
        self._pairs(self.numbers + terms)
        if isinstance(self.example.answer, Quantity) and self._ceiling > 2 * _MARGIN:
            self._arithmetic(
                self.numbers
                + [t for t in terms if t.tree[0] == TOKENS["total"] and len(t.tree) == 3]
            )
        ranked = sorted(self.found.items(), key=lambda entry: entry[1])
        return [entry for entry in ranked if entry[1] <= self._ceiling][:_MOST_FOUND]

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
        groups = [self.all, *many, *self._join(["or"], pairs)]
        tested = [line for line in self.lines if line.tree[0] >= self.example.first_link]
        filters = self._join([f"where{s}" for s in TESTS], itertools.product(tested, self.numbers))
        filters = [each._replace(cost=each.cost + self._oddness(each)) for each in filters]
        lower, upper = (
            [f for f in filters if f.tree[0] in (TOKENS[f"where{s}"], TOKENS[f"where{s}="])]
            for s in "><"
        )
        bounds = [
            (a, b) for a in lower for b in upper if a.tree[2] < b.tree[2] and a.tree[1] == b.tree[1]
        ]
        mixed = [*itertools.combinations(many, 2), *itertools.product(many, filters)]
        narrow = self._join(["and"], (bounds + mixed)[:_MOST_TERMS])

        signed = [line for line in tested if min(line.value.of_type(NUMBERS).sizes, default=0) < 0]
        measures = self.lines + self._join(
            ["distance"], itertools.product(signed, [self.constants["0"]])
        )
        extremes = self._join(["largest", "smallest"], itertools.product(measures, groups))
        ends = [self.constants["first"], self.constants["last"]]
        single = [term for term in self.cells if not any(term is each for each in many)]
        return single + ends + extremes, groups + filters + narrow

    def _oddness(self, passing: Term) -> float:
        """Of a filter that every place passes, or that runs along a row of anything but times."""
        selection, limit = passing.value, self.example.leaves[passing.tree[2] - FIRST_LEAF].value
        across = selection.along == COLUMNS
        idle = selection.places == frozenset(self.grid.measures if across else self.grid.body)
        return _ODD * (idle + (across and limit.kind != values.TIME))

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
                amount = self._join(["total"], [(line, row)])
                counts = [
                    n
                    for n in self.numbers
                    if end < starts[n.tree] < starts[row.tree] and not n.covers & row.covers
                ]
                plain += amount
                weighted += self._join(["*"], itertools.product(counts[-1:], amount)) or amount
                end = self.links[row.tree[0] - first].positions[-1]
            for parts in {
                (*(t.tree for t in each),): each
                for each in (plain, weighted, plain[:1] + weighted[1:])
            }.values():
                total = parts[:1]
                for part in parts[1:]:
                    total = self._join(["+"], itertools.product(total, [part]))
                sums += [term for term in total if len(term.tree) > 3]
        return sums

    def _pairs(self, terms: list[Term]) -> None:
        """One operator on two numbers."""
        plain = sorted(terms, key=lambda term: term.cost)
        apt = [terms[index] for index in np.argsort(self._costs(terms), kind="stable")]
        terms = list(
            {t.tree: t for t in plain[: _MOST_TERMS // 2] + apt[: _MOST_TERMS // 2]}.values()
        )
        covers, own = (
            np.array([t.covers for t in terms], np.int64),
            np.array([t.cost for t in terms]),
        )
        costs = self._unused(covers[:, None] | covers) + own[:, None] + own + _OPERATOR
        places = [self._place(term) for term in terms]
        in_order = np.array([[left < right for right in places] for left in places])
        names: Sequence[str] = _OF_TWO_NUMBERS[: None if _has_percent(self.example) else 4]
        wanted = ~np.eye(len(terms), dtype=bool)
        if not isinstance(self.example.answer, Quantity):
            kinds = np.array([language.of_type(t.value, language.NUMBER).kind for t in terms])
            names, wanted = list(TESTS), in_order & (kinds[:, None] == kinds)
        orders = (
            np.argsort(np.where(wanted, each, np.inf), axis=None, kind="stable")
            for each in (costs, own[:, None] + own)
        )
        for flat in dict.fromkeys(flat for order in orders for flat in order[:_MOST_PAIRS]):
            if wanted.flat[flat] and costs.flat[flat] <= self._ceiling:
                tried = [name for name in names if in_order.flat[flat] or name not in "+*"]
                self._offer(self._join(tried, [[terms[i] for i in divmod(flat, len(terms))]]))

    def _place(self, term: Term) -> tuple:
        """It sorts terms as the question mentions them."""
        links = [
            self.links[t - self.example.first_link]
            for t in term.tree
            if t >= self.example.first_link
        ]
        return sorted(link.positions for link in links if link.matches), term.tree

    def _arithmetic(self, terms: list[Term]) -> None:
        """Any arithmetic on three or four numbers, by the search of plain word problems."""
        terms = [terms[i] for i in np.argsort(self._costs(terms), kind="stable")[:14]]
        terms.sort(key=self._place)
        operands = [float(language.of_type(term.value, language.NUMBER).value) for term in terms]
        choices = [c for size in (3, 4) for c in itertools.combinations(range(len(terms)), size)]
        merged = [
            Term(
                (),
                None,
                np.bitwise_or.reduce([terms[i].covers for i in each]),
                sum(terms[i].cost + _OPERATOR for i in each),
            )
            for each in choices
        ]
        assert isinstance(self.example.answer, Quantity)
        answer, costs = float(self.example.answer.value), self._costs(merged)
        for index in np.argsort(costs, kind="stable")[:_MOST_SUMS]:
            uses = [int(i in choices[index]) for i in range(len(terms))]
            functions, size = search.functions_of(uses, operands), abs(answer)
            for match in search.matches(*functions, operands, size, 1e-9 * (1 + size)):
                nodes = canonical.form(match, operands, negative=answer < 0) or ()
                parts = (
                    (t,) if t < FIRST_OPERAND else terms[t - FIRST_OPERAND].tree for t in nodes
                )
                if tree := tuple(itertools.chain.from_iterable(parts)):
                    self._offer([merged[index]._replace(tree=tree, value=self.example.value(tree))])


def _typed(terms: Iterable[Term], wanted: int) -> list[Term]:
    return [term for term in terms if term.value.types & wanted]


def _has_percent(example: TableExample) -> bool:
    """Without one in sight, a percentage would only match by chance."""
    numbers = [example.answer, *(word.quantity for word in example.reading.words)]
    said = any(word.key.startswith(("percent", "%")) for word in example.reading.words)
    return said or any(isinstance(n, Quantity) and n.kind == values.PERCENT for n in numbers)
