"""How near a problem's answer a tree's value must lie."""

import re
from fractions import Fraction

from tabmath import equations
from tabmath.problems import ROUNDED, Problem


def decimals(problem: Problem) -> int:
    """How many the answer is written with."""
    found = re.search(r"\.(\d+)", problem.answer or "")
    return len(found[1]) if found else 0


def tolerance(problem: Problem, places: int) -> Fraction:
    """How near an answer of so many decimal places a right value lies."""
    if problem.ans_type == ROUNDED and places > 1:
        return max(Fraction(1, 2 * 10**places), equations.TOLERANCE)
    return equations.TOLERANCE
