"""A small synthetic set of table problems, generated from a seed. It is not TabMWP."""

import dataclasses
import itertools
import random
from collections.abc import Iterable
from typing import Any

from tabmath.problems import Problem

SPLIT_SIZES = {"train": 400, "dev": 100, "test": 200}

_NAMES = ("Ada", "Bram", "Cleo", "Dev", "Esme", "Femi", "Gus", "Hana", "Ivo", "Juno")
_GOODS = ("kite", "mug", "lamp", "rope", "drum", "tent", "comb", "vase", "map", "bell")
_COLLECTED = ("shells", "stamps", "acorns", "badges", "marbles", "coins")
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")


def generate(seed: int = 0) -> dict[str, list[Problem]]:
    """The splits. The kinds of problem take turns, and no problem occurs twice."""
    rng, kinds = random.Random(seed), itertools.cycle(KINDS)
    seen: set[Problem] = set()
    splits: dict[str, list[Problem]] = {split: [] for split in SPLIT_SIZES}
    for split, size in SPLIT_SIZES.items():
        for kind in itertools.islice(kinds, size):
            while (problem := kind(rng)) in seen:
                pass
            seen.add(problem)
            splits[split].append(dataclasses.replace(problem, pid=f"synthetic-{len(seen)}"))
    return splits


def _problem(
    rows: Iterable[Iterable[Any]], question: str, solution: str, answer: Any, **fields: Any
) -> Problem:
    table = "\n".join(" | ".join(map(str, row)) for row in rows)
    fields.setdefault("ans_type", "integer_number")
    fields["ques_type"] = "multi_choice" if "choices" in fields else "free_text"
    return Problem(question, str(answer), table, solution=solution, **fields)


def _collections(rng: random.Random) -> tuple[str, dict[str, int], list[tuple[str, Any]]]:
    things = rng.choice(_COLLECTED)
    counts = dict(zip(rng.sample(_NAMES, 3), rng.sample(range(2, 30), 3), strict=True))
    return things, counts, [("Name", things.capitalize()), *counts.items()]


def _price_list(rng: random.Random) -> tuple[dict[str, float], list[tuple[str, str]]]:
    prices = {good: rng.randrange(4, 40) / 4 for good in rng.sample(_GOODS, 3)}
    return prices, [(good, f"${price:.2f}") for good, price in prices.items()]


def _look_up(rng: random.Random) -> Problem:
    things, counts, rows = _collections(rng)
    name = rng.choice(list(counts))
    question = f"How many {things} does {name} have?"
    return _problem(
        rows, question, f"The row for {name} says {counts[name]}.", counts[name], grade=2
    )


def _total(rng: random.Random) -> Problem:
    things, counts, rows = _collections(rng)
    total = sum(counts.values())
    solution = f"Add every row: {' + '.join(map(str, counts.values()))} = {total}."
    return _problem(rows, f"How many {things} are there in all?", solution, total, grade=3)


def _difference(rng: random.Random) -> Problem:
    things, counts, rows = _collections(rng)
    (fewer, low), (more, high) = sorted(rng.sample(list(counts.items()), 2), key=lambda r: r[1])
    question = f"How many more {things} does {more} have than {fewer}?"
    solution = f"{more} has {high} and {fewer} has {low}. {high} - {low} = {high - low}."
    return _problem(rows, question, solution, high - low, grade=3)


def _most(rng: random.Random) -> Problem:
    things, counts, rows = _collections(rng)
    name = max(counts, key=counts.__getitem__)
    solution = f"The largest number is {counts[name]}, in the row for {name}."
    fields = {"choices": list(counts), "ans_type": "extractive_text", "grade": 2}
    return _problem(rows, f"Who has the most {things}?", solution, name, **fields)


def _range(rng: random.Random) -> Problem:
    _, counts, rows = _collections(rng)
    low, high = min(counts.values()), max(counts.values())
    solution = f"The largest is {high} and the smallest is {low}. {high} - {low} = {high - low}."
    return _problem(rows, "What is the range of the numbers?", solution, high - low, grade=6)


def _mean(rng: random.Random) -> Problem:
    mean, step, other_step = rng.randrange(10, 25), rng.randrange(-4, 5), rng.randrange(1, 5)
    values = rng.sample([mean + step, mean + other_step, mean - step - other_step], 3)
    rows = [("Day", "Visitors"), *zip(_DAYS, values, strict=False)]
    solution = f"{' + '.join(map(str, values))} = {3 * mean}. {3 * mean} / 3 = {mean}."
    question = "What is the mean number of visitors?"
    return _problem(rows, question, solution, mean, table_title="Museum visits", grade=6)


def _cost(rng: random.Random) -> Problem:
    prices, rows = _price_list(rng)
    good, number = rng.choice(list(prices)), rng.randrange(2, 6)
    price, cost = f"{prices[good]:.2f}", f"{number * prices[good]:.2f}"
    solution = f"One {good} costs ${price}. {number} × {price} = {cost}."
    ans_type = "integer_number" if cost.endswith(".00") else "decimal_number"
    question = f"What do {number} {good}s cost?"
    return _problem(rows, question, solution, cost, unit="$", ans_type=ans_type, grade=5)


def _enough_money(rng: random.Random) -> Problem:
    prices, rows = _price_list(rng)
    name, (first, second) = rng.choice(_NAMES), rng.sample(list(prices), 2)
    cost = prices[first] + prices[second]
    purse = int(cost) + rng.choice((-1, 2))
    question = f"{name} has ${purse}. Is that enough for a {first} and a {second}?"
    answer, relation = ("yes", "less") if cost < purse else ("no", "more")
    solution = f"{prices[first]:.2f} + {prices[second]:.2f} = {cost:.2f}, {relation} than {purse}."
    fields = {"choices": ["yes", "no"], "ans_type": "boolean_text", "grade": 5}
    return _problem(rows, question, solution, answer, **fields)


def _rate_of_change(rng: random.Random) -> Problem:
    year, heights = rng.randrange(2010, 2024), rng.sample(range(5, 30), 3)
    rows = [("Year", "Depth (cm)"), *enumerate(heights, year)]
    start = rng.randrange(2)
    before, after = heights[start : start + 2]
    question = f"What was the rate of change from {year + start} to {year + start + 1}?"
    solution = (
        f"It went from {before} to {after} in one year. {after} - {before} = {after - before}."
    )
    fields = {"table_title": "Deepest snow", "unit": "cm per year", "grade": 8}
    return _problem(rows, question, solution, after - before, **fields)


def _market(rng: random.Random) -> Problem:
    amounts = rng.sample(range(10, 100, 5), 4)
    prices = sorted(rng.sample(range(2, 20), 2))
    demands, supplies = sorted(amounts[:2], reverse=True), sorted(amounts[2:])
    rows = list(zip((f"${price}" for price in prices), demands, supplies, strict=True))
    price, demand, supply = rng.choice(rows)
    answer, relation = ("shortage", "more") if demand > supply else ("surplus", "less")
    question = f"At {price}, is there a shortage or a surplus?"
    solution = f"At {price}, the demand of {demand} is {relation} than the supply of {supply}."
    fields = {"choices": ["shortage", "surplus"], "ans_type": "boolean_text", "grade": 7}
    return _problem([("Price", "Demand", "Supply"), *rows], question, solution, answer, **fields)


KINDS = (
    *(_look_up, _total, _difference, _most, _range),
    *(_mean, _cost, _enough_money, _rate_of_change, _market),
)
