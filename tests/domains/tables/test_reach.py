"""For each operator, a question whose tree the search finds, and that tree as a program."""

import functools

import pytest
from table_trees import names, read

from tabmath.domains.tables import parts, search
from tabmath.domains.tables.domain import Tables
from tabmath.domains.tables.operators import OPERATORS
from tabmath.domains.tables.text import grammar

SHOP = """Item | Type | Price | Sold | Stock
Pen | Office | $2 | 30 | 44
Towel | Home | $5 | 12 | 9
Paper | Office | $4 | 12 | 50
Mop | Home | $16 | 8 | 14
Tape | Office | $3 | 21 | 20
Rake | Garden | $25 | 17 | 6"""
GAMES = """Opponent | Date | Result | Score | Scorers | Note
Ulm | 3 March 2019 | Won | 41-35 | Al, Bo | rain
Bern | 19 May 2020 | Lost | 33-60 | Cy |
Amsterdam | 7 May 2021 | Won | 52-44 | Al, Bo, Cy | snow
Oslo | 28 June 2022 | Won | 38-37 | Bo |
Riga | 11 July 2023 | Won | 70-32 | Al |
Graz | 14 August 2024 | Lost | 36-39 | Cy |"""
PICKS = "Race | Pole | Winner\nSpa | Ann | Bob\nMonza | Cat | Cat\nImola | Bob | Ann"
LINE = "x | y\n1 | 5\n2 | 8\n3 | 11"
LABELS = ("cheap/dear",)

CASES = {
    "+": (SHOP, "What is the price of a pen and a mop, plus $7?", "25"),
    "-": (SHOP, "How much is left of $20 after the price of a mop?", "4"),
    "*": (SHOP, "What is the price of 7 mops?", "112"),
    "/": (SHOP, "What is the ratio of the price of a mop to a towel?", "3.2"),
    "gap": (SHOP, "What is the difference in price between a pen and a mop?", "14"),
    "growth": (SHOP, "By what percent is the price of a towel above paper?", "25"),
    "since": (SHOP, "What is the change in price from a mop to a towel?", "-11"),
    "whole": (SHOP, "How many whole mops can $115 buy at that price?", "7"),
    "drop": (SHOP, "By what percent is the price of paper below a towel?", "20"),
    "percent": (SHOP, "What percent of the price of a rake is a mop?", "64"),
    "raised": (SHOP, "What is the price of a mop with 10% tax?", "17.60"),
    "lowered": (SHOP, "What is the price of a mop with 10% off?", "14.40"),
    "total": (SHOP, "What is the total stock?", "143"),
    "mean": (SHOP, "What is the mean stock of Office?", "38"),
    "median": (SHOP, "What is the median price?", "4.5"),
    "mode": (SHOP, "What is the mode of sold?", "12"),
    "min": (SHOP, "What is the lowest stock?", "6"),
    "max": (SHOP, "What is the highest stock?", "50"),
    "range": (SHOP, "What is the range of price?", "23"),
    "slope": (LINE, "What is the rate of change of y?", "3"),
    "count": (SHOP, "How many items are Office?", "3"),
    "distinct": (SHOP, "How many different types are there?", "3"),
    "cell": (SHOP, "What type is the rake?", "Garden"),
    "commonest": (SHOP, "What is the most common type?", "Office"),
    "where>": (SHOP, "How many have a stock over 10?", "4"),
    "where>=": (SHOP, "How many have a stock of at least 14?", "4"),
    "where<": (SHOP, "How many have a stock under 44?", "4"),
    "where<=": (SHOP, "How many have a stock of at most 20?", "4"),
    "where=": (SHOP, "Which item has a stock of 14?", "Mop"),
    "top": (SHOP, "What is the total stock of the top 3 by stock?", "114"),
    "bottom": (SHOP, "What is the total stock of the bottom 3 by stock?", "29"),
    "exceeds": (SHOP, "How many items have more stock than sold?", "3"),
    "largest": (SHOP, "Which item has the most stock?", "Paper"),
    "smallest": (SHOP, "Which item sold least?", "Mop"),
    "and": (SHOP, "What is the total stock of Office items that sold over 15?", "64"),
    "or": (SHOP, "Which has more stock, the mop or the tape?", "Tape"),
    "except": (SHOP, "What is the total stock of all but not Home?", "120"),
    "through": (SHOP, "How many items are there from towel to tape?", "4"),
    "after": (SHOP, "What is the total stock after paper?", "40"),
    "before": (SHOP, "What is the total stock before the mop?", "103"),
    "each+": (SHOP, "What is the highest sum of sold and stock?", "74"),
    "each-": (SHOP, "What is the highest stock minus sold?", "38"),
    "each*": (SHOP, "What is the total value of the stock at its price?", "767"),
    "each/": (SHOP, "Which item has the lowest ratio of stock to sold?", "Rake"),
    "eachgap": (SHOP, "Which item has the smallest difference between sold and stock?", "Tape"),
    "eachgrowth": (SHOP, "Which item has the greatest percent growth from sold to stock?", "Paper"),
    "distance": (SHOP, "Which item has the stock closest to 15?", "Mop"),
    "totalby": (SHOP, "Which type has the lowest total price?", "Office"),
    "meanby": (SHOP, "Which type has the lowest average sold?", "Home"),
    ">": (SHOP, "Is the price of a mop more than $10?", "yes"),
    ">=": (SHOP, "Is the price of a mop at least $16?", "yes"),
    "<": (SHOP, "Is the price of a mop less than $10?", "no"),
    "<=": (SHOP, "Is the price of a mop at most $16?", "yes"),
    "=": (SHOP, "Is the price of a mop equal to $16?", "yes"),
    "function": (LINE, "Is this relation a function?", "yes"),
    "linear": (LINE, "Is this linear?", "yes"),
    "label": (SHOP, "Is a mop, over the price of $10, cheap or dear?", "dear"),
    "next": (SHOP, "Which item comes after paper?", "Mop"),
    "previous": (SHOP, "Which item comes before the mop?", "Paper"),
    "nthlargest": (SHOP, "Which item has the 3rd highest stock?", "Tape"),
    "nthsmallest": (SHOP, "Which item has the second lowest stock?", "Towel"),
    "same": (SHOP, "Which item has the same type as the towel?", "Mop"),
    "filled": (GAMES, "How many games have a note?", "2"),
    "blank": (GAMES, "How many games have no note?", "4"),
    "equal": (PICKS, "In which race was the pole the same as the winner?", "Monza"),
    "within": (SHOP, "Which Office item has the 2nd highest price?", "Tape"),
    "rise": (SHOP, "What is the largest increase in stock?", "41"),
    "countby": (SHOP, "Which type appears exactly 2 times?", "Home"),
    "part": (GAMES, "In what year did they play Oslo?", "2022"),
    "rarest": (SHOP, "What is the least common type?", "Garden"),
    "streak": (GAMES, "How many consecutive games were won?", "3"),
    "order": (GAMES, "Which opponent was the last that they won against?", "Riga"),
    "second": (GAMES, "What was the total score of the opponents?", "247"),
    "spread": (GAMES, "What was the largest margin in the score?", "38"),
    "added": (GAMES, "What was the combined score against Oslo?", "75"),
    "year": (GAMES, "In what year did they play Bern?", "2020"),
    "month": (GAMES, "Which month had the most games?", "May"),
    "day": (GAMES, "On what day did they play Oslo?", "28"),
    "items": (GAMES, "How many scorers were there against Amsterdam?", "3"),
    "length": (GAMES, "Which opponent has the longest name?", "Amsterdam"),
    "alphabet": (GAMES, "Which opponent is first alphabetically?", "Amsterdam"),
}
NAMES = [*OPERATORS, "order", *(part.name for part in parts.PARTS)]


@functools.cache
def found(name):
    """The example, and its simplest tree that has this operator or constant."""
    assert name in CASES, f"Add a case for {name}."
    table, question, answer = CASES[name]
    choices = ["yes", "no"] if answer in ("yes", "no") else None
    example = read(question, table, answer, LABELS * (name == "label"), choices=choices)
    trees = [tree for tree, _ in search.simplest_trees(example)]
    having = [tree for tree in trees if example.language.tokens[name] in tree]
    assert having, [names(example, tree) for tree in trees[:3]]
    return example, having[0]


@pytest.mark.parametrize("name", NAMES)
def test_the_search_reaches_it(name):
    example, tree = found(name)
    assert example.is_solved_by(example.solution(tree, 1))


@pytest.mark.parametrize("name", NAMES)
def test_its_program_parses_back_and_is_in_the_grammar(name, accepts):
    example, tree = found(name)
    program = Tables().write(example, tree)
    ran = Tables().run(example, program, repair=False)
    assert (ran.expression, ran.value) == (program, example.solution(tree, 1).value)
    assert accepts(grammar.of(example), program), program
