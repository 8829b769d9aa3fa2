"""Synthetic questions about real tables, checked against answers worked out from their words."""

import re
from fractions import Fraction

import pytest

from tabmath.domains.tables import operators
from tabmath.domains.tables.language import Language
from tabmath.domains.tables.synthetic import grammar, real
from tabmath.problems import Problem

GOLD = {"Norway": 14, "Kenya": 9, "Brazil": 7, "Japan": 4, "Peru": 2, "Fiji": 1}
MEDALS = """Rank | Nation | Region | Gold | Silver
1 | Norway | Europe | 14 | 3
2 | Kenya | Africa | 9 | 8
3 | Brazil | America | 7 | 5
4 | Japan | Pacific | 4 | 6
5 | Peru | America | 2 | 0
6 | Fiji | Pacific | 1 | 2"""
ITEMS = {"Hardware": (310, 250, 200), "Software": (90, 120, 75), "Consulting": (44, 40, 32)}
ACCOUNTS = """ | 2019 | 2018 | 2017
Hardware | $310 | $250 | $200
Software | 90 | 120 | 75
Consulting | 44 | 40 | 32
Total sales | $444 | $410 | $307"""
PROBLEMS = [Problem("What?", table=table) for table in (MEDALS, ACCOUNTS, MEDALS)]


@pytest.fixture(scope="module")
def examples():
    return real.generate(900, Language(), PROBLEMS)


def asked(examples, pattern):
    """The matches of the questions that fit the pattern, each with its tree's value."""
    found = [
        (match, example.value(example.gold_tree))
        for example in examples
        if (match := re.fullmatch(pattern, example.problem.question.lower().rstrip("?.")))
    ]
    assert found
    return found


def amount(item, year):
    return Fraction(ITEMS[item.title()][2019 - int(year)])


def test_every_tree_has_a_value(examples):
    assert len(examples) == 900
    assert all(example.value(example.gold_tree) is not None for example in examples)
    assert not [e.problem.question for e in examples if re.search(r"[][{}|]", e.problem.question)]


def test_financial_tables_get_their_share(examples):
    assert 0.25 < sum(e.problem.table == ACCOUNTS for e in examples) / len(examples) < 0.35


def test_a_change_runs_from_the_earlier_year_to_the_later(examples):
    pattern = r"what \w+ the (percentage )?change in (?:the )?(hardware|software|consulting) "
    for match, value in asked(examples, pattern + r"\w+ (\d{4}) (?:and|to|from) (\d{4})"):
        old, new = (amount(match[2], year) for year in sorted([match[3], match[4]]))
        assert value.value == ((new - old) / old * 100 if match[1] else new - old)


def test_an_average_is_over_the_years_named(examples):
    pattern = r".* average (?:of )?(hardware|software|consulting) \w+ (\d{4}) and (\d{4})"
    for match, value in asked(examples, pattern):
        assert value.value == (amount(match[1], match[2]) + amount(match[1], match[3])) / 2


def test_a_row_is_next_to_its_neighbour(examples):
    nations = [nation.lower() for nation in GOLD]
    pattern = rf"\w+ (?:nation|country) (?:\w+ listed|comes|appears) (\w+) ({'|'.join(nations)})"
    for match, value in asked(examples, pattern):
        step = -1 if match[1] in ("above", "before") else 1
        assert value.lower() == nations[nations.index(match[2]) + step]


def test_the_seed_decides_the_questions():
    def questions(seed):
        found = real.generate(30, Language(), PROBLEMS, seed)
        return [(each.problem.question, each.gold_tree) for each in found]

    assert questions(1) == questions(1) != questions(2)


def test_tables_that_cannot_be_used_give_nothing():
    long = "Name | Score\n" + "\n".join(f"Row {row} | {row}" for row in range(400))
    problems = [Problem("What?"), Problem("What?", table=long), Problem("What?", table="|")]
    assert real.generate(5, Language(), problems) == []


@pytest.mark.parametrize("file", ["real/lists", "real/statements"])
def test_each_question_has_one_whole_tree(file):
    rules = grammar.rules(file)

    def trees_in(rule):
        return sum(map(trees_of, rule.tree))

    def trees_of(name):
        """A leaf adds a tree, and an operator joins two. A symbol's rules must agree."""
        if (symbol := name.rstrip("23")) in rules:
            [count] = {trees_in(rule) for rule in rules[symbol]}
            return count
        return -1 if name in operators.OPERATORS else 1

    assert {trees_of(kind.text) for kind in rules["QUESTION"]} == {1}
