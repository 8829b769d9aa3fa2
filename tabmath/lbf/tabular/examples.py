"""A problem about a table, as the solver sees it."""

import dataclasses
import functools
from collections.abc import Iterable, Sequence
from fractions import Fraction

from tabmath import answers, equations
from tabmath.lbf import examples
from tabmath.lbf.examples import Tree
from tabmath.lbf.expressions import PAD
from tabmath.lbf.tabular import cells, features, language, linking, matching, values, words
from tabmath.lbf.tabular.language import Leaf
from tabmath.lbf.tabular.values import Quantity
from tabmath.problems import ROUNDED, Problem

MAX_TREE_SIZE = 31
FIRST_LEAF = len(language.OPERATORS)
CONSTANT_TOKENS = {name: token for token, name in enumerate(language.CONSTANTS, FIRST_LEAF)}
NO_ANSWER: Tree = (CONSTANT_TOKENS["nothing"],)

Value = Quantity | str | None
_LEAST_OVERLAP = 0.5  # Of the words of an answer, with those of the option that it stands for.


@dataclasses.dataclass(frozen=True)
class TableExample:
    problem: Problem
    reading: linking.Reading
    labels: tuple[str, ...] = ()  # Pairs such as "shortage/surplus".
    gold_tree: Tree | None = None  # Only a synthetic problem has one.

    @classmethod
    def read(cls, problem: Problem, labels: Sequence[str] = ()) -> "TableExample":
        """Raises a ValueError that says why, if the solver cannot take the problem."""
        if not problem.table or not problem.table.strip():
            raise ValueError("The problem has no table, and this solver is for tables.")
        found = linking.read(problem.question, problem.table, problem.table_title)
        return cls(problem, found, tuple(labels))

    @property
    def leaves(self) -> list[Leaf]:
        """In the order of their tokens, from FIRST_LEAF."""
        pairs = (tuple(pair.split("/")) for pair in self.labels)
        labels = [Leaf(" or ".join(pair), language.LABELS, pair) for pair in pairs]
        own = (link.leaf for link in self.reading.links)
        return [*language.constants(self.reading.grid), *labels, *own]

    @property
    def first_link(self) -> int:
        """The token of the first of `reading.links`."""
        return FIRST_LEAF + len(language.CONSTANTS) + len(self.labels)

    @functools.cached_property
    def described(self) -> tuple[list[tuple[str, ...]], list[tuple[str, ...]]]:
        """The features of its words, and of its leaves."""
        return features.of_words(self.reading), features.of_leaves(self.reading)

    def items(self, tree: Iterable[int]) -> list[str | Leaf]:
        vocabulary: list[str | Leaf] = [*language.OPERATORS, *self.leaves]
        return [vocabulary[token] for token in tree if token != PAD]

    def value(self, tree: Iterable[int]) -> Value:
        return language.evaluate(self.reading.grid, self.items(tree))

    @functools.cached_property
    def answer(self) -> Value:
        text = (self.problem.answer or "").strip()
        return cells.parse(text) or text or None

    def is_answer(self, value: Value) -> bool:
        """In a known set, an answer may be an option that says a word more: "Ballet class"."""
        if value is None or self.answer is None:
            return False
        if self.problem.choices:
            chosen = answers.normalize(self.option(value) or "")
            return chosen == answers.normalize(str(self.problem.answer))
        if isinstance(value, Quantity) and isinstance(self.answer, Quantity):
            return _same(value, self.answer, self._tolerance)
        ours, theirs = _keys(value if isinstance(value, str) else value.plain), self._answer_keys
        return ours == theirs or (self.problem.ans_type != ROUNDED and ours == self._named_cell)

    @functools.cached_property
    def _tolerance(self) -> Fraction:
        return examples.tolerance(self.problem, examples.decimals(self.problem))

    @functools.cached_property
    def _answer_keys(self) -> frozenset[str]:
        return _keys(self.problem.answer or "")

    @functools.cached_property
    def _named_cell(self) -> frozenset[str] | None:
        """The longest cell that the answer has every word of, if it has just one word more."""
        texts = (cell.text for line in self.reading.grid.columns for cell in line.cells.values())
        inside = [keys for keys in map(_keys, texts) if keys and keys <= self._answer_keys]
        longest = max(inside, key=len, default=None)
        return longest if longest and len(self._answer_keys - longest) == 1 else None

    def option(self, value: Quantity | str) -> str | None:
        """The one of the problem's choices that says this."""
        fits = {choice: _fit(value, choice) for choice in self.problem.choices or ()}
        best = [choice for choice, fit in fits.items() if fit == max(fits.values()) and fit[0]]
        return best[0] if len(best) == 1 else None

    def is_reached_by(self, tree: Iterable[int]) -> bool:
        return self.is_answer(self.value(tree))


def _same(value: Quantity, wanted: Quantity, within: Fraction = equations.TOLERANCE) -> bool:
    if value.kind == values.DATE or wanted.kind == values.DATE:
        return value.kind == wanted.kind and value.value == wanted.value
    if wanted.kind == values.TIME and value.kind not in (values.TIME, values.DURATION):
        return False
    if value.is_moment:
        return wanted.kind == values.TIME and (value.value - wanted.value) % values.DAY == 0
    number = wanted.as_kind_of(value) if value.kind == values.DURATION else wanted.value
    return equations.reaches(value.value, number, within)


def _keys(text: str) -> frozenset[str]:
    split = words.split(text)
    return frozenset(word.key for word in [w for w in split if matching.says_something(w)] or split)


def _fit(value: Quantity | str, choice: str) -> tuple[float, ...]:
    """It sorts the better fit later, and begins with 0 for none."""
    text = value if isinstance(value, str) else value.plain
    if isinstance(value, Quantity) and (number := cells.parse(choice)):
        return (_same(value, number),)
    said = {"true": "yes", "false": "no"}.get(choice.lower(), choice)
    if answers.normalize(text) in (answers.normalize(said), answers.normalize(choice)):
        return (2,)
    ours, theirs = _keys(text), _keys(choice)
    shared = len(ours & theirs)
    fits = shared and (shared == len(theirs) or shared > _LEAST_OVERLAP * len(ours))
    return (1, shared, -len(theirs)) if fits else (0,)
