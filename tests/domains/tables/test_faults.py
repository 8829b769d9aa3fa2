"""A fault of the table gives no answer and its cause, but only to a tree that depends on it."""

import pytest
from table_trees import read, solved, tree

from tabmath import domains
from tabmath.lbf import ranking

BROKEN = "Item | Price | Sold\nPen | $2 | 30\nMop | #REF! | 12\nTape | $3 | 5\nRake | $9 | 1"
MIXED = BROKEN.replace("#REF!", "€4")
EMPTY = BROKEN.replace("#REF!", "")
TWICE = "Item | Price | Sold\nPen | $2 | 30\nMop | $4 | 12\nPen | $3 | 5"
STAFF = "Name | Hours\nAnn Lee | 30\nAnn Roy | 12\nBob Fox | 5"
DATED = "Date | Km\n2024-03-30 | 1\n2025-04-02 | 2\n2025-04-09 | 4"


def solve(table, question, written):
    return solved(question, table, *(name.replace("_", " ") for name in written.split()))


@pytest.mark.parametrize(
    ("table", "question", "written", "causes"),
    [
        (BROKEN, "Total price?", "total Price all", ["#REF!"]),
        (BROKEN, "Price of a mop?", "total Price Mop", ["#REF!"]),
        (BROKEN, "Price of a mop?", "cell Price Mop", ["#REF!"]),
        (BROKEN, "Which is dearest?", "cell Item largest Price all", ["#REF!"]),
        (BROKEN, "How many over $2?", "count all where> Price $2", ["#REF!"]),
        (BROKEN, "Total revenue?", "total each* Price Sold all", ["#REF!"]),
        (BROKEN, "How many?", "count all exceeds Sold Price", ["#REF!"]),
        (BROKEN.replace("#REF!", "########"), "Mean price?", "mean Price all", ["########"]),
        (MIXED, "Total price?", "total Price all", ["$", "€"]),
        (MIXED, "Which is dearest?", "cell Item largest Price all", ["$", "€"]),
        (MIXED, "A pen and a mop?", "+ total Price Pen total Price Mop", ["$", "€"]),
        (EMPTY, "Price of a mop?", "total Price Mop", ["no number", "Mop"]),
        (EMPTY, "Price of a mop?", "cell Price Mop", ["empty", "Mop"]),
        (EMPTY, "A pen and a mop?", "total Price or Pen Mop", ["no number", "Mop"]),
        (EMPTY, "Which sold 13?", "cell Item where= Sold 13", ["no 13", "Sold"]),
        (EMPTY, "Mean of those over 99?", "mean Price where> Sold 99", ["No row"]),
        (DATED, "Km in March 2025?", "total Km March_2025", ["no row", "March 2025"]),
        (DATED, "Mean km in 2021?", "mean Km all", ["no 2021"]),
        (STAFF, "What was Priya's longest week?", "max Hours all", ["no Priya"]),
        (
            "City | Area\nAyr | 5\nEly | 7\nAyr | 9\nRye | 2",
            "Area of Ayr?",
            "total Area Ayr",
            ["2 rows"],
        ),
        (EMPTY, "Price of a pen in euros?", "total Price Pen", ["$", "€"]),
        (BROKEN.replace("#REF!", "#N/A"), "Mean price?", "mean Price all", ["#N/A"]),
        ("Task | Due\nA | 03/04/2025\nB | 01/12/2024", "Due first?", "cell Task first", ["month"]),
        (TWICE, "Price of a pen?", "total Price Pen", ["Pen", "2 rows"]),
        (STAFF, "How many hours did Ann work?", "total Hours Ann_Lee", ["Ann Lee", "Ann Roy"]),
        (STAFF, "How many hours did Ann work?", "total Hours Ann", ["Ann", "2 rows"]),
    ],
)
def test_a_tree_that_depends_on_a_fault_is_refused(table, question, written, causes):
    solution = solve(table, question, written)
    assert solution.refused and solution.answer is None
    assert all(cause in solution.reasons[0] for cause in causes), solution.reasons


@pytest.mark.parametrize(
    ("table", "question", "written", "answer"),
    [
        (BROKEN, "Total sold?", "total Sold all", "48"),
        (BROKEN, "Price of a pen?", "total Price Pen", "2"),
        (BROKEN, "All but the mop?", "total Price except all Mop", "14"),
        (BROKEN, "Revenue of pens?", "total each* Price Sold Pen", "60"),
        (BROKEN, "How many mops sold?", "total Sold Mop", "12"),
        (MIXED, "A pen and tape?", "total Price or Pen Tape", "5"),
        (MIXED, "Price of a mop?", "total Price Mop", "4"),
        (EMPTY, "Total price?", "total Price all", "14"),
        (EMPTY, "How many sold 13?", "count all where= Sold 13", "0"),
        (TWICE, "Price of a mop?", "total Price Mop", "4"),
        (TWICE, "How many pens were sold?", "total Sold Pen", "35"),
        (TWICE, "Total price of the pens?", "total Price Pen", "5"),
        (STAFF, "How many hours did Ann Lee work?", "total Hours Ann_Lee", "30"),
        (STAFF, "How many hours did Bob work?", "total Hours Bob_Fox", "5"),
    ],
)
def test_any_other_tree_is_answered(table, question, written, answer):
    solution = solve(table, question, written)
    assert not solution.refused and solution.answer == answer


def test_a_rows_total_does_not_depend_on_another_rows_error():
    table = "Shop | May | June\nNorth | 1 | 2\nSouth | #REF! | 20\nEast | 4 | 8"
    assert solve(table, "North in all?", "total rowtotals North").answer == "3"
    assert "#REF!" in solve(table, "South in all?", "total rowtotals South").reasons[0]


def ranked(*trees):
    example = read("What is the price of a mop?", BROKEN)
    beam = [example.solution(tree(example, *written.split()), p) for written, p in trees]
    domain, known = domains.named("tables")(), {"what", "price"}
    return ranking.rank(domain, example, domain.describe(example, beam, known), known, None)


@pytest.mark.parametrize("chance", [0.9, 0.41])
def test_no_other_tree_stands_in_for_the_likeliest(chance):
    others = [("total Sold Mop", 0.4 * (1 - chance)), ("total Price first", 0.4 * (1 - chance))]
    (only,) = ranked(("total Price Mop", chance), *others)
    assert only.answer is None and not only.confident and "#REF!" in only.reasons[0]


def test_nor_do_several_lesser_trees_that_agree():
    best, *_ = ranked(("total Price Mop", 0.4), ("total Sold Mop", 0.25), ("max Sold Mop", 0.25))
    assert best.answer is None and "#REF!" in best.reasons[0]


def test_an_unlikely_tree_that_meets_a_fault_refuses_nothing():
    assert ranked(("total Sold Mop", 0.9), ("total Price Mop", 0.05))[0].answer == "12"
