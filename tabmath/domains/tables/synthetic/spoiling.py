"""The ways to spoil a table, so that a question about it has no answer."""

import dataclasses
import random
import re

from tabmath.domains.tables.synthetic.columns import Column
from tabmath.domains.tables.synthetic.grammar import Draft
from tabmath.domains.tables.synthetic.lexicon import Measure
from tabmath.domains.tables.synthetic.sheets import Sheet, Value


def spoil(draw: random.Random, draft: Draft) -> Sheet | None:
    """The table without some rows or a column that the question needs, if it has any."""
    sheet, question = draft.sheet, draft.question.lower()
    named = [item for item in draft.tree if isinstance(item, Value) and not item.is_flag]
    columns = [c for c in draft.tree if isinstance(c, Column) and (c.period or c in draft.spoken)]
    if named and (not columns or draw.random() < 0.6):
        return _without_rows(sheet, draw.choice(named))
    if not columns:
        return None
    column = draw.choice(columns)
    if not column.period:
        return _without_column(sheet, column, question)
    said = [*column.words.nouns, *column.words.amounts]
    if any(noun.split()[-1] in question for noun in said) and draw.random() < 0.25:
        return _of_another_kind(sheet, column)
    kept = [each for each in sheet.columns if each.period != column.period]
    return dataclasses.replace(sheet, columns=kept) if column.period_name in question else None


def _without_rows(sheet: Sheet, value: Value) -> Sheet | None:
    kept = [row for row, text in enumerate(value.column.cells) if text not in value.cells]
    if len(kept) < 2 or len(kept) == len(value.column.cells):
        return None
    columns = [dataclasses.replace(c, cells=[c.cells[row] for row in kept]) for c in sheet.columns]
    if any(value.text in column.cells for column in columns if not column.is_measure):
        return None
    return dataclasses.replace(sheet, columns=columns)


def _of_another_kind(sheet: Sheet, column: Column) -> Sheet | None:
    """Where only the cells say what a table measures: money for other numbers, or back."""
    if column.period_name != column.header.lower() or sheet.title:
        return None
    form = "{:.0f}%" if column.words.style == "money" else "${:.2f}"
    cells = [form.format(3 + 7 * row % 23) for row in range(len(column.cells))]
    columns = [dataclasses.replace(c, cells=cells) if c.period else c for c in sheet.columns]
    return dataclasses.replace(sheet, columns=columns)


def _without_column(sheet: Sheet, column: Column, question: str) -> Sheet | None:
    """None if the question could fairly be read as about a column that is left."""
    kept = [each for each in sheet.columns if each is not column]
    is_section = sheet.layout.sections and column is sheet.columns[-1]
    if not column.place or is_section or len(kept) < 2 or column.days:
        return None
    if any(_names(column) & _names(each) for each in kept):
        return None
    # A lone column answers to loose words, so only another's own header is sure to miss it.
    if len(kept) == 2 and not (kept[1].is_measure and column.header.lower() in question):
        return None
    return dataclasses.replace(sheet, columns=kept)


def _names(column: Column) -> set[str]:
    names = [column.header]
    if isinstance(column.words, Measure):
        names += column.words.headers + column.words.nouns
    return set(re.findall(r"[a-z]{3,}", " ".join(names).lower())) - {"number", "per", "total"}
