"""Synthetic English problems about what MAWPS and ASDiv-A hardly have.

That is percentages, fractions, prices with a currency sign, and numbers in words. A language model
wrote the templates.
"""

import random
import re
from fractions import Fraction
from importlib import resources

from tabmath import equations, numerals
from tabmath.problems import Problem

_WORDS = {
    "name": "Ava Ben Carla Dev Elena Femi Grace Hugo Ines Jamal Kim Leo Mia Noah Omar Priya Tom",
    "things": "apples books cards cookies eggs marbles muffins pencils shells stamps stickers toys",
    "people": "children employees guests members passengers players students visitors voters",
    "item": "backpack bike book camera chair coat game jacket lamp phone shirt sofa ticket",
    "snack": "bagel burger coffee cupcake drink notebook pen pizza smoothie taco",
    "stuff": "butter flour juice milk oil paint rice sugar water",
    "measure": "cups gallons kg liters litres ounces pounds",
    "length": "feet km kilometers meters metres miles yards",
    "place": "bakery club company farm library market school shop store",
}
_ASIDES = (
    "{name2} is {k} years old.",
    "It is {k} o'clock.",
    "The {place} has been open for {k} years.",
    "{name2} lives {k} {length} away.",
)


def generate(count: int, seed: int = 0) -> list[Problem]:
    lines = resources.files(__package__).joinpath("everyday.txt").read_text("utf-8").splitlines()
    templates = [line.split(" = ") for line in lines if line and not line.startswith("#")]
    draw, problems = random.Random(seed), list[Problem]()
    while len(problems) < count:
        question, equation = templates[len(problems) % len(templates)]
        question = re.sub(r"\[(.*?)\]", lambda m: draw.choice(m[1].split("|")), question)
        texts, values = _draw(draw)
        if draw.random() < 0.15 and "{k}" not in question:
            question = f"{draw.choice(_ASIDES)} {question}"
        equation = equation.format(**values)
        answer = equations.value(equations.parse(equation))
        if answer is not None and answer > 0:
            text, pid = " ".join(question.format(**texts).split()), f"synthetic-{len(problems) + 1}"
            problems.append(
                Problem(text, equations.number_text(answer), equation=equation, pid=pid)
            )
    return problems


def _draw(draw: random.Random) -> tuple[dict[str, str], dict[str, str]]:
    """What stands for each blank in a question, and in its equation."""
    texts = {name: draw.choice(words.split()) for name, words in _WORDS.items()}
    texts |= {f"{n}2": draw.choice([w for w in _WORDS[n].split() if w != texts[n]]) for n in _WORDS}
    values, sign = {}, draw.choice("$$$€£")
    counts = sorted(draw.choice([4, 6, 10, 12, 20, 60]) * draw.randint(2, 15) for _ in range(2))
    for name, count in zip("mn", counts, strict=True):
        values[name] = texts[name] = str(count)
    for name, number in zip("jk", draw.sample(range(2, 13), 2), strict=True):
        values[name] = str(number)
        texts[name] = draw.choice([str(number), numerals.SMALL_WORDS[number]])
    for name in ("price", "price2"):
        values[name] = draw.choice([str(draw.randint(2, 15)), f"{draw.randint(10, 300) / 20:.2f}"])
    for name in ("sum", "sum2"):
        values[name] = str(draw.choice([5, 10, 20, 50, 100]) * draw.randint(2, 25))
    texts |= {name: sign + values[name] for name in ("price", "price2", "sum", "sum2")}
    for name in ("pct", "pct2"):
        number = draw.choice([4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 35, 40, 60, 75])
        values[name], texts[name] = f"{number}%", f"{number}{draw.choice(['%', '%', ' percent'])}"
    for name in ("part", "part2"):
        below = draw.choice([2, 3, 3, 4, 4, 5, 6, 8, 10])
        texts[name] = str(Fraction(draw.randint(1, below - 1), below))
        values[name] = f"({texts[name]})"
    mixed = draw.randint(1, 5), draw.choice(["1/2", "1/4", "3/4", "1/3", "2/3"])
    texts["mixed"], values["mixed"] = "{} {}".format(*mixed), "({}+{})".format(*mixed)
    # A share is a fraction, a percentage or "half".
    for name, kinds in (("share", ("part", "pct")), ("share2", ("part2", "pct2"))):
        kind = draw.choice(kinds)
        texts[name], values[name] = texts[kind].replace("1/2", "half"), values[kind]
    return texts, values
