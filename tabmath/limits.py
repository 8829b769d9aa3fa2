"""Limits on any input. They are far above real problems, and keep a mistake from taking hours."""

from pathlib import Path

FILE_BYTES = 1_000_000_000
TABLE_FILE_BYTES = 1_000_000_000
SHEET_CELLS = 20_000_000  # These pass through Python one by one.
TEXT_CHARACTERS = 100_000
SOLVER_QUESTION_CHARACTERS = 2000
LISTED_CELLS = TRACED_CELLS = 2000  # In an answer; and in `Solution.cells`, for each step.
TAKEN_APART = 20_000  # Different cells of a column, for a part such as the second number.
PROGRAM_CHARACTERS, PROGRAM_DEPTH = 1000, 30
TABLE_CHARACTERS = TABLE_CELLS = 1_000_000  # As lists, a picture, or a language model's input.
# For the solver for tables. Text has " | " where a file has one separator.
LARGE_TABLE_CHARACTERS, LARGE_TABLE_CELLS = 1_500_000_000, 250_000_000
LARGE_TABLE_COLUMNS = 16_384  # A spreadsheet's, since a file may have that many empty ones.


def check(count: int, limit: int, things: str, whole: str = "question") -> None:
    if count > limit:
        raise ValueError(f"The {whole} has {count:,} {things}; the limit is {limit:,}.")


def check_file(path: Path, limit: int = FILE_BYTES) -> None:
    check(path.stat().st_size, limit, "bytes", f"file {path}")


def check_large_table(height: int, width: int) -> None:
    """Of the part that has been read so far."""
    check(height * width, LARGE_TABLE_CELLS, "or more cells", "table")
    check(width, LARGE_TABLE_COLUMNS, "columns", "table")


def check_small_table(table: str) -> None:
    if len(table) > TABLE_CHARACTERS:
        raise ValueError(
            f"The table has {len(table):,} characters; the limit is {TABLE_CHARACTERS:,} for a "
            "language model, a picture or a list of rows. Only the solver for tables takes more."
        )
