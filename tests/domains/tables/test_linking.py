"""The rows and columns that a question's words name."""

import pytest
from table_trees import read, shown, solved

from tabmath.domains.tables import links

GAMES = """Opponent | Venue | Result | Date | Crowd
Ulm | Bangkok, Thailand | W 24-17 | 1989-03-02 | 100
Bern | Phuket, Thailand | L 3-10 | 1991-03-20 | 200
Oslo | São Paulo, Brazil | W 31-30 | 1991-05-09 | 400
Riga | Lyon, France | L 0-7 | 1999-11-30 | 800
Graz | Austin, USA | W 9-6 | 2000-01-15 | 1600"""
ACCOUNTS = """ | 2019 | 2018
Assets: | |
Cash | 50 | 40
Other | 7 | 6
Liabilities: | |
Loans | 30 | 20
Other | 2 | 1"""
TWO = "Fruit | Price\nPear | $2\nFig | $3\n | \nDriver | Trips\nAnn | 14\nBob | 9"


def rows(question, table, column, kind=None):
    """The places that each mentioned link of the column selects."""
    return [
        link.selection.places.tolist()
        for link in read(question, table).reading.links
        if (link.role, link.column) == (links.CELL, column) and link.matches
        if kind in (None, link.kind)
    ]


def test_a_fragment_selects_every_cell_that_contains_it():
    assert rows("How many games were in thailand?", GAMES, 1, links.FRAGMENT) == [[0, 1]]
    assert rows("How many games were in Spain?", GAMES, 1) == []


@pytest.mark.parametrize(
    ("question", "column", "places"),
    [
        ("How many games were won?", 2, [0, 2, 4]),
        ("How many losses?", 2, [1, 3]),
        ("Who played in sao paulo?", 1, [2]),
        ("Who played in the United States?", 1, [4]),
    ],
)
def test_a_word_finds_its_aliases(question, column, places):
    assert places in rows(question, GAMES, column)


def test_a_common_word_is_no_abbreviation():
    assert rows("Tell us a crowd.", GAMES, 1) == []


@pytest.mark.parametrize(
    ("period", "places"),
    [
        ("March", [0, 1]),
        ("March 1991", [1]),
        ("1991", [1, 2]),
        ("the 1990s", [1, 2, 3]),
        ("Q1", [0, 1, 4]),
        ("the second quarter of 1991", [2]),
        ("May 1989", []),
    ],
)
def test_a_period_selects_its_dates(period, places):
    assert rows(f"What was the crowd in {period}?", GAMES, 3, links.PERIOD) == [places]


def test_a_decade_selects_years():
    table = "Year | Cups\n1979 | 1\n1980 | 2\n1989 | 4\n1990 | 8"
    assert shown("Cups in the 1980s?", table, "total", "Cups", "1980s") == "6"


@pytest.mark.parametrize(("section", "amount"), [("assets", "7"), ("liabilities", "2")])
def test_a_repeated_label_is_told_apart_by_its_section(section, amount):
    question = f"What were other {section} in 2019?"
    repeats = [x for x in read(question, ACCOUNTS).reading.links if x.kind == links.REPEAT]
    assert len(repeats) == 2
    best = max(repeats, key=lambda link: link.score)
    assert shown(question, ACCOUNTS, "total", "2019", best.leaf.name) == amount


def test_of_two_tables_the_one_that_is_named_is_read():
    assert solved("What is the price of a fig?", TWO, "total", "Price", "Fig").answer == "3"
    assert solved("How many trips in all?", TWO, "total", "Trips", "all").answer == "23"


@pytest.mark.parametrize("question", ["How many rows are there?", "The price of Ann's trips?"])
def test_a_question_about_neither_or_both_tables_is_refused(question):
    solution = solved(question, TWO, "count", "all", "all")
    assert solution.refused and solution.answer is None and "2 tables" in solution.reasons[0]


@pytest.mark.parametrize(
    ("question", "table", "answer"),
    [
        ("What is the mass in grams?", "Bag | Size\nA | 1.5 kg\nB | 2 kg", "3500"),
        ("What is the mass in kilograms?", "Bag | Size\nA | 1.5 kg\nB | 2 kg", "3.5"),
        ("What is the mass?", "Bag | Size\nA | 1.5 kg\nB | 2 kg", "3.5"),
        ("How many hours is that?", "Job | Size\nA | 30 minutes\nB | 60 minutes", "1.5"),
        ("How far in km?", "Leg | Size\nA | 1 mile\nB | 9 miles", "16.09344"),
        ("What is it in Fahrenheit?", "Day | Size\nA | 100 °C", "212"),
        ("What is it in °F?", "Day | Size\nA | 100 °C", "212"),
        ("What is it in dollars?", "Sales (in thousands)\nShop | Size\nA | $2\nB | $3", "5000"),
        ("What is it in millions?", "Shop | Size\nA | 2,000,000\nB | 500,000", "2.5"),
    ],
)
def test_an_answer_is_in_the_unit_that_is_asked_for(question, table, answer):
    assert solved(question, table, "total", "Size", "all").answer == answer


def test_an_amount_is_converted_to_the_unit_of_its_price():
    example = read("What do 500 g of rice cost?", "Food | Price\nRice | $3/kg\nTea | $9/kg")
    amount = example.reading.links[0].leaf
    leaves = {link.leaf.name: link.leaf for link in example.reading.links}
    assert (
        example.solution_of(["*", amount, "total", leaves["Price"], leaves["Rice"]]).shown
        == "$1.50"
    )
