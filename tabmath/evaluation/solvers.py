"""Scoring tree solvers: by their beams or, if a tree may say "no answer", by their answers."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tabmath import lbf
from tabmath.data import own, splits
from tabmath.evaluation import beams, comparison, confidence
from tabmath.evaluation.comparison import Report, Result
from tabmath.lbf import accuracy, pictures, usable
from tabmath.problems import Problem
from tabmath.training import checkpoints


def load(folders: Sequence[str], by_trees: bool = False) -> dict[str, lbf.Solver]:
    """Solvers to set side by side, under their names, or their folders if those repeat."""
    loaded = [lbf.Solver.load(folder) for folder in folders]
    if len({solver.domain.name for solver in loaded}) > 1:
        raise ValueError("Solvers for tables and for plain problems must be scored apart.")
    if by_trees and loaded[0].domain.finds_no_answer:
        raise ValueError("A solver for tables always ranks by values.")
    for solver in loaded if by_trees else ():
        solver.value_weights = None
    names = [solver.name for solver in loaded]
    return dict(zip(names if len({*names}) == len(names) else folders, loaded, strict=True))


def problems_for(
    solvers: Mapping[str, lbf.Solver], source: splits.Source, number: int
) -> list[Problem]:
    """The first `number`. Refuses ones that the solvers cannot read, or were trained on."""
    test = source.first("test", source.test(), number)
    usable.check_any(next(iter(solvers.values())).domain, test, source.name_of("test"))
    if source.test_file or "train" not in source.name_of("test").split("_"):
        source.check_unseen(test, {key for each in solvers.values() for key in each.trained_on})
    return test


def digests(solvers: Mapping[str, lbf.Solver], problems: Sequence[Problem]) -> dict[str, str]:
    """By which a run knows its inputs."""
    weights = checkpoints.digest([(each.params, each.value_weights) for each in solvers.values()])
    return {"solvers": weights, "problems": splits.digest(problems)}


def score_solver(
    solver: lbf.Solver,
    problems: Sequence[Problem],
    beam_size: int | None = None,
    name: str | None = None,
) -> Result:
    """Solves each problem, and judges the best answer.

    Args:
        solver: From `lbf.Solver.load` or `lbf.train`.
        problems: With their answers. One that the solver cannot read counts as wrong.
        beam_size: Trees that beam search keeps. By default, the solver's own.
        name: For the result. By default, the solver's.

    Returns:
        The result. Its summary has accuracy against coverage and, but for tables, Acc@k.
    """
    problems = own.read(problems)
    name, pids = name or solver.name, comparison.ids(problems)
    beam_size = solver.beam_size if beam_size is None else beam_size
    attempts = dict(zip(pids, accuracy.attempt(solver, problems, beam_size), strict=True))
    if solver.domain.finds_no_answer:
        result = confidence.result(name, solver, attempts)
    else:
        result = beams.result(name, attempts, beam_size)
        confidence.add_coverage(result, solver, attempts)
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
    if first.domain.finds_no_answer:
        found = confidence.report(scored)
    else:
        found = beams.report(solvers, scored, source.name_of("test"))
        found.details |= confidence.page_details(scored)
        if folder:
            beams.add_training(found, first, train, source.name_of("train"), folder)
    found.details["curves"] = folder and pictures.curves_address(folder)
    return found
