"""What the table lacks gives no answer or a doubt, and never passes for another row or column."""

import pytest
from table_trees import read, tree

from tabmath.domains.tables import signs

BILLS = "Kind | Shop | Amount\nfuel | esso | 60\nfood | aldi | 20\nfuel | shell | 50"
DRINKS = "Drink | Price\nOrange juice | $3\nGreen tea | $2\nPaper | $4\nIce cube | $1"
ROOMS = "Room | Floor | Length (m)\nAtlas | first | 4\nCedar | second | 5\nDune | second | 2"
TIDES = "Port | High tide | Depth\nAyr | 4:10 | 3\nRye | 5:20 | 6\nEly | 6:00 | 2"
ACCOUNTS = """Item | 2019 Amount | 2019 Share | 2018 Amount | 2018 Share
Sales | $50 | 40% | $40 | 30%
Costs | $(30) | 10% | $(20) | 20%
Fees | $5 | 20% | $(4) | 10%"""


def solved(table, question, written):
    example = read(question, table)
    tokens = tree(example, *(name.replace("_", " ") for name in written.split()))
    return example, example.solution(tokens, 1)


def signs_of(*case):
    example, solution = solved(*case)
    return signs.Judge(example, ()).of_tree(solution)


@pytest.mark.parametrize(
    ("table", "question", "written", "lacking"),
    [
        (BILLS, "how much did i spend on clothes?", "total Amount all", "clothes"),
        (BILLS, "what did maria pay?", "max Amount all", "maria"),
        (DRINKS, "What is the price of apple juice?", "total Price Orange_juice", "apple juice"),
        (TIDES, "When is low tide at Rye?", "cell High_tide Rye", "low tide"),
        (ROOMS, "Total length of the ground floor?", "total Length_(m) all", "ground floor"),
        (ROOMS, "What is the height of Cedar?", "total Length_(m) Cedar", "height"),
        (ROOMS, "Which is widest?", "cell Room largest Length_(m) all", "widest"),
    ],
)
def test_it_is_named_and_nothing_stands_in(table, question, written, lacking):
    _, solution = solved(table, question, written)
    assert solution.refused and solution.reasons == (f"The table has no {lacking}.",)


@pytest.mark.parametrize(
    ("table", "question", "written", "answer"),
    [
        (BILLS, "how much did i spend on everything?", "total Amount all", "130"),
        (BILLS, "how much did i spend on fuel at the pump?", "total Amount fuel", "110"),
        (BILLS, "What was spent in total so far?", "total Amount all", "130"),
        (DRINKS, "What is the price of the juice?", "total Price Orange_juice", "3"),
        (DRINKS, "What is the price of fresh orange juice?", "total Price Orange_juice", "3"),
        (ROOMS, "Total length in feet?", "count all all", "3"),
        (ROOMS, "Total length of every floor?", "total Length_(m) all", "11"),
        (TIDES, "How deep is Rye?", "total Depth Rye", "6"),
    ],
)
def test_other_wording_is_answered(table, question, written, answer):
    assert solved(table, question, written)[1].answer == answer


@pytest.mark.parametrize(
    ("table", "question", "written", "sign"),
    [
        (DRINKS, "What do paper clips cost?", "total Price Paper", "lacking name"),
        (DRINKS, "Price of an ice pack?", "total Price Ice_cube", "lacking name"),
        (BILLS, "How many calories were in the food?", "total Amount food", "lacking measure"),
        (BILLS, "Largest amount of the refunded items?", "max Amount all", "lacking measure"),
        (ACCOUNTS, "Mean costs?", "mean Costs or 2018_Amount 2019_Amount", "negative amounts"),
        (
            ACCOUNTS,
            "Change in sales from 2018 to 2019?",
            "since total 2019_Amount Sales total 2018_Amount Sales",
            "backwards in time",
        ),
        (
            ACCOUNTS,
            "Percentage change in the share of sales?",
            "growth total 2018_Share Sales total 2019_Share Sales",
            "percentage change of percentages",
        ),
        (
            ACCOUNTS,
            "Ratio of sales in 2019 to 2018?",
            "/ total 2019_Amount Sales total 2018_Share Sales",
            "mixed series",
        ),
    ],
)
def test_a_doubt_is_a_sign(table, question, written, sign):
    assert sign in signs_of(table, question, written)


def test_a_plain_change_has_none_of_them():
    written = "since total 2018_Amount Sales total 2019_Amount Sales"
    found = signs_of(ACCOUNTS, "What is the change in sales from 2018 to 2019?", written)
    assert not [name for name in found if name.startswith(("lack", "mixed", "back", "negative"))]


@pytest.mark.parametrize(("row", "percent"), [("Sales", 25), ("Costs", 50), ("Fees", 225)])
def test_a_bracketed_cost_grows_with_its_size(row, percent):
    written = f"growth total 2018_Amount {row} total 2019_Amount {row}"
    assert solved(ACCOUNTS, f"Growth of {row}?", written)[1].value == percent


@pytest.mark.parametrize(
    ("question", "named"),
    [
        ("Cash flow?", "Cash flow"),
        ("Cash flow (adjusted)?", "Cash flow (adjusted)"),
        ("Debt (long)?", "Debt (long)"),
    ],
)
def test_words_in_brackets_tell_like_labels_apart(question, named):
    rows = ["Cash flow (adjusted) | 1", "Cash flow | 2", "Debt (short) | 3", "Debt (long) | 5"]
    links = read(question, "\n".join(["Item | Amount", *rows])).reading.links
    assert [link.leaf.name for link in links if link.score == 1] == [named]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (
            " | F19 | F18 | \n$ million | 53 weeks | 52 weeks | Change",
            ["F19 53 weeks", "F18 52 weeks", "Change"],
        ),
        (
            " |  | December 31, | Useful\n | 2019 | 2018 | life",
            ["December 31, 2019", "December 31, 2018", "Useful life"],
        ),
    ],
)
def test_a_period_heads_only_its_own_columns(header, names):
    grid = read("Sales?", f"{header}\nSales | 10 | 8 | 2\nCosts | 7 | 4 | 3").reading.grid
    assert grid.headers[1:] == names
