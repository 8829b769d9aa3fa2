"""The numbers that the search takes from a table: cells, bills, summaries and counts."""

from collections.abc import Iterable, Iterator
from itertools import product

from tabmath.domains.tables import links
from tabmath.domains.tables.operands import Operands
from tabmath.domains.tables.steps import Step
from tabmath.domains.tables.subsets import Subsets
from tabmath.domains.tables.terms import OPERATOR_COST, Builder, Term
from tabmath.tables.lines import COLUMNS

type _Pair = tuple[Term, Term]

# These bound the work for any problem.
_MOST_CROSSINGS, _MOST_OF_TWO_PLACES, _MOST_OF_COLUMNS, _MOST_OF_ROWS = 260, 40, 70, 20
_MOST_COUNTED_SINGLES, _MOST_VARIETIES, _MOST_BILLED_LINES = 20, 20, 4
# Extra costs, in nats.
_ALONG_A_ROW = 0.6  # A row is less often meant as a line than a column is.
_COUNT_OF_ONE = 1.0  # It is mostly a way to write 1.
ONE_CELL = 3  # The size of a tree that reads a cell.


def of(operands: Operands, subsets: Subsets, ceiling: float) -> list[Term]:
    """Leaving out most that would cost more than the `ceiling`."""
    terms = operands.terms

    def build(step: Step, pairs: Iterable[_Pair], most: int, cued: bool = True) -> list[Term]:
        return terms.build(step, _cheapest(terms, pairs, most, ceiling), cued=cued)

    columns = operands.measures + operands.derived + operands.margins
    texts = [*filter(operands.is_named_or_first, operands.columns), *operands.parts]
    spans = terms.made_in(Step.SPAN, subsets.unions)
    rankings = terms.made_in(Step.RANKING, subsets.singles)
    several = [each for each in subsets.groups + spans + rankings if each.rows.size > 1]
    down = [each for each in several if each.rows.along != COLUMNS]
    across = [each for each in several if each.rows.along in (COLUMNS, None)]
    of_rows = build(Step.ROW_SUMMARY, product(operands.rows, across), _MOST_OF_ROWS)
    two_places = product(columns + operands.rows, subsets.unions)
    return [
        *build(Step.CROSSING, _crossings(operands, subsets, columns), _MOST_CROSSINGS, cued=False),
        *_bills(operands),
        *build(Step.TWO_PLACES, two_places, _MOST_OF_TWO_PLACES),
        *build(Step.COLUMN_SUMMARY, product(columns, down), _MOST_OF_COLUMNS),
        *(each.dearer(_ALONG_A_ROW) for each in of_rows),
        *_counts(terms, subsets),
        *build(Step.VARIETY, product(texts, down), _MOST_VARIETIES, cued=False),
    ]


def _cheapest(terms: Builder, pairs: Iterable[_Pair], count: int, ceiling: float) -> list[_Pair]:
    affordable = [
        (line, rows)
        for line, rows in pairs
        if line.cost + rows.cost + OPERATOR_COST <= ceiling and not is_circular(terms, line, rows)
    ]
    return terms.best_pairs(affordable, apt=count, plain=count // 3)


def _crossings(operands: Operands, subsets: Subsets, columns: list[Term]) -> list[_Pair]:
    """A row and a column cross in one cell, so the column is the line wherever it can be."""
    ones = [each for each in subsets.groups + subsets.singles if each.rows.size == 1]
    found_columns = [each for each in ones if not each.is_leaf and each.rows.along == COLUMNS]
    # Arithmetic on a named row's cells is plainer than on whole lines.
    arithmetic = {each.tree for each in operands.terms.made_in(Step.LINE_PAIR, columns)}
    pairs = product(columns, ones)
    return [
        *((line, row) for line, row in pairs if not (row.is_leaf and line.tree in arithmetic)),
        *product(operands.rows, found_columns),
    ]


def _counts(terms: Builder, subsets: Subsets) -> list[Term]:
    counted = subsets.groups + subsets.unions + terms.best(subsets.singles, _MOST_COUNTED_SINGLES)
    counts = terms.build(Step.COUNT, product([terms.all], counted), cued=True)
    return [each.dearer(_COUNT_OF_ONE) if each.number.value == 1 else each for each in counts]


def is_circular(terms: Builder, column: Term, rows: Term) -> bool:
    """Whether looking the rows up in the column would only give what the question says."""
    ours, theirs = terms.link_of(column), terms.link_of(rows)
    if not (column.is_leaf and ours and theirs and ours.role == links.COLUMN):
        return False
    if rows.is_leaf:
        return ours.column == theirs.column and not theirs.kind and theirs.score == 1
    return rows.tree[0] == terms.language.tokens["where="] and ours is theirs


def _bills(operands: Operands) -> Iterator[Term]:
    """Sums over the named rows, each perhaps times its count."""
    terms, order = operands.terms, list(_ordered_items(operands))
    for line in operands.measures[:_MOST_BILLED_LINES]:
        once, counted = [], []
        for row, counts in order:
            price = terms.join(["total"], [(line, row)])
            once += price
            counted += terms.join(["*"], product(counts[-1:], price)) or price
        # The number before the first row may be no count, as in "Ann has $5. She buys...".
        ways = (once, counted, once[:1] + counted[1:])
        for items in {tuple(item.tree for item in way): way for way in ways}.values():
            total = items[:1]
            for item in items[1:]:
                total = terms.join(["+"], product(total, [item]))
            yield from (each for each in total if len(each.tree) > ONE_CELL)


def _ordered_items(operands: Operands) -> Iterator[tuple[Term, list[Term]]]:
    """Each clearly named row, and the numbers between it and the one before."""
    terms, start = operands.terms, 0
    numbers = [(link.positions[0], n) for n in operands.numbers if (link := terms.link_of(n))]
    for row in operands.named_cells:
        link = terms.link_of(row)
        if link and link.score > links.CLEAR_MENTION and not link.kind:
            before = [number for at, number in numbers if start <= at < link.positions[0]]
            yield row, [number for number in before if not number.covers & row.covers]
            start = link.positions[-1] + 1
