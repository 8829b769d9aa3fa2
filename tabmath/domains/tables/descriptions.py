"""The texts that the search takes from a table: cells, the commonest, and how columns relate."""

from collections.abc import Iterator
from itertools import combinations, product

from tabmath.domains.tables import amounts
from tabmath.domains.tables.operands import Operands
from tabmath.domains.tables.operators import TEXTS
from tabmath.domains.tables.steps import Step
from tabmath.domains.tables.subsets import Subsets
from tabmath.domains.tables.summaries import Listing
from tabmath.domains.tables.terms import Term, typed
from tabmath.tables import cells, quantities

_MOST_RELATED = 3  # Columns, from the left.
_AMOUNT_AS_TEXT = 1.0  # In nats. It is better read as a number, which a larger tree can then use.


def of(operands: Operands, subsets: Subsets) -> list[Term]:
    terms, hits = operands.terms, list(_holding_the_answer(operands, subsets))
    # A row and a column cross in one cell, so the column is taken as the line.
    named_rows = {cell.tree for cell in operands.named_cells}
    asked = [
        (line, rows)
        for line, rows in hits
        if (rows.rows.size > 1 or line.tree not in named_rows)
        and not amounts.is_circular(terms, line, rows)
    ]
    looked_up = terms.build(Step.LOOK_UP, asked)
    return [
        *(each.dearer(_AMOUNT_AS_TEXT) if _is_amount(each.value) else each for each in looked_up),
        *terms.build(Step.DESCRIPTION, (hit for hit in hits if _has_repeats(*hit)), cued=True),
        *terms.build(Step.RELATION, combinations(operands.columns[:_MOST_RELATED], 2), cued=True),
    ]


def _holding_the_answer(operands: Operands, subsets: Subsets) -> Iterator[tuple[Term, Term]]:
    """Lines and selections that share a place with the answer in it. No others can give it."""
    terms = operands.terms
    headers = terms.constant("headers")
    headers += terms.build(Step.PART, product(headers, terms.constant("year", cued=True)))
    selections = subsets.groups + subsets.unions + subsets.singles
    for line in (*operands.columns, *headers, *operands.parts, *typed(operands.named_cells, TEXTS)):
        places = terms.example.wanted.is_in(line.line)
        for each in selections if places.any() else ():
            mask = each.rows.mask
            if each is terms.all or (len(mask) == len(places) and (mask & places).any()):
                yield line, each


def _is_amount(listing: Listing) -> bool:
    number = listing.quantity
    if not (number and cells.parse(listing)):
        return False
    return number.kind != quantities.DATE and not quantities.may_be_year(number.value)


def _has_repeats(line: Term, rows: Term) -> bool:
    """Whether some of the selected texts are the same, and not all."""
    if rows.rows.size < 3 or (mask := rows.rows.on(line.line)) is None:
        return False
    groups = line.line.texts.groups[mask].tolist()
    return 1 < len(set(groups)) < len(groups)
