"""A tree with its value and wording, and beams of those."""

import collections
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from tabmath.domains.programs import Tree

HIGH_CONFIDENCE = 0.9


class Solution(NamedTuple):
    answer: str | None  # Unrounded: "31.44" or "2/5". None if the expression has no value.
    expression: str
    probability: float
    value: Fraction | str | None
    tree: Tree
    shown: str | None = None  # The answer for people: "$31.44" or "1/3 (about 0.3333)".
    steps: tuple[str, ...] = ()
    cells: tuple[tuple[int, int], ...] = ()  # The row and column in `Problem.rows` of each.
    items: tuple[str, ...] = ()  # Of an answer that is a list.
    reasons: tuple[str, ...] = ()  # Sentences: why there is no answer, or why it is a guess.
    refused: bool = False  # It has no answer for a fault of the question or of its table.
    sources: tuple[str, ...] = ()  # The cells used, in words, and few enough to print.
    signs: Mapping[str, float] | None = None  # What `calibration` judged it by.

    @property
    def confident(self) -> bool:
        return self.answer is not None and self.probability >= HIGH_CONFIDENCE


NO_ANSWER = Solution(None, "no answer", 0, None, (), reasons=("No likely program has a value.",))


def refusal(reason: str) -> Solution:
    return NO_ANSWER._replace(reasons=(reason,), refused=True)


def by_value(beam: Sequence[Solution]) -> list[Solution]:
    """With the trees of the likeliest value first."""
    totals = _totals(beam)
    return sorted(beam, key=lambda each: (-totals[each.value], -each.probability))


def merge(beam: Sequence[Solution]) -> list[Solution]:
    """The first solution of each value, with the probability of them all."""
    totals = _totals(beam)
    return [
        each._replace(probability=totals.pop(each.value)) for each in beam if each.value in totals
    ]


def _totals(beam: Sequence[Solution]) -> dict[Fraction | str | None, float]:
    totals: dict[Fraction | str | None, float] = collections.defaultdict(float)
    for each in beam:
        totals[each.value] += each.probability
    return totals
