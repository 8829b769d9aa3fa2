"""Whose answer is given, where a solver and a language model each have one."""

import dataclasses
from collections.abc import Sequence

from tabmath.domains.solutions import NO_ANSWER, Solution
from tabmath.llm import Reply
from tabmath.problems import Problem
from tabmath.reports import solutions as reports

# The model's answer wins if the solver gives it this share of its own answer's probability,
CLOSE_BEHIND = 0.5
# or if the solver's own answer has less probability than this.
VERY_UNSURE = 0.05

_TAKEN = {
    "close_behind": "It is the model's, and the solver ranks it close behind its own.",
    "very_unsure": "It is the model's, since the solver's own is very unlikely.",
}


def is_unsure(solutions: Sequence[Solution]) -> bool:
    """The fault behind a refusal would stop a model's program too, or be passed over."""
    return not (solutions and (solutions[0].confident or solutions[0].refused))


@dataclasses.dataclass(frozen=True)
class Outcome:
    """What became of one question. It prints as `tabmath solve` does."""

    problem: Problem = dataclasses.field(repr=False)
    solutions: Sequence[Solution]  # The solver's, best first.
    model: Solution | None = None  # The model's program as it was run, if it was asked.
    prompt: str | None = dataclasses.field(default=None, repr=False)  # All that it was sent.
    reply: Reply | None = None

    @property
    def solver(self) -> Solution:
        return self.solutions[0] if self.solutions else NO_ANSWER

    @property
    def best(self) -> Solution:
        """The answer to give."""
        if self.model and self.case in _TAKEN:
            return self.model._replace(reasons=(_TAKEN[self.case],))
        return self.solver

    @property
    def candidate(self) -> Solution | None:
        """The one of the solver's answers that has the model's value."""
        value = self.model and self.model.value
        return next((e for e in self.solutions if value is not None and e.value == value), None)

    @property
    def case(self) -> str:
        """The model's answer wins for close_behind and very_unsure, and else the solver's."""
        solver, candidate = self.solver, self.candidate
        if not self.model:
            return "refused" if solver.refused else "sure"
        if self.model.value is None:
            return "no_value"
        if candidate is solver:
            return "agreed"
        if candidate and candidate.probability >= CLOSE_BEHIND * solver.probability:
            return "close_behind"
        # A finding of no answer stands, since a model under a grammar always writes something.
        finds_none = bool(self.solutions) and solver.value is None
        return "very_unsure" if solver.probability < VERY_UNSURE and not finds_none else "differed"

    def __str__(self) -> str:
        if self.model and self.case in _TAKEN:
            return reports.of_model(self.best, self.solver)
        text = reports.of_solver(self.problem, self.solutions)
        return f"{text}\n{reports.second_opinion(self.model, self.solver)}" if self.model else text
