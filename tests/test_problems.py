import json
import re

import numpy as np
import pytest

from tabmath import Problem


@pytest.mark.parametrize(
    ("table", "columns"),
    [
        ("Day | Sold\nMonday | 12", {"Day": ["Monday"], "Sold": ["12"]}),
        ("pen | $2\nink | $3", {"Column 1": ["pen", "ink"], "Column 2": ["$2", "$3"]}),
        ("Team | 2005\r\n\r\nOwls | 3\r\n", {"Team": ["Owls"], "2005": ["3"]}),
        ("Stem | Leaf\n1 | 2, 3\n2", {"Stem": ["1", "2"], "Leaf": ["2, 3", ""]}),
        ("a | a\nb | c", {"Column 1": ["a", "b"], "Column 2": ["a", "c"]}),
        (None, {}),
    ],
)
def test_columns(table, columns):
    assert Problem("?", table=table).columns == columns


def test_columns_agree_with_tabmwps_own(shared):
    records = json.loads((shared / "data/tabmwp/problems_dev1k.json").read_bytes()).values()
    for record in records:
        problem, theirs = Problem("?", table=record["table"]), record["table_for_pd"]
        # TabMWP takes some headers for data: those with years, or with an empty corner.
        if not re.match(r" \||\w+ \| (19|20)\d\d", record["table"]):
            assert list(problem.columns.values()) == [
                [c.strip() for c in x] for x in theirs.values()
            ]


def test_grades_as_other_tools_write_them():
    assert Problem("?", grade="5") == Problem("?", grade=5.0) == Problem("?", grade=5)


def test_drawing_grows_with_the_table():
    small = Problem("?", table="a | 1").image()
    large = Problem("?", table="a much longer cell | 1\nb | 2", table_title="Title").image()
    assert large.width > small.width and large.height > small.height
    assert np.asarray(small).min() < 50


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"question": " "}, "question"),
        ({"question": "?", "table": 5}, "table"),
        ({"question": "?", "choices": "yes"}, "choices"),
        ({"question": "?", "grade": "five"}, "grade"),
    ],
)
def test_bad_fields_are_named(fields, cause):
    with pytest.raises(ValueError, match=cause):
        Problem(**fields)
