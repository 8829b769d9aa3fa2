"""Getting ready to answer questions: picking a solver, and reading a table while that loads."""

import concurrent.futures
import contextlib
import importlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from tabmath import lbf, shipped
from tabmath.data import files, table_files
from tabmath.problems import Problem
from tabmath.reports import terminal
from tabmath.training import process

_LARGE_BYTES = 1_000_000  # A smaller file is read at once, so that a fault waits for nothing.
_HEAD_CHARACTERS = 2000
_CHINESE = re.compile(r"[\u4e00-\u9fff]")
# An English question may have Chinese names in it, but hardly lacks all of these.
_ENGLISH = re.compile(
    r"(?i)\b(how|what|which|who|when|where|the|of|is|are|was|has|do|does|and|in|for|total)\b",
    re.ASCII,
)


def shipped_solver(question: str, has_table: bool) -> str:
    """The folder of the one that suits the problem."""
    if not _CHINESE.search(question) or _ENGLISH.search(question):
        return str(shipped.solver("tables" if has_table else "english"))
    if has_table:
        raise ValueError(
            "The question is in Chinese, and tabmath's solver for tables reads only English. "
            "Ask in English, or give a solver of your own with --ckpt."
        )
    try:
        return str(shipped.solver("math23k"))
    except ValueError as error:
        raise ValueError(f"The question is in Chinese, which needs --ckpt. {error}") from None


@contextlib.contextmanager
def keeping_programs(cache_dir: str | None) -> Iterator[None]:
    """It sets JAX up too, so it is for a process's owner."""
    from tabmath.networks import compiled  # It imports JAX, which a mistake should not wait for.

    process.set_up_jax(cache_dir)
    with compiled.kept_in(cache_dir):
        yield


def checked_table(path: str, sheet: str | None) -> str:
    """For many questions, each of which would otherwise meet the same fault."""
    from tabmath.tables import grid

    table = table_files.read(path, sheet)
    with files.naming(path):
        grid.read_all(table)
    return table


class Question:
    """From `solve`'s flags. A large table is read on a thread, from now until `prepare` ends."""

    def __init__(
        self,
        question: str,
        table: str | None = None,
        sheet: str | None = None,
        choices: Sequence[str] | None = None,
    ) -> None:
        self.text = question
        self._choices = [terminal.typed(choice) for choice in choices or ()]
        self._head: str | None = None
        self._reading: concurrent.futures.Future[Problem] | None = None
        if not (table and _is_large(Path(table).expanduser())):
            self._problem = self._read(table, sheet)
            return
        importlib.import_module("numpy")  # Both threads need it, and its imports form cycles.
        threads = concurrent.futures.ThreadPoolExecutor(1)
        self._reading = threads.submit(self._read, table, sheet)
        threads.shutdown(wait=False)

    def prepare(self, ckpt: str, cache_dir: Path) -> tuple["lbf.Solver", Problem]:
        solver = lbf.Solver.load(ckpt, cache_dir)
        if not self._reading:
            return solver, self._problem
        if not self._reading.done():
            # The first rows need the same weights and programs, which can load meanwhile.
            with contextlib.suppress(ValueError):
                solver.solve(Problem(self.text, table=self._head or "Name | Size\nAny | 1"))
        return solver, self._reading.result()

    def _read(self, path: str | None, sheet: str | None) -> Problem:
        table = table_files.read(path, sheet) if path else None
        problem = Problem(self.text, table=table, choices=self._choices)
        if table:
            from tabmath.domains.tables import linking  # A plain problem needs no Arrow.

            self._head = table[:_HEAD_CHARACTERS].rpartition("\n")[0]
            linking.read(problem.question, table)  # What it reads of the table is kept.
        return problem


def _is_large(path: Path) -> bool:
    return path.stat().st_size > _LARGE_BYTES
