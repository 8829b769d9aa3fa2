"""Synthetic problems about tables. A tree and its question are sampled together from a grammar.

A language model wrote the grammar and the word lists. They cover what people ask of their own
tables and TabMWP does not.
"""

import datetime
import random
from collections.abc import Sequence
from typing import Any

import numpy as np

from tabmath import progress
from tabmath.domains.tables import linking
from tabmath.domains.tables.examples import MAX_TREE_SIZE, TableExample
from tabmath.domains.tables.language import Language
from tabmath.domains.tables.synthetic import grammar, sheets, spoiling, variables
from tabmath.domains.tables.synthetic.columns import Column
from tabmath.domains.tables.synthetic.grammar import Draft
from tabmath.problems import Problem
from tabmath.tables import quantities
from tabmath.tables.grid import Grid

_SHEETS_AT_HAND = 80
_QUESTIONS_A_SHEET = 5
_TRIES = 60
_SPOILED = 0.14  # The share whose table loses a row or a column that the question needs.


def generate(count: int, language: Language | None = None, seed: int = 0) -> list[TableExample]:
    """Each has its tree, in a solver's `language`."""
    language = language or Language()
    draw, examples = random.Random(seed), list[TableExample]()
    at_hand = [sheets.sample(draw) for _ in range(_SHEETS_AT_HAND)]
    with progress.bar(total=count, desc="Sampling", unit="problem", delay=2) as bar:
        while len(examples) < count:
            rule = grammar.pick(draw, "QUESTION")
            tried = (draw.choice(at_hand) for _ in range(_TRIES))
            drafts = filter(None, (grammar.write(draw, rule, sheet) for sheet in tried))
            if (draft := next(drafts, None)) and (example := _example(draw, draft, language)):
                examples.append(example)
                bar.update()
                if len(examples) % _QUESTIONS_A_SHEET == 0:
                    at_hand = [*at_hand[1:], sheets.sample(draw)]
    return examples


def _example(draw: random.Random, draft: Draft, language: Language) -> TableExample | None:
    """None if the solver could not write the tree, or the tree has no value."""
    if not _says_which_columns(draft):
        return None
    spoiled = spoiling.spoil(draw, draft) if draw.random() < _SPOILED else None
    sheet = spoiled or draft.sheet
    problem = Problem(draft.question, table=sheet.text, table_title=sheet.title, pid="synthetic")
    try:
        example = TableExample.read_in(language, problem)
        tree = language.no_answer if spoiled else _tokens(example, draft.tree)
        if not tree or len(tree) > MAX_TREE_SIZE:
            return None
        if tree != language.no_answer and example.value(tree) is None:
            return None
    except ValueError:
        return None
    return TableExample(problem, example.reading, language, tree)


def _says_which_columns(draft: Draft) -> bool:
    """A rule for a plain table may leave out the period or the measure of a wide table's column."""
    used = [item for item in draft.tree if isinstance(item, Column) and item.period]
    said = [column.period_name in draft.question.lower() for column in used]
    if not used or not used[0].above:
        return all(said)
    is_whole_measure = len({*used}) > 1 and not any(said)
    return (all(said) or is_whole_measure) and any(c.words is used[0].words for c in draft.spoken)


def _tokens(example: TableExample, items: Sequence[Any]) -> tuple[int, ...] | None:
    links, tree = dict(enumerate(example.reading.links, example.first_link)), list[int]()
    for item in items:
        if isinstance(item, str):
            fitting = [example.language.tokens[item]] if item in example.language.tokens else []
        else:
            grid = example.reading.grid
            fitting = [token for token, link in links.items() if _fits(link, item, grid)]
        if not fitting:
            return None
        tree.append(min(fitting, key=tree.count))  # Equal numbers are taken in turn.
    return tuple(tree)


def _fits(link: linking.Link, item: Any, grid: Grid) -> bool:
    if isinstance(item, Column):
        return link.role == linking.COLUMN and link.column == item.place
    if isinstance(item, sheets.Value):
        if link.role != linking.CELL or link.column != item.column.place:
            return False
        texts = grid.columns[link.column].texts
        wanted = [texts[place] in item.cells for place in range(len(texts))]
        is_named = bool(link.matches or item.is_flag)
        return is_named and np.array_equal(link.selection.mask, wanted)
    if link.role != linking.NUMBER:
        return False
    number = link.leaf.value
    if isinstance(item, datetime.date):  # The question may leave out the year.
        return number.kind == quantities.DATE and number.day.timetuple()[1:3] == (
            item.month,
            item.day,
        )
    # Linking may put a number on the table's scale.
    return item in (number.value, variables.value_of(link.leaf.name))
