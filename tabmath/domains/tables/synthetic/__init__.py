"""Synthetic problems about tables. A tree and its question are sampled together from a grammar.

A language model wrote the grammar and the word lists. They cover what people ask of their own
tables and TabMWP does not.
"""

import random
from collections.abc import Sequence

from tqdm.auto import tqdm

from tabmath.domains.tables import linking
from tabmath.domains.tables.examples import MAX_TREE_SIZE, TableExample
from tabmath.domains.tables.language import Language
from tabmath.domains.tables.synthetic import grammar, sheets
from tabmath.domains.tables.synthetic.columns import Column
from tabmath.domains.tables.synthetic.grammar import Draft
from tabmath.domains.tables.synthetic.sheets import Sheet
from tabmath.problems import Problem

_SHEETS_AT_HAND = 40
_QUESTIONS_A_SHEET = 5
_TRIES = 40
_SPOILED = 0.09  # The share whose table loses a row or a column that the question needs.


def generate(count: int, language: Language | None = None, seed: int = 0) -> list[TableExample]:
    """Each has its tree, in a solver's `language`."""
    language = language or Language()
    draw, examples = random.Random(seed), list[TableExample]()
    at_hand = [sheets.sample(draw) for _ in range(_SHEETS_AT_HAND)]
    with tqdm(total=count, desc="Sampling", unit="problem", delay=2) as bar:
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
    spoiled = _spoiled(draw, draft) if draw.random() < _SPOILED else None
    sheet = spoiled or draft.sheet
    problem = Problem(draft.question, table=sheet.text, table_title=sheet.title, pid="synthetic")
    try:
        example = TableExample.read_in(language, problem)
    except ValueError:
        return None
    tree = language.no_answer if spoiled else _tokens(example, draft.tree)
    if (
        not tree
        or len(tree) > MAX_TREE_SIZE
        or (tree != language.no_answer and not example.value(tree))
    ):
        return None
    return TableExample(problem, example.reading, language, tree)


def _spoiled(draw: random.Random, draft: Draft) -> Sheet | None:
    named = [item for item in draft.tree if isinstance(item, sheets.Value)]
    columns = [item for item in draft.spoken if item in draft.tree]
    if named and (not columns or draw.random() < 0.5):
        return draft.sheet.without_rows(draw.choice(named))
    if not columns:
        return None
    column = draw.choice(columns)
    said = [*column.words.nouns, *column.words.amounts] if column.period else []
    if any(noun.split()[-1] in draft.question for noun in said) and draw.random() < 0.5:
        return draft.sheet.of_another_kind(column)
    return draft.sheet.without_column(column)


def _tokens(example: TableExample, items: Sequence[grammar.Item]) -> tuple[int, ...] | None:
    links, tree = dict(enumerate(example.reading.links, example.first_link)), list[int]()

    def fits(link: linking.Link, item: grammar.Item) -> bool:
        if isinstance(item, Column):
            same = link.role == linking.COLUMN and link.column == item.place
            return same and bool(link.matches or not item.period)
        if isinstance(item, sheets.Value):
            same = (link.column, link.leaf.name) == (item.column.place, item.text)
            return link.role == linking.CELL and same and bool(link.matches or item.is_flag)
        return link.role == linking.NUMBER and link.leaf.value.value == item

    for item in items:
        if isinstance(item, str) and item in example.language.tokens:
            tree.append(example.language.tokens[item])
        elif fitting := [token for token, link in links.items() if fits(link, item)]:
            tree.append(min(fitting, key=tree.count))  # Equal numbers are taken in turn.
        else:
            return None
    return tuple(tree)
