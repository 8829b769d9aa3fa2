"""Getting ready to answer one question: its table is read while the solver loads."""

import concurrent.futures
from collections.abc import Sequence

from tabmath import lbf
from tabmath.data import table_files
from tabmath.domains.tables import linking
from tabmath.problems import Problem
from tabmath.reports import terminal

_HEAD_START = 0.05  # Seconds, in which most faults of a file show.
_STAND_IN = "Name | Size\nAny | 1"  # The networks are traced on it while a large table is read.


def prepare(
    ckpt: str,
    question: str,
    table: str | None = None,
    sheet: str | None = None,
    choices: Sequence[str] | None = None,
    cache_dir: str | None = None,
) -> tuple["lbf.Solver", Problem]:
    """From `solve`'s flags. It has JAX keep compiled steps, so it is for a process's owner."""
    if (choices or sheet) and not table:
        raise ValueError("--choices and --sheet need --table.")
    with concurrent.futures.ThreadPoolExecutor(1) as threads:
        reading = threads.submit(_problem, question, table, sheet, choices)
        _raise_any_fault(reading, _HEAD_START)
        from tabmath.training import process  # It imports JAX, which a mistake should not wait for.

        _raise_any_fault(reading, 0)
        process.keep_compiled_steps(cache_dir)  # One question needs no more set-up.
        solver = lbf.Solver.load(ckpt)
        if not reading.done() and solver.domain.name == "tables":
            solver.solve(Problem(terminal.typed(question), table=_STAND_IN))
        return solver, reading.result()


def _problem(
    question: str, path: str | None, sheet: str | None, choices: Sequence[str] | None
) -> Problem:
    table = table_files.read(path, sheet) if path else None
    options = [terminal.typed(choice) for choice in choices or ()]
    problem = Problem(terminal.typed(question), table=table, choices=options)
    if problem.table:
        linking.read(problem.question, problem.table)  # What it reads of the table is kept.
    return problem


def _raise_any_fault(reading: concurrent.futures.Future[Problem], seconds: float) -> None:
    if concurrent.futures.wait([reading], seconds).done:
        reading.result()
