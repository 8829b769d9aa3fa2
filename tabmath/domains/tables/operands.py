"""The lines and selections that the search tries, from the leaves up and blind to the answer."""

import itertools
import re
from itertools import combinations, permutations, product

from tabmath.domains.tables import language, links, profiles
from tabmath.domains.tables.operators import NUMBERS, SELECTION
from tabmath.domains.tables.steps import Step
from tabmath.domains.tables.terms import Builder, Term, adds_to, typed
from tabmath.tables import quantities
from tabmath.tables.lines import COLUMNS, Line

_ODD = 2.0  # See `_oddness`.
_NO_NARROWER = 0.5
# These bound the work for any problem.
_MOST_NUMBERS, _MOST_NAMED, _MOST_LINES, _MOST_DERIVED = 5, 8, 9, 14
_MOST_FILTERS, _MOST_JOINED, _MOST_GROUPS, _MOST_EXTREMES = 60, 16, 90, 140


class Operands:
    def __init__(self, terms: Builder) -> None:
        self.terms, self.all = terms, terms.all
        self.numbers = terms.leaves(links.NUMBER)[:_MOST_NUMBERS]
        self.columns = terms.leaves(links.COLUMN)
        self.cells = terms.leaves(links.CELL)
        self.named = terms.best((term for term in self.cells if term.covers), _MOST_NAMED)
        self.named.sort(key=lambda term: term.tree)
        self.said = [term for term in self.columns if term.covers]
        self.measures = terms.best(typed(self.columns, NUMBERS), _MOST_LINES)
        self.parts = self._parts()
        self.derived = terms.best(self.parts + self._derived(), _MOST_DERIVED)
        self.rows = typed([*self.named, *terms.constant("columntotals")], NUMBERS)
        self.margins = typed(terms.constant("rowtotals", "rowmeans", cued=True), NUMBERS)
        self.order = terms.constant("order", cued=True)
        self.unions = self._unions()
        self.groups = self._groups()  # Selections that mostly have several places.
        self.singles = self._singles()  # And those that mostly have one.

    def _line(self, term: Term) -> Line:
        return language.of_type(term.value, NUMBERS) or term.value.value

    def _parts(self) -> list[Term]:
        terms, pairs = self.terms, list[tuple[Term, Term]]()
        for column in self.columns:
            line, names = self._line(column), []
            if line.holds_dates:
                names = ["year", "month", "day"]
            elif line.numbers and line.numbers.loose and profiles.has_pairs(line):
                names = ["second", "spread", "added"]
            elif not line.numbers and (column.covers or column is self.columns[0]):
                names = ["items", "length", "alphabet", "year"]
            pairs += product([column], terms.constant(*names, cued=True))
        return terms.build(Step.PART, pairs)

    def _derived(self) -> list[Term]:
        terms, measures = self.terms, self.measures
        keys = [c for c in self.said + self.columns[:1] if profiles.repeats(self._line(c))]
        keys += [part for part in self.parts if self._line(part).sample.value <= 2100][:2]  # type: ignore[union-attr]
        named = [term for term in measures if term.covers] or measures[:2]
        pairs = [
            (a, b)
            for a, b in permutations(measures, 2)
            if (a.covers and b.covers) or (a.tree[0] - b.tree[0] == 1 and self._are_alike(a, b))
        ]
        signed = [term for term in named if profiles.extent(self._line(term))[0] < 0]
        near = "clos" in terms.example.problem.question or "near" in terms.example.problem.question
        distances = [*product(signed, terms.constant("0")), *product(named * near, self.numbers)]
        return [
            *terms.build(Step.LINE_PAIR, pairs[:6], cued=True),
            *terms.build(Step.GROUPING, product(named[:3], keys), cued=True),
            *terms.build(Step.TALLY, product(keys, [self.all]), cued=True),
            *terms.build(Step.SERIES, product(named[:2], [self.all]), cued=True),
            *terms.build(Step.MAGNITUDE, distances),
        ]

    def _are_alike(self, first: Term, second: Term) -> bool:
        """As a start and an end are."""
        ours, theirs = self._line(first), self._line(second)
        if ours.holds_years or theirs.holds_years:
            return ours.holds_years and theirs.holds_years
        return bool(
            ours.sample and theirs.sample and ours.sample.is_moment == theirs.sample.is_moment
        )

    def _unions(self) -> list[Term]:
        """Two or three that are named; or a named year's column, with the year before."""
        terms, headers = self.terms, typed(self.said, SELECTION)
        pairs = [
            *filter(self._are_alternatives, combinations(self.named, 2)),
            *combinations(headers, 2),
        ]
        if "mean" not in terms.uncued:
            others = typed(self.columns, SELECTION)
            pairs += [
                (a, b) for a, b in itertools.pairwise(others) if bool(a.covers) != bool(b.covers)
            ]
        two = terms.best(terms.build(Step.UNION, pairs), _MOST_JOINED)
        later = [
            (a, b)
            for a, b in product(two[:4], self.named + headers)
            if b.tree[0] > a.tree[-1]
            and (b.rows.along == COLUMNS or self._are_alternatives((a, b)))
        ]
        spans = [t for t in terms.build(Step.SPAN, pairs, cued=True) if t.rows.size > 2]
        return two + terms.best(terms.build(Step.UNION, later), 4) + terms.best(spans, 4)

    def _are_alternatives(self, pair: tuple[Term, Term]) -> bool:
        """They are in one column, and are named by other words."""
        ours, theirs = (self.terms.link_of(term) for term in pair)
        if not (ours and theirs) or (ours.role, ours.column) != (theirs.role, theirs.column):
            return False
        return (
            ours.positions != theirs.positions and not (pair[0].rows.mask & pair[1].rows.mask).any()
        )

    def _narrowing(self, selections: list[Term]) -> list[Term]:
        """Those that select some rows, and not all."""
        return [t for t in selections if t.rows.size not in (0, self.all.rows.size)]

    def _filters(self) -> list[Term]:
        terms, said = self.terms, self.said
        lines = self.measures + self.derived + self.rows[:2]
        limits = self.numbers + terms.constant("0", "1", cued=True)
        found = terms.build(Step.FILTER, product(lines, limits), cued=True)
        found = [each.dearer(self._oddness(each)) for each in found]
        likely = self.measures[:4]
        anchors = terms.best([t for t in self.named if t.rows.size == 1 and t.cost < 0.2], 2)
        figures = [(v, n) for v in likely for n in terms.join(["total"], product([v], anchors))]
        if "mean" not in terms.uncued:
            figures += [(v, n) for v in likely for n in terms.join(["mean"], [(v, self.all)])]
        compared = terms.join(sorted({"where>", "where<"} - terms.uncued), figures)
        found += [each.dearer(-0.5 * bool(each.covers)) for each in self._narrowing(compared)]
        ranks = [n for n in self.numbers if n.value.value.value in range(2, 21)] + terms.constant(
            "2"
        )
        scores = [(c, p) for c in self.measures for p in self.parts if p.tree[1] == c.tree[0]]
        two_lines = [*permutations(said, 2), *scores, *(pair[::-1] for pair in scores)]
        return [
            *found,
            *terms.build(Step.RANKING, product(self.order + self.measures, ranks), cued=True),
            *self._narrowing(terms.build(Step.TWO_LINES, two_lines, cued=True)),
            *self._narrowing(terms.build(Step.PRESENCE, product(said, [self.all]), cued=True)),
        ]

    def _oddness(self, passing: Term) -> float:
        """Of a filter that all or no places pass, or that runs along a row for no reason."""
        rows, grid = passing.rows, self.terms.grid
        limit = self.terms.example.leaves[passing.tree[-1] - self.terms.language.first_leaf].value
        across = rows.along == COLUMNS
        idle = (
            1
            if not rows.size
            else 1.6 * (rows.size == (len(grid.measures) if across else self.all.rows.size))
        )
        odd_way = across and limit.kind != quantities.TIME and not grid.header_line.numbers
        return _ODD * (idle + odd_way)

    def _groups(self) -> list[Term]:
        terms, everything = self.terms, [self.all]
        unnamed = [term for term in self.cells if not term.covers and term.rows.size > 1]
        filters = terms.best(self._filters(), _MOST_FILTERS)
        simple = self.named + unnamed + filters
        anchors = self.named + terms.constant("first", "last", cued=True)
        equalities = [t for t in filters if t.tree[0] == terms.language.tokens["where="]]
        anchors += [term for term in equalities if term.rows.size and term.covers][:3]
        meeting = [p for p in combinations(self.named, 2) if adds_to(*p)]
        anchors += [t for t in terms.build(Step.CONJUNCTION, meeting) if t.rows.size == 1][:2]
        likened = (self.said + self.columns)[:8]
        moved = [
            *terms.build(Step.BESIDE, product(everything, anchors + self.unions[:1]), cued=True),
            *terms.join({"except"} - terms.uncued, product(everything, filters[:10])),
            *terms.build(Step.LIKENESS, product(dict.fromkeys(likened), anchors), cued=True),
        ]
        moved = [term for term in moved if term.rows.size]
        lower, upper = (terms.made_in(s, filters) for s in (Step.LOWER_BOUND, Step.UPPER_BOUND))
        bounds = [
            (a, b)
            for a, b in product(lower, upper)
            if a.tree[1] == b.tree[1] and a.covers != b.covers
        ]
        joined = terms.best(simple + moved + self.unions[:3], _MOST_JOINED)
        pairs = [(a, b) for a, b in combinations(joined, 2) if adds_to(a, b)]
        two = [
            term.dearer(_NO_NARROWER * (term.rows.size in (0, a.rows.size, b.rows.size)))
            for a, b in bounds[:12] + pairs
            for term in terms.build(Step.CONJUNCTION, [(a, b)])
        ]
        several = [term for term in joined if term.rows.size > 1][:6]
        beside = [(a, b) for a, b in product(several, anchors[:6]) if adds_to(a, b)]
        two += terms.build(Step.BESIDE, beside, cued=True)
        if re.search(r"\bor\b|outside", terms.example.problem.question):
            either = [(b, a) for a, b in bounds[:4]] + pairs[:6]
            two += [term.dearer(_ODD / 2) for term in terms.build(Step.UNION, either)]
        best = [term for term in terms.best(two, 8) if term.rows.size > 1]
        three = terms.build(Step.CONJUNCTION, (p for p in product(best, joined[:8]) if adds_to(*p)))
        others = terms.best(filters + moved + two + three, _MOST_GROUPS)
        return [self.all, *self.named, *unnamed, *others]

    def _singles(self) -> list[Term]:
        terms = self.terms
        several = [term for term in self.groups[1:] + self.unions if term.rows.size > 1]
        among = [self.all, *terms.best(several, 12)]
        lines = self.order + self.measures + self.derived + self.margins + self.rows
        extremes = terms.build(Step.EXTREME, product(lines, among))
        extremes = terms.best(extremes, _MOST_EXTREMES)
        overall = [term for term in extremes if term.tree[-1:] == self.all.tree][:8]
        further = terms.build(Step.BESIDE, product([self.all], extremes[:8]), cued=True)
        rests = terms.join({"except"} - terms.uncued, product([self.all], overall))
        further += terms.build(
            Step.EXTREME, ((v, s) for v in self.measures for s in rests if v.tree[0] in s.tree)
        )
        ranks = [n for n in self.numbers if n.value.value.value in range(2, 11)]
        if ranks and not {"top", "nthlargest"} <= terms.uncued:
            cut = terms.build(Step.RESTRICTION, product(lines[:3], among[1:4]))
            further += terms.build(Step.RANKING, product(cut, ranks), cued=True)
        unnamed = [term for term in self.cells if not term.covers and term.rows.size == 1]
        return [*unnamed, *terms.constant("first", "last"), *extremes, *further]
