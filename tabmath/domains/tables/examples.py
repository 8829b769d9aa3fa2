"""A problem about a table, as the solver sees it."""

import dataclasses
import functools
from collections.abc import Iterable, Sequence
from typing import cast

from tabmath.domains.programs import PAD, Tree
from tabmath.domains.solutions import Solution
from tabmath.domains.tables import (
    conventions,
    explanation,
    features,
    language,
    linking,
    matching,
    operators,
    traces,
)
from tabmath.domains.tables.faults import Faults
from tabmath.domains.tables.language import Language, Leaf
from tabmath.domains.tables.links import Link
from tabmath.domains.tables.matching import Value
from tabmath.networks import table_gts
from tabmath.problems import Problem
from tabmath.tables import cells, quantities

MAX_TREE_SIZE = table_gts.MAX_TREE_SIZE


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
        if not problem.table or problem.table.isspace():
            raise ValueError("The problem has no table, and this solver is for tables.")
        found = linking.read(problem.question, problem.table, problem.table_title)
        return cls(problem, found, language)

    @functools.cached_property
    def leaves(self) -> list[Leaf]:
        """In the order of their tokens, from `language.first_leaf`."""
        constants = language.constants(self.reading.grid)
        pairs = (tuple(pair.split("/")) for pair in self.language.labels)
        labels = [Leaf(" or ".join(pair), operators.LABELS, pair) for pair in pairs]
        own = (link.leaf for link in self.reading.links)
        return [*(constants[name] for name in self.language.constants), *labels, *own]

    @property
    def first_link(self) -> int:
        """The token of the first of `reading.links`."""
        return self.language.first_leaf + self.language.fixed_leaves

    @functools.cached_property
    def described(self) -> tuple[list[tuple[str, ...]], list[tuple[str, ...]]]:
        """The features of its words, and of its leaves."""
        return features.of_words(self.reading), features.of_leaves(self.reading)

    def tokens(self, with_features: bool) -> Iterable[str]:
        return (token for rows in self.described for row in rows for token in features.general(row))

    def items(self, tree: Iterable[int]) -> list[str | Leaf]:
        names, first = self.language.operators, self.language.first_leaf
        return [names[t] if t < first else self.leaves[t - first] for t in tree if t != PAD]

    def in_language(self, other: Language) -> "TableExample | None":
        """None if that lacks a token of the gold tree."""
        if other == self.language:
            return self
        moved = TableExample(self.problem, self.reading, other)
        tokens = {token: other.tokens.get(name) for name, token in self.language.tokens.items()}
        ours, theirs = (each.first_link - len(each.language.labels) for each in (self, moved))
        for token, pair in enumerate(self.language.labels, ours):
            tokens[token] = theirs + other.labels.index(pair) if pair in other.labels else None
        shift = moved.first_link - self.first_link
        tree = tuple(tokens.get(token, token + shift) for token in self.gold_tree or ())
        return None if None in tree else dataclasses.replace(moved, gold_tree=cast(Tree, tree))

    def links_in(self, tree: Tree) -> list[Link]:
        return [link for t, link in enumerate(self.reading.links, self.first_link) if t in tree]

    @functools.cached_property
    def tracer(self) -> traces.Tracer:
        return traces.Tracer(self.reading.grid)

    def value(self, tree: Iterable[int]) -> Value:
        return self.as_asked(language.evaluate(self.reading.grid, self.items(tree)))

    def as_asked(self, value: Value) -> Value:
        """In the unit that the question asks for."""
        if (unit := self.faults.asked_unit) and (number := matching.as_number(value)):
            return conventions.converted(number, unit) or value
        return value

    @functools.cached_property
    def faults(self) -> Faults:
        return Faults(self.reading, self.problem.question)

    def solution(self, tree: Tree, probability: float) -> Solution:
        return self.solution_of(self.items(tree), probability, tree)

    def solution_of(
        self, items: Sequence[str | Leaf], probability: float = 1, tree: Tree = ()
    ) -> Solution:
        """A program whose result is none of the problem's choices has no value."""
        grid, root = self.reading.grid, self.tracer.run(items)
        expression, steps, used = explanation.explain(grid, root)
        empty = Solution(None, expression, probability, None, tree, None, steps, used)
        if fault := self.faults.of(root):
            return empty._replace(reasons=(fault,), refused=True)
        found = language.as_answer(root.result)
        result = self.as_asked(found)
        if result is not found and (number := matching.as_number(result)):
            empty = empty._replace(steps=(*steps, f"In the unit that is asked for: {number.shown}"))
        if result is not None and self.problem.choices:
            result = self.option(result)
        return empty if result is None else _with_result(empty, result)

    @functools.cached_property
    def wanted(self) -> matching.Wanted:
        return matching.Wanted(self.problem, self.reading.grid)

    @property
    def answer(self) -> Value:
        return self.wanted.value

    def is_answer(self, value: Value) -> bool:
        return self.wanted.is_met_by(value)

    def option(self, value: quantities.Quantity | str) -> str | None:
        """The one of the problem's choices that says this."""
        return matching.choice(value, self.problem.choices or ())

    def is_reached_by(self, tree: Iterable[int]) -> bool:
        return self.is_answer(self.value(tree))

    def is_solved_by(self, solution: Solution) -> bool:
        """Where the problem has no answer, only a solution that gives none is right."""
        if solution.answer is None or self.answer is None:
            return solution.answer is self.answer
        if self.wanted.rule:
            return self.wanted.rule.accepts(solution.items)
        return self.is_answer(cells.parse(solution.answer) or solution.answer)


def _with_result(solution: Solution, result: quantities.Quantity | str) -> Solution:
    """A cell that is only a number is given as one. Any other is given as it is written."""
    number, items = matching.as_number(result), matching.items(result)
    if number and (not isinstance(result, str) or cells.parse(result)):
        return solution._replace(
            answer=number.plain, value=number.value, shown=number.shown, items=items
        )
    text = str(result)
    return solution._replace(answer=text, value=text, shown=text, items=items)
