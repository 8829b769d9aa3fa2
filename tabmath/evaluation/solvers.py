"""Scoring tree solvers: by their beams, or, where a domain gives confidence, by their answers."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tabmath import lbf
from tabmath.data import splits
from tabmath.evaluation import beams, comparison, confidence
from tabmath.evaluation.comparison import Report, Result
from tabmath.lbf import accuracy, pictures
from tabmath.problems import Problem


def score_solver(
    solver: lbf.Solver, problems: Sequence[Problem], beam_size: int = 5, name: str | None = None
) -> Result:
    """Solves each problem, and judges the best answer.

    Args:
        solver: From `lbf.Solver.load` or `lbf.train`.
        problems: With their answers. One that the solver cannot read counts as wrong.
        beam_size: Trees that beam search keeps.
        name: For the result. By default, the solver's.

    Returns:
        The result. Its summary has Acc@k or, for tables, accuracy against coverage.
    """
    name, pids = name or solver.name, comparison.ids(problems)
    attempts = dict(zip(pids, accuracy.attempt(solver, problems, beam_size), strict=True))
    if solver.domain.gives_confidence:
        result = confidence.result(name, solver, attempts)
    else:
        result = beams.result(name, attempts, beam_size)
    if seen := splits.count_seen(problems, solver.trained_on):
        result.notes.insert(0, f"{name}: {seen:,} of these questions are in its training part too.")
    return result


def report(
    solvers: Mapping[str, lbf.Solver],
    problems: Sequence[Problem],
    beam_size: int,
    source: splits.Source,
    train: Sequence[Problem] = (),
    folder: Path | None = None,
) -> Report:
    """Scores solvers of one domain, with pictures. `train` is that of the first's run `folder`."""
    scored = [score_solver(solver, problems, beam_size, name) for name, solver in solvers.items()]
    first = next(iter(solvers.values()))
    if first.domain.gives_confidence:
        found = confidence.report(scored)
    else:
        found = beams.report(solvers, scored, source.name_of("test"))
        if folder:
            beams.add_training(found, first, train, source.name_of("train"), folder)
    found.details["curves"] = folder and pictures.curves_address(folder)
    return found
