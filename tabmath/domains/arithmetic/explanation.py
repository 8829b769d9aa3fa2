"""A plain problem's tree, worked out in steps that a person can check."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from tabmath import equations
from tabmath.tables import wording

type _Term = tuple[Fraction | None, str]  # A value, and how it is written.


class Working(NamedTuple):
    value: Fraction | None
    answer: str | None
    shown: str | None
    steps: tuple[str, ...]


def work_out(items: Sequence[str | _Term]) -> Working:
    """From operators and operands in prefix order. With a fraction among them, all is in fractions.

    >>> work_out(["/", "+", (Fraction(4), "4"), (Fraction(6), "6"), (Fraction(3), "3")])[2:]
    ('10/3 (about 3.33)', ('4 + 6: 10', '10 / 3: 10/3'))
    """
    as_fraction = any(not isinstance(item, str) and "/" in item[1] for item in items)
    steps, rest = [], iter(items)

    def next_term() -> _Term:
        if not isinstance(item := next(rest), str):
            return item
        left, right = next_term(), next_term()
        if (value := equations.apply(item, left[0], right[0])) is None:
            return None, ""
        text = equations.number_text(value, as_fraction)
        terms: list[str | _Term] = [item, left, right]
        steps.append(f"{equations.to_text(terms, lambda term: term[1])}: {text}")
        return value, text

    if (value := next_term()[0]) is None:
        return Working(None, None, None, ())
    answer = equations.number_text(value, as_fraction)
    return Working(value, answer, wording.number_text(value, answer, ""), tuple(steps))
