"""Limits on any input. They are far above real problems, and keep a mistake from taking hours."""

from pathlib import Path

FILE_BYTES = 1_000_000_000
TABLE_FILE_BYTES = 2_000_000
TEXT_CHARACTERS = 100_000
SOLVER_QUESTION_CHARACTERS = 2000
LISTED_CELLS = TRACED_CELLS = 2000  # In an answer; and in `Solution.cells`, for each step.
TAKEN_APART = 100_000  # Different cells of a column, for a part such as the second number.
PROGRAM_CHARACTERS, PROGRAM_DEPTH = 1000, 30
TABLE_CHARACTERS = TABLE_CELLS = 1_000_000


def check(count: int, limit: int, things: str, whole: str = "question") -> None:
    if count > limit:
        raise ValueError(f"The {whole} has {count:,} {things}; the limit is {limit:,}.")


def check_file(path: Path, limit: int = FILE_BYTES) -> None:
    check(path.stat().st_size, limit, "bytes", f"file {path}")
