"""Synthetic problems: that the grammar is sound, and that its trees mean what its words say."""

import collections
import random

import pytest

from tabmath.domains.tables import synthetic
from tabmath.domains.tables.synthetic import grammar, layouts, lexicon, sheets, spoiling
from tabmath.domains.tables.synthetic.columns import Column


@pytest.fixture(scope="module")
def tables():
    draw = random.Random(0)
    return [sheets.sample(draw) for _ in range(1500)]


def test_synthetic_problems_repeat_and_are_well_formed():
    examples = synthetic.generate(400, seed=1)
    assert [e.problem for e in examples] == [e.problem for e in synthetic.generate(400, seed=1)]
    assert not any(set(each.problem.question) & set("[]{}|") for each in examples)
    assert 15 < sum(each.gold_tree == each.language.no_answer for each in examples) < 60


def test_every_rule_of_the_grammar_suits_some_table(tables):
    draw = random.Random(0)
    for kind in sorted({rule.text for rule in grammar.rules()["QUESTION"]}):
        for rule in grammar.rules()[kind]:
            assert any(grammar.write(draw, rule, sheet) for sheet in tables), rule.text


def test_trees_survive_linking_with_the_operators_of_everyday_questions():
    used = collections.Counter(
        item for each in synthetic.generate(1500) for item in each.items(each.gold_tree)
    )
    wanted = "except top nthlargest within next previous same totalby distinct part rise raised"
    assert [name for name in wanted.split() if not used[name]] == []


def test_a_spoiled_table_lacks_something_that_the_tree_uses(tables):
    draw, checked = random.Random(0), 0
    for sheet in tables:
        draft = grammar.write(draw, grammar.pick(draw, "QUESTION"), sheet)
        if draft and (spoiled := spoiling.spoil(draw, draft)):
            left = {column.header: {*column.cells} for column in spoiled.columns}
            lacking = [
                not item.cells & left.get(item.column.header, set())
                if isinstance(item, sheets.Value)
                else not {*item.cells} & left.get(item.header, set())
                for item in draft.tree
                if isinstance(item, sheets.Value | Column)
            ]
            assert any(lacking), draft.question
            checked += 1
    assert checked > 100


def test_sections_totals_and_stacked_headers():
    sold = lexicon.measures()["sold"]
    columns = [
        Column("Item", ["Pen", "Ink", "Mop"]),
        Column("2023 Sold", ["1,200", "3", "4"], sold, "sold", above="2023"),
        Column("2023 Left", ["5", "6", "7"], above="2023"),
        Column("Section", ["Desk", "Desk", "Home"]),
    ]
    text = layouts.write(columns, layouts.Layout(total="All", sections=True, subtotal="Total {}"))
    rows = [[cell.strip() for cell in row.split("|")] for row in text.split("\n")]
    assert rows[:3] == [["", "2023", ""], ["Item", "Sold", "Left"], ["Desk", "", ""]]
    assert (rows[5], rows[-1]) == (["Total Desk", "1,203", ""], ["All", "1,207", ""])
