"""Odd but honest tables never crash any stage, whatever well-typed tree is run on them."""

import math
import random

import pytest
from table_trees import read, tree

from tabmath.domains import calibration
from tabmath.domains.tables import confidence, excerpts, features, search, signs
from tabmath.domains.tables.operators import ANSWER, OPERATORS
from tabmath.problems import WTQ

HEADERS = ["Name", "Date", "Year", "Score", "Price", "Total", "2019", "2020", "", "Weight (kg)"]
COLUMNS = [
    ["Ann Lee", "Ann Roy", "Bob", "Total", "🍎", "red, green and blue"],
    ["1", "2", "2", "0", "-7", "3/4", "1.5", ""],
    ["$3", "€4", "$5.50", "#REF!", "n/a"],
    ["9" * 30, "9" * 400, "0." + "0" * 30 + "1", "5"],
    ["1 March 2020", "29 February 2020", "0001-01-01", "9999-12-31", "March 2009", "1949", ""],
    ["Feb 29", "May 3", "Dec 31", "#REF!"],
    ["2019", "2020", "1999-00", "1902-1919", "#N/A"],
    ["W 24-17", "L 0-3", "3rd (sf)", "800-1000", "<900"],
    ["9:30 am", "11:45 pm", "3:45", "2 hours"],
    ["500 g", "2 kg", "3 km", "20 °C", "$3/kg", "12%"],
    ["", "-"],
    ["Total", "Subtotal"],
]
QUESTIONS = [
    "What is the total Price for Ann in 2019?",
    "How many had a Score of more than 2 in March 2020 or the 1990s?",
    "Which Name came first after Bob, on Feb 29?",
    "What is the average change in percent between 2019 and 2020?",
    "Which is the second closest to 500 g, in kg, other than 🍎?",
    "Which month had the most with the same Year as Total in Q1?",
    f"Is any Date before 1 January 9999 or over {'9' * 30}?",
    "What are the top 2 by longest name, in a row, per hour?",
    f"What is the total of {'9' * 400} days after 5/3 and 1 May 2020, or 0?",
    "?",
]
STEMS = "Stem | Leaf\n1 | 2, 3, 3\n2 | \n3 | 0"


def odd_table(draw):
    if draw.random() < 0.03:
        return STEMS
    width, height = draw.choice([1, 2, 2, 3, 3, 4, 25]), draw.choice([0, 1, 2, 3, 5, 10])
    pools = [
        draw.sample(pool, draw.randint(1, len(pool))) for pool in draw.choices(COLUMNS, k=width)
    ]
    rows = [[draw.choice(pool) for pool in pools] for _ in range(height)]
    if rows and draw.random() < 0.4:  # A stray cell of another kind.
        draw.choice(rows)[draw.randrange(width)] = draw.choice(draw.choice(COLUMNS))
    if draw.random() < 0.2:
        rows = [row[: draw.randint(1, width)] for row in rows]
    if not rows or draw.random() < 0.8:
        rows.insert(0, draw.choices(HEADERS, k=width))
    return "\n".join(" | ".join(row) for row in rows)


def random_tree(draw, example, wanted=ANSWER, depth=2):
    leaves = enumerate(example.leaves, example.language.first_leaf)
    tokens = [token for token, leaf in leaves if leaf.types & wanted]
    operators = [each for each in OPERATORS.values() if each.result & wanted]
    if tokens and (depth <= 0 or not operators or (depth == 1 and draw.random() < 0.6)):
        return (draw.choice(tokens),)
    root = draw.choice(operators)
    left, right = (random_tree(draw, example, side, depth - 1) for side in (root.left, root.right))
    return (example.language.tokens[root.name], *left, *right)


@pytest.mark.parametrize("seed", range(40))
def test_no_stage_crashes(seed):
    draw = random.Random(seed)
    question, table = draw.choice(QUESTIONS), odd_table(draw)
    answer = draw.choice(["2", "yes", *draw.choice(COLUMNS)])
    rule = draw.choice([{}, {"ans_type": WTQ}, {"choices": [answer, "$1", "0 cats", "no"]}])
    try:
        example = read(question, table, answer, labels=["more/less"], **rule)
    except ValueError as refusal:
        assert "table" in str(refusal)
        return
    assert len(example.described[1]) == len(features.relations(example.reading)[1])
    assert excerpts.of(example).table
    found = [tokens for tokens, _ in search.simplest_trees(example)[:3]]
    assert all(map(example.is_reached_by, found))
    judge = signs.Judge(example, ())
    for tokens in found + [random_tree(draw, example) for _ in range(40)]:
        solution = example.solution(tokens, 1)
        if solution.value is not None:
            assert all(map(math.isfinite, judge.of_tree(solution).values()))


def weighed(example, beam):
    return calibration.weigh(confidence.described(example, beam, ()), confidence.PRIOR)


def test_a_count_is_judged_when_its_option_has_words():
    example = read("How many items are there?", choices=["3 items", "4 items"])
    beam = [example.solution(tree(example, "count", "all", "all"), 1)]
    assert weighed(example, beam)[0].answer == "4 items"


def test_a_probability_that_underflowed_is_a_guess():
    example = read("What does the mop cost?")
    beam = [example.solution(tree(example, "total", "Price", "Mop"), 0.0)]
    assert not weighed(example, beam)[0].confident


def test_a_huge_amount_beside_dates_is_not_before_any_year():
    table = f"""Firm | Founded | Listed | Shares | Staff
    Acme | 1 May 1990 | 2 June 2005 | {"9" * 30} | -
    Bolt | 3 May 1995 | 4 June 2010 | 70 | 12
    Core | 5 May 1996 | 6 June 2011 | 80 | 15"""
    example = read("What was before 2000 for Acme?", table)
    filtered = tree(example, "where<", "Acme", "2000")
    assert not example.tracer.run(example.items(filtered)).result.mask[3]
