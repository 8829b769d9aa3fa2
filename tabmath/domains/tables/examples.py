"""A problem about a table, as the solver sees it."""

import dataclasses
import functools
from collections.abc import Iterable, Sequence
from fractions import Fraction

from tabmath import answers, equations
from tabmath.domains import tolerances
from tabmath.domains.programs import PAD, Tree
from tabmath.domains.solutions import Solution
from tabmath.domains.tables import explanation, features, linking, mentions, operators
from tabmath.domains.tables.language import Language, Leaf, constants, evaluate
from tabmath.networks import table_gts
from tabmath.problems import ROUNDED, Problem
from tabmath.tables import cells, quantities, words
from tabmath.tables.quantities import Quantity

MAX_TREE_SIZE = table_gts.MAX_TREE_SIZE

type Value = Quantity | str | None
_LEAST_OVERLAP = 0.5  # Of the words of an answer, with those of the option that it stands for.


@dataclasses.dataclass(frozen=True)
class TableExample:
    problem: Problem
    reading: linking.Reading
    language: Language
    gold_tree: Tree | None = None  # Only a synthetic problem has one.

    @classmethod
    def read(cls, problem: Problem, labels: Sequence[str] = ()) -> "TableExample":
        """Raises a ValueError that says why, if the solver cannot take the problem."""
        return cls.read_in(Language(tuple(labels)), problem)

    @classmethod
    def read_in(cls, language: Language, problem: Problem) -> "TableExample":
        if not problem.table or not problem.table.strip():
            raise ValueError("The problem has no table, and this solver is for tables.")
        found = linking.read(problem.question, problem.table, problem.table_title)
        return cls(problem, found, language)

    @property
    def leaves(self) -> list[Leaf]:
        """In the order of their tokens, from `language.first_leaf`."""
        pairs = (tuple(pair.split("/")) for pair in self.language.labels)
        labels = [Leaf(" or ".join(pair), operators.LABELS, pair) for pair in pairs]
        own = (link.leaf for link in self.reading.links)
        return [*constants(self.reading.grid), *labels, *own]

    @property
    def first_link(self) -> int:
        """The token of the first of `reading.links`."""
        return self.language.first_leaf + self.language.fixed_leaves

    @functools.cached_property
    def described(self) -> tuple[list[tuple[str, ...]], list[tuple[str, ...]]]:
        """The features of its words, and of its leaves."""
        return features.of_words(self.reading), features.of_leaves(self.reading)

    def tokens(self, with_features: bool) -> Iterable[str]:
        return (token for rows in self.described for row in rows for token in row)

    def solution(self, tree: Tree, probability: float) -> Solution:
        return self.solution_of(self.items(tree), probability, tree)

    def solution_of(
        self, items: Sequence[str | Leaf], probability: float = 1, tree: Tree = ()
    ) -> Solution:
        """A program whose result is none of the problem's choices has no value."""
        result, expression, steps, used = explanation.explain(self.reading.grid, items)
        if result is not None and self.problem.choices:
            result = self.option(result)
        if isinstance(result, Quantity):
            answer, shown = result.plain, result.shown
            return Solution(answer, expression, probability, result.value, tree, shown, steps, used)
        return Solution(result, expression, probability, result, tree, result, steps, used)

    def items(self, tree: Iterable[int]) -> list[str | Leaf]:
        vocabulary: list[str | Leaf] = [*self.language.operators, *self.leaves]
        return [vocabulary[token] for token in tree if token != PAD]

    def value(self, tree: Iterable[int]) -> Value:
        return evaluate(self.reading.grid, self.items(tree))

    @functools.cached_property
    def answer(self) -> Value:
        text = (self.problem.answer or "").strip()
        return cells.parse(text) or text or None

    def is_answer(self, value: Value) -> bool:
        """In a known set, an answer may be an option that says a word more: "Ballet class"."""
        if value is None or self.answer is None:
            return False
        if self.problem.choices:
            return answers.is_same_option(self.option(value) or "", str(self.problem.answer))
        if isinstance(value, Quantity) and isinstance(self.answer, Quantity):
            return _same(value, self.answer, self._tolerance)
        ours, theirs = _keys(value if isinstance(value, str) else value.plain), self._answer_keys
        return ours == theirs or (self.problem.ans_type != ROUNDED and ours == self._named_cell)

    @functools.cached_property
    def _tolerance(self) -> Fraction:
        return tolerances.tolerance(self.problem, tolerances.decimals(self.problem))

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
    if value.kind == quantities.DATE or wanted.kind == quantities.DATE:
        return value.kind == wanted.kind and value.value == wanted.value
    if wanted.kind == quantities.TIME and value.kind not in (quantities.TIME, quantities.DURATION):
        return False
    if value.is_moment:
        return wanted.kind == quantities.TIME and (value.value - wanted.value) % quantities.DAY == 0
    number = wanted.as_kind_of(value) if value.kind == quantities.DURATION else wanted.value
    return equations.reaches(value.value, number, within)


def _keys(text: str) -> frozenset[str]:
    split = words.split(text)
    return frozenset(word.key for word in [w for w in split if mentions.says_something(w)] or split)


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
