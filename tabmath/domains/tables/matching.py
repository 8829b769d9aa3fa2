"""Whether a tree's value is a problem's answer, or one of its choices."""

import dataclasses
import functools
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from tabmath import answers, equations
from tabmath.domains import tolerances
from tabmath.domains.tables import mentions
from tabmath.domains.tables.summaries import Listing
from tabmath.problems import ROUNDED, Problem, split_items
from tabmath.tables import cells, quantities, words
from tabmath.tables.grid import Grid
from tabmath.tables.lines import Line
from tabmath.tables.quantities import NoValue, Quantity

type Value = Quantity | str | None

_LEAST_OVERLAP = 0.5  # Of the words of an answer, with those of the option that it stands for.
_MOST_TEXTS = 2000  # Of a column, that an answer may name with a word more.
_WORDED = (quantities.DATE, quantities.TIME, quantities.DURATION)  # Written as more than a number.


class Wanted:
    def __init__(self, problem: Problem, grid: Grid) -> None:
        self.problem, self.grid, self.rule = problem, grid, answers.rule_for(problem)
        text = (problem.answer or "").strip()
        self.value: Value = cells.parse(text) or text or None

    def is_met_by(self, value: Value) -> bool:
        """In a known set, an answer may be an option that says a word more: "Ballet class"."""
        if value is None or self.value is None:
            return False
        if self.rule:
            return self._meets_rule(value)
        if self.problem.choices:
            option = choice(value, self.problem.choices)
            return answers.is_same_option(option or "", str(self.problem.answer))
        number = as_number(value)
        if number and isinstance(self.value, Quantity):
            return _same(number, self.value, self._tolerance)
        ours, theirs = _keys(value if isinstance(value, str) else value.plain), self._keys
        return ours == theirs or (self.problem.ans_type != ROUNDED and ours == self._named_cell)

    def is_in(self, line: Line) -> np.ndarray:
        """The places whose cells are the answer, or one of its items."""
        listed = split_items(self.problem.answer or "") if self.rule else []
        parts = [dataclasses.replace(self.problem, answer=i, canonical_answer=None) for i in listed]
        wanted = [Wanted(part, self.grid) for part in parts] if parts[1:] else [self]
        several = set() if self.rule else {*str(self.problem.answer).lower().split(", ")}
        is_number = not self.rule and line.numbers and isinstance(self.value, Quantity)
        cells_fit = [
            text.lower() in several or any(each.is_met_by(cell) for each in wanted)
            for text in line.texts.unique
            for cell in [Listing([text], cells.parse(text) if is_number else None)]
        ]
        return np.array(cells_fit)[line.texts.codes]

    def _meets_rule(self, value: Quantity | str) -> bool:
        assert self.rule
        if isinstance(value, Quantity) and value.kind not in _WORDED:  # A quick test first.
            size, near = float(value.value), self.rule.tolerance + 1e-9
            if not any(abs(size - number) <= near for number in self.rule.numbers):
                return False
        return self.rule.accepts(items(value))

    @functools.cached_property
    def _tolerance(self) -> Fraction:
        return tolerances.tolerance(self.problem, tolerances.decimals(self.problem))

    @functools.cached_property
    def _keys(self) -> frozenset[str]:
        return _keys(self.problem.answer or "")

    @functools.cached_property
    def _named_cell(self) -> frozenset[str] | None:
        """The longest cell that the answer has every word of, if it has just one word more."""
        texts = (t for c in self.grid.columns for t in c.texts.distinct[:_MOST_TEXTS].to_pylist())
        inside = [keys for keys in map(_keys, texts) if keys and keys <= self._keys]
        longest = max(inside, key=len, default=None)
        return longest if longest and len(self._keys - longest) == 1 else None


def as_number(value: Value) -> Quantity | None:
    return value if isinstance(value, Quantity) else getattr(value, "quantity", None)


def items(value: Quantity | str) -> tuple[str, ...]:
    """The texts that an answer lists."""
    if isinstance(value, Listing):
        return value.items
    return (value if isinstance(value, str) else value.plain,)


def choice(value: Quantity | str, choices: Sequence[str]) -> str | None:
    """The one that says this."""
    fits = {each: _fit(value, each) for each in choices}
    best = [each for each, fit in fits.items() if fit == max(fits.values()) and fit[0]]
    return best[0] if len(best) == 1 else None


def _same(value: Quantity, wanted: Quantity, within: Fraction = equations.TOLERANCE) -> bool:
    if value.kind == quantities.DATE or wanted.kind == quantities.DATE:
        return value.kind == wanted.kind and value.value == wanted.value
    if wanted.kind == quantities.TIME and value.kind not in (quantities.TIME, quantities.DURATION):
        return False
    if value.is_moment:
        return wanted.kind == quantities.TIME and (value.value - wanted.value) % quantities.DAY == 0
    try:
        number = wanted.as_kind_of(value) if value.kind == quantities.DURATION else wanted.value
    except NoValue:
        return False
    return equations.reaches(value.value, number, within)


@functools.lru_cache(2**14)
def _keys(text: str) -> frozenset[str]:
    split = words.split(text)
    return frozenset(word.key for word in [w for w in split if mentions.says_something(w)] or split)


def _fit(value: Quantity | str, choice: str) -> tuple[float, ...]:
    """It sorts the better fit later, and begins with 0 for none."""
    text = value if isinstance(value, str) else value.plain
    if (ours := as_number(value)) and (number := cells.parse(choice)):
        return (_same(ours, number),)
    said = {"true": "yes", "false": "no"}.get(choice.lower(), choice)
    if answers.normalize(text) in (answers.normalize(said), answers.normalize(choice)):
        return (2,)
    keys, theirs = _keys(text), _keys(choice)
    shared = len(keys & theirs)
    fits = shared and (shared == len(theirs) or shared > _LEAST_OVERLAP * len(keys))
    return (1, shared, -len(theirs)) if fits else (0,)
