"""A problem as the text that each model reads."""

import bisect
from collections.abc import Callable
from typing import NamedTuple

import tokenizers

from tabmath import tables
from tabmath.problems import OPTION_LETTERS, Problem


class Input(NamedTuple):
    text: str
    tokens: list[int]
    rows_cut: int


def unifiedqa(problem: Problem, row_count: int | None = None) -> str:
    """The title, the table's first `row_count` rows and the question, with breaks spelt out."""
    lines = [problem.table_title, *_lines(problem)[:row_count], _question(problem)]
    return "\n".join(filter(None, lines)).replace("\n", " \\n ").strip()


def tapex(problem: Problem, row_count: int | None = None) -> str:
    """The question, then the table's header and first `row_count` rows, in lower case."""
    columns = _columns(problem)
    rows = list(zip(*columns.values(), strict=False))[:row_count]
    header = [f"col : {' | '.join(columns)}"] if columns and row_count != 0 else []
    body = (f"row {number} : {' | '.join(row)}" for number, row in enumerate(rows, 1))
    return " ".join([_question(problem), *header, *body]).strip().lower()


WRITERS: dict[str, Callable[[Problem, int | None], str]] = {"t5": unifiedqa, "bart": tapex}


def read(problem: Problem, family: str, tokenizer: tokenizers.Tokenizer, limit: int) -> Input:
    """Drops the table's last rows until the text fits `limit` tokens, but never the question."""

    def keeping(row_count: int | None, rows_cut: int = 0) -> Input:
        text = WRITERS[family](problem, row_count)
        return Input(text, tokenizer.encode(text).ids, rows_cut)

    whole = keeping(None)
    if len(whole.tokens) <= limit:
        return whole
    body = max(map(len, _columns(problem).values()), default=0)
    count = len(_lines(problem)) if family == "t5" else body
    # A row has at least one token, so no more than `limit` of them can fit.
    counts = range(1, min(count, limit) + 1)
    kept = bisect.bisect_right(counts, limit, key=lambda number: len(keeping(number).tokens))
    return keeping(kept, max(count - kept, bool(problem.table)))


def _columns(problem: Problem) -> dict[str, list[str]]:
    """From the text, since only some splits have `table_for_pd`, and it can differ."""
    return tables.to_columns(problem.rows) if problem.table else problem.columns


def _lines(problem: Problem) -> list[str]:
    return problem.small_table.splitlines()


def _question(problem: Problem) -> str:
    unit = [f"(Unit: {problem.unit})"] if problem.unit else []
    options = zip(OPTION_LETTERS, problem.choices or (), strict=False)
    return " ".join([problem.question, *unit, *(f"({letter}) {text}" for letter, text in options)])
