"""Answering a file of questions. One that cannot be asked gets a reason, and stops no other."""

import collections
import itertools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from tabmath import lbf, progress
from tabmath.data.question_files import Asked
from tabmath.evaluation import questions
from tabmath.evaluation.outcomes import Outcome
from tabmath.problems import Problem
from tabmath.reports import sheets
from tabmath.training.atomic_files import write_atomically

ADDED = ("prediction", "shown", "probability", "confident", "expression", "reason", "error")
_AT_ONCE = 512
_CSV, _JSON_LINES = ".csv", ".jsonl"

type Solve = Callable[[Sequence[Problem]], list[Outcome]]
type Row = dict[str, Any]


def answer(
    asked: Sequence[Asked],
    ckpt: str | None,
    solving: Callable[["lbf.Solver"], Solve],
    cache_dir: Path | None = None,
) -> list[Row]:
    """Each one's own columns and then those of `ADDED`, in order.

    Without `ckpt`, each goes to the shipped solver that suits it.
    """
    results: dict[int, Row] = {}
    by_solver = collections.defaultdict[str, dict[int, Problem]](dict)
    for index, (_, _, problem) in enumerate(asked):
        try:
            if isinstance(problem, ValueError):
                raise problem
            folder = ckpt or questions.shipped_solver(problem.question, bool(problem.table))
            by_solver[folder][index] = problem
        except ValueError as error:
            results[index] = _columns(error, asked[index].place)
    with progress.bar(desc="Solving", total=len(asked), initial=len(results), delay=5) as bar:
        for folder, problems in by_solver.items():
            solver = lbf.Solver.load(folder, cache_dir)
            solve = solving(solver)
            for some in itertools.batched(problems.items(), _AT_ONCE):
                for index, outcome in _outcomes(solver, solve, dict(some)):
                    results[index] = _columns(outcome, asked[index].place)
                bar.update(len(some))
    return [_own_columns(each.record) | results[index] for index, each in enumerate(asked)]


def _outcomes(
    solver: "lbf.Solver", solve: Solve, problems: dict[int, Problem]
) -> Iterator[tuple[int, Outcome | ValueError]]:
    """A fault that is no question's own, such as a server's, is raised."""
    try:
        yield from zip(problems, solve([*problems.values()]), strict=True)
    except ValueError:
        faults = {index: e for index in problems if (e := _fault(solver, problems[index]))}
        if not faults:
            raise
        yield from faults.items()
        yield from _outcomes(solver, solve, {i: problems[i] for i in problems if i not in faults})


def _fault(solver: "lbf.Solver", problem: Problem) -> ValueError | None:
    try:
        solver.read_or_refuse(problem)
    except ValueError as error:
        return ValueError(error.__cause__)  # Without the problem's name.
    return None


def _columns(outcome: Outcome | ValueError, place: str) -> Row:
    if isinstance(outcome, ValueError):
        error = f"{place}: {str(outcome).removeprefix(f'{place}: ')}"
        return dict.fromkeys(ADDED) | {"confident": False, "error": error}
    best = outcome.best
    is_measured = not best.refused and best is outcome.solver  # Nothing measures a model's answer.
    return {
        "prediction": best.answer,
        "shown": best.shown or best.answer,
        "probability": int(best.probability * 10_000) / 10_000 if is_measured else None,
        "confident": best.confident,
        "expression": None if best.answer is None else best.expression,
        "reason": " ".join(best.reasons) or None,
        "error": None,
    }


def _own_columns(record: Row) -> Row:
    """One that is named like ours is renamed, and never lost."""
    kept = {}
    for name, cell in record.items():
        new = name
        while new in ADDED or (new != name and new in record):
            new = f"input_{new}"
        kept[new] = cell
    return kept


def check_output(path: Path, inputs: Sequence[str | None]) -> None:
    """Before any work is done."""
    if path.suffix.lower() not in (_CSV, _JSON_LINES):
        raise ValueError(f"The name of --output must end in {_CSV} or {_JSON_LINES}.")
    if not path.parent.is_dir():
        raise ValueError(f"There is no folder {path.parent}, which --output names.")
    if path.exists() and any(path.samefile(Path(each).expanduser()) for each in inputs if each):
        raise ValueError(f"--output would replace {path}, which is being read. Name another file.")


def write(path: Path, rows: Sequence[Row]) -> None:
    if path.suffix.lower() == _JSON_LINES:
        text = sheets.as_json_lines(rows)
    else:
        own = dict.fromkeys(name for row in rows for name in row if name not in ADDED)
        # Without the byte-order mark, Excel does not take it for UTF-8.
        text = "\ufeff" + sheets.records_as_csv(rows, [*own, *ADDED])
    write_atomically(path, text.encode(errors="backslashreplace"))
