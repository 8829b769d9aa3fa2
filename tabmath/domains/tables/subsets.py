"""The selections that the search tries, built from named cells and `conditions`."""

import re
from itertools import combinations, pairwise, product
from typing import NamedTuple

from tabmath.domains.tables import conditions
from tabmath.domains.tables.operands import Operands
from tabmath.domains.tables.operators import SELECTION
from tabmath.domains.tables.steps import Step
from tabmath.domains.tables.terms import Builder, Term, adds_to, typed
from tabmath.tables.lines import COLUMNS

type _Pair = tuple[Term, Term]

# These bound the work for any problem. Lists are cut to them with the likeliest first.
_MOST_GROUPS, _MOST_EXTREMES = 90, 140
_MOST_JOINED = 16  # Selections that are tried in every pair.
_MOST_EXTENDED = 8  # Selections that a further operator is tried on.
_MOST_LONG_UNIONS, _MOST_JOINED_UNIONS = 4, 3
_MOST_EQUALITIES, _MOST_MEETINGS, _MOST_NEGATED, _MOST_LIKENED = 3, 2, 10, 8
_MOST_RANGES, _MOST_OUTSIDES, _MOST_EITHERS, _MOST_BESIDE = 12, 4, 6, 6
_MOST_AMONG, _MOST_CUT = 12, 3
_HIGHEST_RANK = 10  # Within a group.
# Extra costs, in nats.
_NO_NARROWER, _EITHER_CONDITION = 0.5, 1.0
_EITHER = re.compile(r"\bor\b|outside")


class Subsets(NamedTuple):
    unions: list[Term]  # Of named rows or columns.
    groups: list[Term]  # Those that mostly have several places. The first is `all`.
    singles: list[Term]  # Those that mostly have one.


def of(operands: Operands) -> Subsets:
    unions = _unions(operands)
    groups = _groups(operands, unions)
    return Subsets(unions, groups, _singles(operands, groups[1:] + unions))


def _unions(operands: Operands) -> list[Term]:
    """Two or three that are named; or, for a mean, a named year's column with one beside it."""
    terms, cells = operands.terms, operands.named_cells
    headers = typed(operands.named_columns, SELECTION)
    pairs = [(a, b) for a, b in combinations(cells, 2) if _are_alternatives(terms, a, b)]
    pairs += combinations(headers, 2)
    if terms.cued("mean"):
        neighbours = pairwise(typed(operands.columns, SELECTION))
        pairs += [(a, b) for a, b in neighbours if bool(a.covers) != bool(b.covers)]
    of_two = terms.best(terms.build(Step.UNION, pairs), _MOST_JOINED)
    with_later = [
        (union, third)
        for union, third in product(of_two[:_MOST_LONG_UNIONS], cells + headers)
        if third.tree[0] > union.tree[-1]
        and (third.rows.along == COLUMNS or _are_alternatives(terms, union, third))
    ]
    of_three = terms.build(Step.UNION, with_later)
    spans = [span for span in terms.build(Step.SPAN, pairs, cued=True) if span.rows.size > 2]
    return of_two + terms.best(of_three, _MOST_LONG_UNIONS) + terms.best(spans, _MOST_LONG_UNIONS)


def _are_alternatives(terms: Builder, first: Term, second: Term) -> bool:
    """They are in one column, and other words name other rows."""
    ours, theirs = terms.link_of(first), terms.link_of(second)
    if not (ours and theirs) or (ours.role, ours.column) != (theirs.role, theirs.column):
        return False
    return ours.positions != theirs.positions and not (first.rows.mask & second.rows.mask).any()


def _groups(operands: Operands, unions: list[Term]) -> list[Term]:
    terms, filters = operands.terms, conditions.of(operands)
    unnamed = [cell for cell in operands.cells if not cell.covers and cell.rows.size > 1]
    leaves, anchors = operands.named_cells + unnamed, _anchors(operands, filters)
    columns = dict.fromkeys((operands.named_columns + operands.columns)[:_MOST_LIKENED])
    relative = [
        *terms.build(Step.BESIDE, product([terms.all], anchors + unions[:1]), cued=True),
        *terms.join(terms.cued("except"), product([terms.all], filters[:_MOST_NEGATED])),
        *terms.build(Step.LIKENESS, product(columns, anchors), cued=True),
    ]
    relative = [each for each in relative if each.rows.size]
    likely = terms.best(leaves + filters + relative + unions[:_MOST_JOINED_UNIONS], _MOST_JOINED)
    of_two = _of_two(terms, likely, _ranges(terms, filters), anchors)
    extended = [each for each in terms.best(of_two, _MOST_EXTENDED) if each.rows.size > 1]
    with_third = [pair for pair in product(extended, likely[:_MOST_EXTENDED]) if adds_to(*pair)]
    of_three = terms.build(Step.CONJUNCTION, with_third)
    return [terms.all, *leaves, *terms.best(filters + relative + of_two + of_three, _MOST_GROUPS)]


def _anchors(operands: Operands, filters: list[Term]) -> list[Term]:
    """The rows that others may come before or after, or be like."""
    terms, cells = operands.terms, operands.named_cells
    equals = terms.language.tokens["where="]
    equalities = [f for f in filters if f.tree[0] == equals and f.rows.size and f.covers]
    pairs = [pair for pair in combinations(cells, 2) if adds_to(*pair)]
    meetings = [each for each in terms.build(Step.CONJUNCTION, pairs) if each.rows.size == 1]
    ends = terms.constant("first", "last", cued=True)
    return cells + ends + equalities[:_MOST_EQUALITIES] + meetings[:_MOST_MEETINGS]


def _ranges(terms: Builder, filters: list[Term]) -> list[_Pair]:
    """A lower and an upper bound on one line."""
    lower = terms.made_in(Step.LOWER_BOUND, filters)
    upper = terms.made_in(Step.UPPER_BOUND, filters)
    return [
        (a, b) for a, b in product(lower, upper) if a.tree[1] == b.tree[1] and a.covers != b.covers
    ]


def _of_two(
    terms: Builder, likely: list[Term], ranges: list[_Pair], anchors: list[Term]
) -> list[Term]:
    """Two selections, joined by one operator."""
    pairs = [pair for pair in combinations(likely, 2) if adds_to(*pair)]
    found = [
        both.dearer(_NO_NARROWER) if both.rows.size in (0, a.rows.size, b.rows.size) else both
        for a, b in ranges[:_MOST_RANGES] + pairs
        for both in terms.build(Step.CONJUNCTION, [(a, b)])
    ]
    several = [each for each in likely if each.rows.size > 1]
    beside = product(several[:_MOST_BESIDE], anchors[:_MOST_BESIDE])
    found += terms.build(Step.BESIDE, (pair for pair in beside if adds_to(*pair)), cued=True)
    if _EITHER.search(terms.example.problem.question):
        outsides = [(upper, lower) for lower, upper in ranges[:_MOST_OUTSIDES]]
        eithers = terms.build(Step.UNION, outsides + pairs[:_MOST_EITHERS])
        found += [each.dearer(_EITHER_CONDITION) for each in eithers]
    return found


def _singles(operands: Operands, groups: list[Term]) -> list[Term]:
    terms = operands.terms
    groups = terms.best((each for each in groups if each.rows.size > 1), _MOST_AMONG)
    lines = operands.order + operands.measures + operands.derived + operands.margins + operands.rows
    extremes = terms.build(Step.EXTREME, product(lines, [terms.all, *groups]))
    extremes = terms.best(extremes, _MOST_EXTREMES)
    return [
        *(cell for cell in operands.cells if not cell.covers and cell.rows.size == 1),
        *terms.constant("first", "last"),
        *extremes,
        *terms.build(Step.BESIDE, product([terms.all], extremes[:_MOST_EXTENDED]), cued=True),
        *_runners_up(operands, extremes),
        *_ranked_within(operands, lines[:_MOST_CUT], groups[:_MOST_CUT]),
    ]


def _runners_up(operands: Operands, extremes: list[Term]) -> list[Term]:
    """A column's extreme, once the rows of its overall extreme are left out."""
    terms = operands.terms
    overall = [each for each in extremes if each.tree[-1:] == terms.all.tree]
    rests = terms.join(terms.cued("except"), product([terms.all], overall[:_MOST_EXTENDED]))
    pairs = product(operands.measures, rests)
    return terms.build(
        Step.EXTREME, ((line, rest) for line, rest in pairs if line.tree[0] in rest.tree)
    )


def _ranked_within(operands: Operands, lines: list[Term], groups: list[Term]) -> list[Term]:
    """As in "the top 3 in Europe"."""
    terms, ranks = operands.terms, operands.ranks(_HIGHEST_RANK)
    if not (ranks and terms.cued("top", "nthlargest")):
        return []
    cut = terms.build(Step.RESTRICTION, product(lines, groups))
    return terms.build(Step.RANKING, product(cut, ranks), cued=True)
