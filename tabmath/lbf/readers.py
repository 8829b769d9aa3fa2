"""Reading problems for a solver, which takes either plain ones or those with a table."""

from collections.abc import Sequence
from typing import NamedTuple

from tabmath.lbf.examples import Example, read_constants
from tabmath.lbf.tabular.examples import TableExample
from tabmath.problems import Problem

type AnyExample = Example | TableExample


class Reader(NamedTuple):
    constants: Sequence[str]  # Numbers; or, for tables, pairs of labels.
    tables: bool = False

    def read(self, problem: Problem) -> AnyExample:
        return (TableExample if self.tables else Example).read(problem, self.constants)

    def usable(self, problem: Problem) -> AnyExample | str:
        """The example, or else why the problem cannot be trained on or scored."""
        if not self.tables:
            read_constants(tuple(self.constants))  # A bad constant is no fault of the problem's.
        try:
            example = self.read(problem)
        except ValueError as error:
            return str(error)
        fault = "It has no answer." if self.tables else "The answer is not one number."
        return fault if example.answer is None else example

    def check_any_usable(self, problems: Sequence[Problem], part: str) -> None:
        if all(isinstance(self.usable(problem), str) for problem in problems):
            why = f" {problems[0].name}: {self.usable(problems[0])}" if problems else ""
            raise ValueError(f"No problem of {part} can be used.{why}")
