"""The selections that the search makes by one condition on what the lines hold."""

from itertools import permutations, product

from tabmath.domains.tables.operands import Operands
from tabmath.domains.tables.steps import Step
from tabmath.domains.tables.terms import Builder, Term
from tabmath.tables import quantities
from tabmath.tables.lines import COLUMNS

# These bound the work for any problem.
_MOST_CONDITIONS, _MOST_ROWS, _MOST_COMPARED, _MOST_BENCHMARKS = 60, 2, 4, 2
_HIGHEST_RANK = 20
_CLEARLY_NAMED = 0.2  # A cell that costs less than this.
# Extra costs, in nats.
_NONE_PASS, _ALL_PASS, _ALONG_A_ROW, _NAMED_COMPARISON = 2.0, 3.2, 2.0, -0.5


def of(operands: Operands) -> list[Term]:
    """The likeliest."""
    terms, named = operands.terms, operands.named_columns
    ranks = operands.ranks(_HIGHEST_RANK) + terms.constant("2")
    ranked = product(operands.order + operands.measures, ranks)
    found = [
        *_against_limits(operands),
        *_against_the_table(operands),
        *terms.build(Step.RANKING, ranked, cued=True),
        *_against_other_lines(operands),
        *_narrowing(terms, terms.build(Step.PRESENCE, product(named, [terms.all]), cued=True)),
    ]
    return terms.best(found, _MOST_CONDITIONS)


def _against_limits(operands: Operands) -> list[Term]:
    """As in "over 20 goals"."""
    terms = operands.terms
    lines = operands.measures + operands.derived + operands.rows[:_MOST_ROWS]
    limits = operands.numbers + terms.constant("0", "1", cued=True)
    return [
        passing.dearer(_oddness(terms, passing, limit))
        for line, limit in product(lines, limits)
        for passing in terms.build(Step.FILTER, [(line, limit)], cued=True)
    ]


def _oddness(terms: Builder, passing: Term, limit: Term) -> float:
    """The cost of a filter that all or no places pass, or that runs along a row for no reason."""
    grid, size = terms.grid, passing.rows.size
    is_across = passing.rows.along == COLUMNS
    places = len(grid.measures) if is_across else terms.all.rows.size
    cost = _NONE_PASS if not size else _ALL_PASS if size == places else 0
    # Timetables and statements do list their records across.
    has_reason = limit.number.kind == quantities.TIME or grid.header_line.numbers
    return cost + _ALONG_A_ROW if is_across and not has_reason else cost


def _against_the_table(operands: Operands) -> list[Term]:
    """As in "taller than Ann" or "above average"."""
    terms, lines = operands.terms, operands.measures[:_MOST_COMPARED]
    clear = [c for c in operands.named_cells if c.rows.size == 1 and c.cost < _CLEARLY_NAMED]
    benchmarks = terms.best(clear, _MOST_BENCHMARKS)
    pairs = [
        (line, limit)
        for name, selections in (("total", benchmarks), ("mean", [terms.all]))
        for line in lines
        for limit in terms.join(terms.cued(name), product([line], selections))
    ]
    compared = _narrowing(terms, terms.join(terms.cued("where<", "where>"), pairs))
    return [each.dearer(_NAMED_COMPARISON) if each.covers else each for each in compared]


def _against_other_lines(operands: Operands) -> list[Term]:
    """Two named columns, or a score's first number and another of its parts."""
    scores = [
        (column, part)
        for column, part in product(operands.measures, operands.parts)
        if part.tree[1] == column.tree[0]
    ]
    pairs = [*permutations(operands.named_columns, 2), *scores, *(pair[::-1] for pair in scores)]
    return _narrowing(operands.terms, operands.terms.build(Step.TWO_LINES, pairs, cued=True))


def _narrowing(terms: Builder, selections: list[Term]) -> list[Term]:
    """Those that select some rows, and not all."""
    return [each for each in selections if each.rows.size not in (0, terms.all.rows.size)]
