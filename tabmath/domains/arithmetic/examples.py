"""A plain problem as it is read: words, operands, an exact answer and perhaps a gold tree."""

import collections
import dataclasses
import functools
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import ClassVar, NamedTuple

from tabmath import equations, numerals
from tabmath.domains import tolerances
from tabmath.domains.arithmetic import cues, explanation, features, reader
from tabmath.domains.arithmetic.operators import FIRST_OPERAND
from tabmath.domains.programs import PAD, Tree, largest_explored
from tabmath.domains.solutions import Solution
from tabmath.equations import OPERATORS, Expression
from tabmath.numerals import questions
from tabmath.problems import ROUNDED, Problem

MAX_TREE_SIZE = largest_explored(reader.MAX_NUMBERS)


class Operand(NamedTuple):
    value: Fraction
    text: str
    needs_cue: bool = False  # A constant written as 60?, for questions whose words call for it.


@dataclasses.dataclass(frozen=True)
class Example:
    is_synthetic: ClassVar[bool] = False

    problem: Problem
    reading: reader.Reading
    constants: tuple[Operand, ...]

    @classmethod
    def read(cls, problem: Problem, constants: Sequence[str]) -> "Example":
        """Raises a ValueError that says why, if the solver cannot take the problem."""
        if problem.table:
            raise ValueError("The problem has a table, and this solver reads only text.")
        operands = read_constants(tuple(constants))
        return cls(problem, reader.read(problem.question, takes_cues(operands)), operands)

    @functools.cached_property
    def cues(self) -> dict[Fraction, str]:
        return cues.of(self.reading)

    @functools.cached_property
    def operands(self) -> tuple[Operand, ...]:
        return (*self.constants, *(Operand(slot.value, slot.text) for slot in self.reading.slots))

    @functools.cached_property
    def answer(self) -> Fraction | None:
        """None if it is not one number."""
        parse = questions.parse_with_unit if self.problem.ans_type == ROUNDED else questions.parse
        value = parse(self.problem.answer or "")
        return value if value is not None and abs(value) <= equations.LARGEST else None

    @functools.cached_property
    def places(self) -> int:
        """How many decimals the answer has, as a number and not a percentage."""
        written = tolerances.decimals(self.problem)
        return written and written + 2 * ("%" in str(self.problem.answer))

    @property
    def tolerance(self) -> Fraction:
        return tolerances.tolerance(self.problem, self.places)

    def is_answer(self, value: Fraction | None) -> bool:
        return equations.reaches(value, self.answer, self.tolerance)

    @functools.cached_property
    def _parsed(self) -> Expression | None:
        try:
            return equations.parse(self.problem.equation or "")
        except ValueError:
            return None

    @functools.cached_property
    def gold(self) -> Expression | None:
        """The gold equation, if there is one and it reaches the answer."""
        value = equations.value(self._parsed) if self._parsed else None
        return self._parsed if self.is_answer(value) else None

    @functools.cached_property
    def gold_tree(self) -> Tree | None:
        """The gold equation as tokens, if the operands can write it."""
        if not self.gold:
            return None
        tree = _to_tokens(self.gold, self.operands, len(self.constants))
        return tree if tree and len(tree) <= MAX_TREE_SIZE else None

    @property
    def gold_fault(self) -> str | None:
        """Why the problem's equation cannot be learned from."""
        if not self.problem.equation or self.gold_tree:
            return None
        if not self._parsed:
            return "The gold equation is not an expression."
        if not self.gold:
            return "The gold equation misses the answer."
        if len(self.gold) > MAX_TREE_SIZE:
            return f"The gold equation has more than {MAX_TREE_SIZE} tokens."
        return "The gold equation needs a number that is neither in the question nor a constant."

    def tokens(self, with_features: bool) -> Iterable[str]:
        return (token for row in features.with_words(self.reading, with_features) for token in row)

    def solution(self, tree: Tree, probability: float) -> Solution:
        terms = [x if isinstance(x, str) else (x.value, x.text) for x in self.items(tree)]
        value, answer, shown, steps = explanation.work_out(terms)
        return Solution(answer, self.text(tree), probability, value, tree, shown, steps)

    def items(self, tree: Iterable[int]) -> list[str | Operand]:
        vocabulary: tuple[str | Operand, ...] = (*OPERATORS, *self.operands)
        return [vocabulary[token] for token in tree if token != PAD]

    def expression(self, tree: Iterable[int]) -> Expression:
        return tuple(item if isinstance(item, str) else item.value for item in self.items(tree))

    def text(self, tree: Iterable[int]) -> str:
        return equations.to_text(self.items(tree), lambda operand: operand.text)

    def is_reached_by(self, tree: Iterable[int]) -> bool:
        return self.is_answer(equations.value(self.expression(tree)))

    def is_solved_by(self, solution: Solution) -> bool:
        return isinstance(solution.value, Fraction) and self.is_answer(solution.value)

    def mark(self, tree: Sequence[int]) -> str:
        """right; wrong; or spurious, if the value is right and the function is not the gold one."""
        if not self.is_reached_by(tree):
            return "wrong"
        if not self.gold:
            return "right"
        # An equation does not say whether its 2 is the question's or the constant.
        fixed = {c.value for c in self.constants if not c.needs_cue}
        variables = {slot.value for slot in self.reading.slots} - fixed
        gold = self.expression(self.gold_tree) if self.gold_tree else self.gold
        same = equations.same_function(gold, self.expression(tree), variables)
        return "right" if same else "spurious"


@functools.cache
def read_constants(texts: tuple[str, ...]) -> tuple[Operand, ...]:
    constants = []
    for text in texts:
        digits = text.strip().removesuffix("?")
        if not (number := numerals.parse_number(digits)):
            raise ValueError(f"The constant {text!r} is not a number.")
        needs_cue = "?" in text
        if needs_cue and number.value not in cues.CONSTANTS:
            known = ", ".join(map(equations.number_text, cues.CONSTANTS))
            raise ValueError(f"No words cue the constant {text!r}. They cue {known}.")
        constants.append(Operand(number.value, digits, needs_cue))
    return tuple(constants)


def takes_cues(constants: Iterable[Operand]) -> bool:
    """A solver with no cued constant keeps the plainer reading and prices that it began with."""
    return any(constant.needs_cue for constant in constants)


def _to_tokens(gold: Expression, operands: Sequence[Operand], constants: int) -> Tree | None:
    """None if the operands, of which the first few are constants, cannot write it."""
    values = [operand.value for operand in operands]
    written_as_ratios = {each.value for each in operands if "/" in each.text or "%" in each.text}

    # Each subtree becomes its own items, and those items in terms of the operands.
    def leaf(value: Fraction) -> tuple[Expression, Expression | None]:
        return (value,), (value,) if value in values else None

    def branch(sign: str, left: tuple, right: tuple) -> tuple[Expression, Expression | None]:
        items = (sign, *left[0], *right[0])
        value = equations.value(items)
        parts = (sign, *left[1], *right[1]) if left[1] and right[1] else None
        # The question's 1/3 or 2 1/3 is one number, even where its digits are at hand too.
        shape = "".join(item if isinstance(item, str) else "n" for item in items)
        whole = not parts or (shape in ("/nn", "+n/nn") and value in written_as_ratios)
        return items, (value,) if whole and value is not None and value in values else parts

    uses: collections.Counter[int] = collections.Counter()

    def token(item: str | Fraction) -> int:
        if isinstance(item, str):
            return OPERATORS.index(item)
        # Equal numbers are taken in turn, the question's before the constant. A cued constant
        # stands only for a number that the question lacks.
        matches = (index for index, value in enumerate(values) if value == item)
        index = min(matches, key=lambda i: (operands[i].needs_cue, uses[i], i < constants))
        uses[index] += 1
        return FIRST_OPERAND + index

    expression = equations.fold(gold, leaf, branch)[1]
    return tuple(map(token, expression)) if expression else None
