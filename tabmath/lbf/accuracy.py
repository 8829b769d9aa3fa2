"""Answer accuracy, as the LBF paper defines it."""

from collections.abc import Sequence
from typing import NamedTuple

from tabmath.domains import Example, Solution
from tabmath.lbf import ranking, usable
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
    read = [_read(solver, problem) for problem in problems]
    if not ranking.keeps_order(solver.domain, solver.value_weights):  # The paper refuses nothing.
        read = [_unless_refused(solver, each) for each in read]
    beams = iter(solver.search([each for each in read if not isinstance(each, str)], beam_size))
    return [
        Attempt(problem, each, [] if isinstance(each, str) else next(beams))
        for problem, each in zip(problems, read, strict=True)
    ]


def calibrate(
    solver: Solver, problems: Sequence[Problem], training: Sequence[Problem] = ()
) -> list[Attempt]:
    """Fits the solver's ranking and confidence, in place.

    Args:
        solver: Its `value_weights` are replaced. With few problems, they change little.
        problems: With their answers. It must not have been trained on them.
        training: What it was trained on. Plain problems that are worded like one of these are
            left out of the fit, since they would flatter it.

    Returns:
        Its attempts at the problems, as it then ranks them.
    """
    return fit(solver, problems, solver.domain.calibration_problems(problems, training))


def fit(solver: Solver, problems: Sequence[Problem], fitted_on: Sequence[Problem]) -> list[Attempt]:
    """`calibrate`, on what the domain's `calibration_problems` gave."""
    domain, vocabulary = solver.domain, solver.vocabulary
    read = {problem: _read(solver, problem) for problem in (*problems, *fitted_on)}
    answered = [read[problem] for problem in problems if problem.answer is not None]
    refusals = [domain.refusals(each, vocabulary) for each in answered if not isinstance(each, str)]
    solver.value_weights = (solver.value_weights or {}) | ranking.waivers(refusals)

    read = {problem: _unless_refused(solver, each) for problem, each in read.items()}
    examples = {problem: each for problem, each in read.items() if not isinstance(each, str)}
    decoded = zip(examples.items(), solver.decode([*examples.values()]), strict=True)
    described = {p: Attempt(p, e, domain.describe(e, beam, vocabulary)) for (p, e), beam in decoded}
    judged = [(each.beam, each.verdicts()) for each in map(described.get, fitted_on) if each]
    solver.value_weights = ranking.fit(domain, judged, solver.value_weights)
    return [
        Attempt(p, read[p], solver.rank(examples[p], described[p].beam) if p in examples else [])
        for p in problems
    ]


def _read(solver: Solver, problem: Problem) -> Example | str:
    needs_answer = problem.answer is not None and not solver.domain.finds_no_answer
    return usable.read(solver.domain, problem, needs_answer)


def _unless_refused(solver: Solver, read: Example | str) -> Example | str:
    return read if isinstance(read, str) else solver.refusal(read) or read


def accuracies(attempts: Sequence[Attempt], beam_size: int = 5) -> dict[str, float]:
    """Acc@k in percent: the share of all the top k trees that are right, so it falls with k."""
    return {
        f"acc@{top}": 100 * sum(each.right(top) for each in attempts) / (top * len(attempts))
        for top in TOPS
        if top <= beam_size
    }
