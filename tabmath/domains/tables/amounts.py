"""The numbers that the search takes from a table: cells, bills, summaries and counts."""

from collections.abc import Iterable, Iterator
from itertools import product

from tabmath.domains.tables import links
from tabmath.domains.tables.operands import Operands
from tabmath.domains.tables.steps import Step
from tabmath.domains.tables.terms import OPERATOR_COST, Builder, Term
from tabmath.tables.lines import COLUMNS

_MOST_CROSSINGS, _MOST_SUMMARIES = 260, 70  # These bound the work for any problem.
_CLEAR_MENTION = 0.6
_ACROSS = 0.6  # A row is less often meant as a line than a column is.


def of(operands: Operands, ceiling: float) -> list[Term]:
    """Leaving out most that would cost more than the `ceiling`."""
    terms = operands.terms

    def cheapest(pairs: Iterable[tuple[Term, Term]], count: int) -> list[tuple[Term, Term]]:
        """The plainest too, since two of those may be an operator's operands."""
        own = {
            index: (a.cost + b.cost, terms.unused(a.covers | b.covers), a, b)
            for index, (a, b) in enumerate(pairs)
            if a.cost + b.cost + OPERATOR_COST <= ceiling and not is_circular(terms, a, b)
        }
        apt = sorted(own, key=lambda index: own[index][0] + own[index][1])[:count]
        plain = sorted(own, key=lambda index: own[index][0])[: count // 3]
        return [own[index][2:] for index in dict.fromkeys(apt + plain)]

    columns = operands.measures + operands.derived + operands.margins
    groups, unions = operands.groups, operands.unions
    larger = (
        groups + terms.made_in(Step.SPAN, unions) + terms.made_in(Step.RANKING, operands.singles)
    )
    several = [term for term in larger if term.rows.size > 1 and term.rows.along != COLUMNS]
    # A row and a column cross in one cell, so the column is taken as the line.
    ones = [term for term in groups + operands.singles if term.rows.size == 1]
    worked_out = [term for term in ones if len(term.tree) > 1 and term.rows.along == COLUMNS]
    across = [term for term in larger if term.rows.size > 1 and term.rows.along in (COLUMNS, None)]
    # Arithmetic on one row's cells is plainer than on whole lines.
    arithmetic = terms.made_in(Step.LINE_PAIR, operands.derived)
    crossing = [
        (a, b)
        for a, b in product(columns, ones)
        if len(b.tree) > 1 or not any(a is x for x in arithmetic)
    ]
    crossing += product(operands.rows, worked_out)
    along_rows = cheapest(product(operands.rows, across), 20)
    counted = [*groups, *unions, *terms.best(operands.singles, 20)]
    texts = [c for c in operands.columns if c.covers or c is operands.columns[0]]
    return [
        *terms.build(Step.CROSSING, cheapest(crossing, _MOST_CROSSINGS)),
        *_bills(operands),
        *terms.build(Step.TWO_PLACES, cheapest(product(columns + operands.rows, unions), 40), True),
        *terms.build(
            Step.COLUMN_SUMMARY, cheapest(product(columns, several), _MOST_SUMMARIES), True
        ),
        *(term.dearer(_ACROSS) for term in terms.build(Step.ROW_SUMMARY, along_rows, True)),
        *(_priced_count(t) for t in terms.build(Step.COUNT, product([terms.all], counted), True)),
        *terms.build(Step.VARIETY, cheapest(product(texts + operands.parts, several), 20)),
    ]


def _priced_count(count: Term) -> Term:
    """A count of one is mostly a way to write 1."""
    return count.dearer(count.value.value == 1)


def is_circular(terms: Builder, column: Term, rows: Term) -> bool:
    """Whether looking the rows up in the column would only give what the question says."""
    ours, theirs = terms.link_of(column), terms.link_of(rows)
    if len(column.tree) > 1 or not ours or not theirs or ours.role != links.COLUMN:
        return False
    if len(rows.tree) == 1:
        return ours.column == theirs.column and not theirs.kind and theirs.score == 1
    return rows.tree[0] == terms.language.tokens["where="] and ours is theirs


def _bills(operands: Operands) -> Iterator[Term]:
    """Sums over the named rows, each perhaps times the number that comes just before it."""
    terms = operands.terms
    own = {term.tree: terms.link_of(term) for term in operands.numbers + operands.named}
    spans = {tree: link.positions for tree, link in own.items() if link}
    clear = {
        tree for tree, link in own.items() if link and link.score > _CLEAR_MENTION and not link.kind
    }
    for line in operands.measures[:4]:
        plain, weighted, end = [], [], -1
        for row in (row for row in operands.named if row.tree in clear):
            amount = terms.join(["total"], [(line, row)])
            counts = [
                n
                for n in operands.numbers
                if end < spans[n.tree][0] < spans[row.tree][0] and not n.covers & row.covers
            ]
            plain += amount
            weighted += terms.join(["*"], product(counts[-1:], amount)) or amount
            end = spans[row.tree][-1]
        ways = (plain, weighted, plain[:1] + weighted[1:])
        for parts in {tuple(term.tree for term in way): way for way in ways}.values():
            total = parts[:1]
            for part in parts[1:]:
                total = terms.join(["+"], product(total, [part]))
            yield from (term for term in total if len(term.tree) > 3)
