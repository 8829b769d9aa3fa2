"""A solver's answers to one question, as text."""

from collections.abc import Sequence

from tabmath.domains import Solution
from tabmath.problems import Problem
from tabmath.tables import grid

_MOST_CELLS = 24
_WORTH_SHOWING = 0.02


def listed(solutions: Sequence[Solution]) -> str:
    """The best answer, and then every expression with its probability."""
    if not solutions:
        raise ValueError("None of the solver's best expressions has a value.")
    lines = (f"{each.probability:7.1%}  {each.expression} = {each.answer}" for each in solutions)
    return "\n".join([f"Answer: {solutions[0].answer}", *lines])


def with_steps(problem: Problem, solutions: Sequence[Solution]) -> str:
    """The best answer with its confidence, steps and cells, and then any likely others."""
    best, *others = solutions
    if best.answer is None:
        among = " that is among the choices" if problem.choices else ""
        return (
            f"Answer: none\nConfidence: low (0%). The solver finds no answer{among} in this table."
        )
    percent = min(int(100 * best.probability), 99)
    doubt = f"low ({percent}%). Check the steps: the table may not answer this question."
    lines = [
        f"Answer: {best.shown}",
        f"Confidence: {f'high ({percent}%)' if best.confident else doubt}",
    ]
    lines += ["Steps:", *(f"  {number}. {step}" for number, step in enumerate(best.steps, 1))]
    cells = list(
        dict.fromkeys(map(grid.read(str(problem.table)).describe, best.cells[:_MOST_CELLS]))
    )
    if len(best.cells) > _MOST_CELLS:
        cells.append(f"and {len(best.cells) - _MOST_CELLS:,} more")
    lines += ["Cells used:", *(f"  {cell}" for cell in cells or ["none"])]
    likely = (each for each in others if each.probability >= _WORTH_SHOWING)
    lines += [f"Or else ({e.probability:.0%}): {e.shown}, from {e.expression}" for e in likely]
    return "\n".join(lines)
