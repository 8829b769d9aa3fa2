"""What a language model sees of a table."""

import pytest
from table_trees import SHOP, read

from tabmath.domains.tables import excerpts
from tabmath.domains.tables.domain import Tables


def towns(count):
    rows = (f"Town{row} | {('North', 'South')[row % 2]} | {row % 97}" for row in range(count))
    return "\n".join(["Town | Side | Shops", *rows])


def test_a_small_table_is_shown_whole():
    example = read("How many pens?", SHOP)
    assert excerpts.of(example) == example.problem


@pytest.mark.parametrize("count", [60, 5000])
def test_the_header_and_the_named_rows_are_shown(count):
    example = read("How many more shops has Town41 than Town17?", towns(count), table_title="Shops")
    shown = excerpts.of(example)
    assert shown.rows[0] == ["Town", "Side", "Shops"] and len(shown.rows) <= 9
    assert ["Town41", "South", "41"] in shown.rows and ["Town17", "South", "17"] in shown.rows
    assert shown.table_title == f"Shops ({len(shown.rows) - 1} of {count:,} rows)"
    assert shown.question == example.problem.question


def test_its_size_is_capped_however_much_is_named():
    question = f"Shops of {', '.join(f'Town{row}' for row in range(20, 31))} in the South?"
    shown = excerpts.of(read(question, towns(60).replace("South", "South" + " side" * 40)))
    assert len(shown.rows) == 9 and max(len(cell) for row in shown.rows for cell in row) <= 60


def test_a_program_runs_on_the_whole_table():
    example = read("How many shops are in the South?", towns(5000))
    assert len(Tables().excerpt(example).rows) <= 9
    expected = sum(row % 97 for row in range(1, 5000, 2))
    assert Tables().run(example, 'sum("Shops", "South")').value == expected
