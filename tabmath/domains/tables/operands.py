"""The lines and selections that the search tries, from the leaves up and blind to the answer."""

import itertools
from itertools import combinations, permutations, product

from tabmath.domains.tables import language, links, profiles
from tabmath.domains.tables.operators import NUMBERS, SELECTION
from tabmath.domains.tables.steps import Step
from tabmath.domains.tables.terms import Builder, Term, typed
from tabmath.tables import quantities
from tabmath.tables.lines import COLUMNS, Line

_ODD = 2.0  # See `_oddness`.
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
        terms, pairs = self.terms, []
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
        return bool(ours.sample and theirs.sample and ours.sample.is_moment == theirs.sample.is_moment)

    def _unions(self) -> list[Term]:
        """Two or three that are named; or a named year's column, with the year before."""
        terms, headers = self.terms, typed(self.said, SELECTION)
        pairs = [*combinations(self.named, 2), *combinations(headers, 2)]
        if "mean" not in terms.uncued:
            others = typed(self.columns, SELECTION)
            pairs += [(a, b) for a, b in itertools.pairwise(others) if bool(a.covers) != bool(b.covers)]
        two = terms.best(terms.build(Step.UNION, pairs), _MOST_JOINED)
        later = ((a, b) for a, b in product(two[:4], self.named + headers) if b.tree[0] > a.tree[-1])
        spans = terms.build(Step.SPAN, pairs, cued=True)
        return two + terms.best(terms.build(Step.UNION, later), 4) + terms.best(spans, 4)

    def _filters(self) -> list[Term]:
        terms, said = self.terms, self.said
        lines = self.measures + self.derived + self.rows[:2]
        limits = self.numbers + terms.constant("0", "1", cued=True)
        found = terms.build(Step.FILTER, product(lines, limits), cued=True)
        found = [each._replace(cost=each.cost + self._oddness(each)) for each in found]
        likely = self.measures[:4]
        anchors = [term for term in self.named if term.rows.size == 1][:2]
        figures = [(v, n) for v in likely for n in terms.join(["total"], product([v], anchors))]
        if "mean" not in terms.uncued:
            figures += [(v, n) for v in likely for n in terms.join(["mean"], [(v, self.all)])]
        compared = terms.build(Step.FILTER, figures, cued=True)
        found += [each._replace(cost=each.cost - 0.5) for each in compared if each.rows.size]
        ranks = [n for n in self.numbers if n.value.value.value in range(2, 21)] + terms.constant("2")
        scores = [(c, p) for c in self.measures for p in self.parts if p.tree[1] == c.tree[0]]
        two_lines = [*permutations(said, 2), *scores, *(pair[::-1] for pair in scores)]
        return [
            *found,
            *terms.build(Step.RANKING, product(self.order + self.measures, ranks), cued=True),
            *terms.build(Step.TWO_LINES, two_lines, cued=True),
            *terms.build(Step.PRESENCE, product(said, [self.all]), cued=True),
        ]

    def _oddness(self, passing: Term) -> float:
        """Of a filter that all or no places pass, or that runs along a row of anything but times."""
        rows, grid = passing.rows, self.terms.grid
        limit = self.terms.example.leaves[passing.tree[-1] - self.terms.language.first_leaf].value
        across = rows.along == COLUMNS
        idle = rows.size in (0, len(grid.measures) if across else grid.body.sum())
        odd_way = across and limit.kind != quantities.TIME and not grid.header_line.numbers
        return _ODD * (idle + odd_way)

    def _groups(self) -> list[Term]:
        terms, everything = self.terms, [self.all]
        unnamed = [term for term in self.cells if not term.covers and term.rows.size > 1]
        filters = terms.best(self._filters(), _MOST_FILTERS)
        simple = self.named + unnamed + filters
        anchors = self.named + terms.constant("first", "last", cued=True)
        anchors += [term for term in filters if term.rows.size == 1][:5] + self.unions[:2]
        likened = (self.said + self.columns)[:8]
        moved = [
            *terms.build(Step.BESIDE, product(everything, anchors), cued=True),
            *terms.join({"except"} - terms.uncued, product(everything, filters[:10])),
            *terms.build(Step.LIKENESS, product(dict.fromkeys(likened), anchors), cued=True),
        ]
        lower, upper = (terms.made_in(s, filters) for s in (Step.LOWER_BOUND, Step.UPPER_BOUND))
        bounds = [(a, b) for a, b in product(lower, upper) if a.tree[1] == b.tree[1] and a.covers != b.covers]
        joined = terms.best(simple + moved + self.unions[:3], _MOST_JOINED)
        pairs = [(a, b) for a, b in combinations(joined, 2) if _adds_to(a, b)]
        two = terms.build(Step.CONJUNCTION, bounds[:12] + pairs)
        several = [term for term in joined if term.rows.size > 1][:6]
        beside = [(a, b) for a, b in product(several, anchors[:6]) if _adds_to(a, b)]
        two += terms.build(Step.BESIDE, beside, cued=True)
        two += terms.build(Step.UNION, [(b, a) for a, b in bounds[:4]] + pairs[:12])
        best = [term for term in terms.best(two, 8) if term.rows.size > 1]
        three = terms.build(Step.CONJUNCTION, (p for p in product(best, joined[:8]) if _adds_to(*p)))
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
        further += terms.build(Step.EXTREME, ((v, s) for v in self.measures for s in rests if v.tree[0] in s.tree))
        ranks = [n for n in self.numbers if n.value.value.value in range(2, 11)]
        if ranks and not {"top", "nthlargest"} <= terms.uncued:
            cut = terms.build(Step.RESTRICTION, product(lines[:3], among[1:4]))
            further += terms.build(Step.RANKING, product(cut, ranks), cued=True)
        unnamed = [term for term in self.cells if not term.covers and term.rows.size == 1]
        return [*unnamed, *terms.constant("first", "last"), *extremes, *further]


def _adds_to(first: Term, second: Term) -> bool:
    """Whether each rests on words that the other does not."""
    return first.covers | second.covers not in (first.covers, second.covers)
