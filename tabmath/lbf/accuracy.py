"""Answer accuracy, as the LBF paper defines it."""

from collections.abc import Sequence
from typing import NamedTuple

from tabmath.domains import Example, Solution
from tabmath.lbf import usable
from tabmath.lbf.solver import Solver
from tabmath.problems import Problem

TOPS = (1, 3, 5)


class Attempt(NamedTuple):
    problem: Problem
    example: Example | str  # Or else why the problem cannot be used.
    beam: list[Solution]

    def verdicts(self, top: int | None = None) -> list[bool]:
        """Whether each tree, or each of the first `top`, reaches the answer."""
        if isinstance(self.example, str):
            return []
        if not self.beam:
            return [self.example.answer is None]
        return [self.example.is_solved_by(each) for each in self.beam[:top]]

    def right(self, top: int = 1) -> int:
        """How many of the first `top` trees reach the answer."""
        return sum(self.verdicts(top))


def attempt(
    solver: Solver, problems: Sequence[Problem], beam_size: int | None = None
) -> list[Attempt]:
    """One for every problem. Those that cannot be used have an empty beam, and so are wrong."""
    domain = solver.domain  # One that gives confidence may be right to give no answer.
    read = [usable.read(domain, problem, not domain.gives_confidence) for problem in problems]
    beams = iter(solver.search([each for each in read if not isinstance(each, str)], beam_size))
    return [
        Attempt(problem, each, [] if isinstance(each, str) else next(beams))
        for problem, each in zip(problems, read, strict=True)
    ]


def calibrate(solver: Solver, problems: Sequence[Problem]) -> list[Attempt]:
    """Fits the solver's ranking and confidence, in place.

    Args:
        solver: Its `value_weights` are replaced. With few problems, they change little.
        problems: With their answers. It must not have been trained on them.

    Returns:
        Its attempts at them, as it then ranks them.
    """
    start, solver.value_weights = solver.value_weights, None
    attempts = attempt(solver, problems)
    judged = ((each.beam, each.verdicts()) for each in attempts)
    solver.value_weights = solver.domain.fit_weights(judged, start)
    return [
        a if isinstance(a.example, str) else a._replace(beam=solver.rank(a.example, a.beam))
        for a in attempts
    ]


def accuracies(attempts: Sequence[Attempt], beam_size: int = 5) -> dict[str, float]:
    """Acc@k in percent: the share of all the top k trees that are right, so it falls with k."""
    return {
        f"acc@{top}": 100 * sum(each.right(top) for each in attempts) / (top * len(attempts))
        for top in TOPS
        if top <= beam_size
    }
