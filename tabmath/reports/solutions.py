"""The answers to one question, as text."""

from collections.abc import Iterable, Sequence

from tabmath.domains.solutions import NO_ANSWER, Solution
from tabmath.problems import Problem

_WORTH_SHOWING = 0.02


def of_solver(problem: Problem, solutions: Sequence[Solution]) -> str:
    """The best answer with its confidence and working, or why there is none; then any others."""
    best, *others = solutions or [NO_ANSWER]
    if best.answer is None:
        lines = ["Answer: none", *_why_none(problem, best)]
    else:
        # A table's expression only says its steps again.
        whole = [] if problem.table else [f"Expression: {best.expression} = {best.answer}"]
        lines = [f"Answer: {_shown(best)}", *_confidence(best), *whole, *_working(best)]
    likely = (e for e in others if e.answer is not None and e.probability >= _WORTH_SHOWING)
    return "\n".join([*lines, *(f"Or else ({_chance(e)}): {_with_source(e)}" for e in likely)])


def of_model(model: Solution, solver: Solution) -> str:
    """A model's answer, which has been taken in place of the solver's."""
    lines = [f"Answer: {_shown(model)}", "Confidence: not measured. This is a guess."]
    lines += [*_indented(model.reasons), f"Program: {model.expression}", *_working(model)]
    if solver.answer is None:
        lines.append("The solver finds no answer.")
    else:
        lines.append(f"The solver's answer ({_chance(solver)}): {_with_source(solver)}")
    return "\n".join([*lines, *_indented(solver.reasons)])


def second_opinion(model: Solution, solver: Solution) -> str:
    """What a model made of a question on which the solver's answer stands."""
    if model.value is None:
        return " ".join(["The model gives no answer.", *model.reasons])
    if model.value == solver.value:
        return f"The model agrees, from {model.expression}"
    return f"The model differs: {_with_source(model)}"


def _confidence(best: Solution) -> list[str]:
    if best.confident:
        return [f"Confidence: high ({_chance(best)})"]
    return [f"Confidence: low ({_chance(best)}). This is a guess.", *_indented(best.reasons)]


def _why_none(problem: Problem, best: Solution) -> list[str]:
    among = " that is among the choices" if problem.choices else ""
    where = " in this table" if problem.table else ""
    reasons = list(best.reasons or [f"The solver finds no answer{among}{where}."])
    level = "high" if best.confident else "low"
    return reasons if best.refused else [*reasons, f"Confidence: {level} ({_chance(best)})"]


def _working(solution: Solution) -> list[str]:
    steps = (f"{number}. {step}" for number, step in enumerate(solution.steps, 1))
    parts = {"Steps:": _indented(steps), "Cells used:": _indented(solution.sources)}
    return [line for heading, lines in parts.items() if lines for line in (heading, *lines)]


def _chance(solution: Solution) -> str:
    """Rounded down, so that a guess never shows as 90%, nor any answer as 100%."""
    return f"{min(int(100 * solution.probability), 99)}%"


def _shown(solution: Solution) -> str | None:
    return solution.shown or solution.answer


def _with_source(solution: Solution) -> str:
    return f"{_shown(solution)}, from {solution.expression}"


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]
