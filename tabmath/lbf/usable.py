"""Which problems a solver can be trained on or scored on."""

from collections.abc import Sequence

from tabmath.domains import Domain, Example
from tabmath.problems import Problem


def read(domain: Domain, problem: Problem, needs_answer: bool = True) -> Example | str:
    """The example, or else why the problem cannot be used."""
    try:
        example = domain.read(problem)
    except ValueError as error:
        return str(error)
    return domain.unusable_answer if needs_answer and example.answer is None else example


def check_any(domain: Domain, problems: Sequence[Problem], part: str) -> None:
    if all(isinstance(read(domain, problem), str) for problem in problems):
        why = f" {problems[0].name}: {read(domain, problems[0])}" if problems else ""
        raise ValueError(f"No problem of {part} can be used.{why}")
