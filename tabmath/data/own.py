"""A user's own problems, in a CSV, JSON Lines or JSON file."""

import re
from pathlib import Path
from typing import Any

from tabmath import limits
from tabmath.data import csv_files, decimal_marks, files
from tabmath.problems import ROUNDED, Problem

_REQUIRED = ("question", "answer")
_OPTIONAL = ("equation", "table", "table_title", "choices", "unit", "solution")
_IN_QUESTION = re.compile(r"(?<![\d,(])\d+,\d\d?(?!,?\d)")  # 3,5 but not 1,250, 1,2,3 or (3,5).


def read(path: str | Path) -> list[Problem]:
    """Each needs a question and an answer. Without an `id`, problems are numbered from 1."""
    path = Path(path).expanduser()
    readers = {".csv": _csv, ".tsv": _csv, ".jsonl": _json_lines, ".json": _json}
    if path.suffix.lower() not in readers:
        raise ValueError(f"The name of {path} must end in one of {', '.join(readers)}.")
    limits.check_file(path)
    records = readers[path.suffix.lower()](path)
    problems: dict[str, Problem] = {}
    for number, (place, record) in enumerate(records.items(), 1):
        try:
            problem = _to_problem(record, number)
            if problems.setdefault(str(problem.pid), problem) is not problem:
                raise ValueError(f"An earlier problem has the id {problem.pid} too.")
        except ValueError as error:
            raise ValueError(f"{path}, {place}: {error}") from error
    if not problems:
        raise ValueError(f"{path} holds no problems.")
    return list(problems.values())


def _to_problem(record: Any, number: int) -> Problem:
    if not isinstance(record, dict):
        raise ValueError("It must be an object with a question and an answer.")
    filled = {
        key: cell
        for key, cell in record.items()
        if cell is not None and str(cell) not in ("", "nan")
    }
    cells = {key.strip().lower(): cell for key, cell in filled.items()}
    if missing := [name for name in _REQUIRED if name not in cells]:
        raise ValueError(f"It has no {missing[0]}.")
    fields = {name: cells.get(name) for name in (*_REQUIRED, *_OPTIONAL)}
    if isinstance(fields["choices"], str):
        fields["choices"] = [choice.strip() for choice in fields["choices"].split("|")]
    fields["ques_type"] = "multi_choice" if fields["choices"] else "free_text"
    return Problem.from_record(fields | {"pid": str(cells.get("id", number)), "ans_type": ROUNDED})


def _csv(path: Path) -> dict[str, Any]:
    records, separator = csv_files.read_records(path, _REQUIRED)
    rows = {f"line {line}": row for line, row in records.items()}
    # An option must stay as it is written, and (3,4) is a pair.
    amounts = {p: r for p, r in rows.items() if not r.get("choices") and r["answer"][0] != "("}
    written = [row["answer"] for row in amounts.values()]
    try:
        (answers,) = decimal_marks.with_points([written], separator)
    except ValueError as error:
        raise ValueError(f"{path}: the answer {error}") from error
    # Such files are often typed by several hands, so one answer's mark settles nothing else.
    has_commas = bool(decimal_marks.numbers(written, decimal_marks.COMMA))
    for (place, row), answer in zip(amounts.items(), answers, strict=True):
        doubts = _IN_QUESTION.findall(row["question"]) if separator == ";" else []
        if has_commas:
            doubts += decimal_marks.numbers([row["answer"]], decimal_marks.EITHER)
            doubts += decimal_marks.numbers([answer], decimal_marks.COMMA)  # Beside a list.
            doubts += re.findall(r"\d+,\d+", row["question"])
        if doubts:
            raise ValueError(
                f"{path}, {place}: {doubts[0]} is ambiguous, since the file may have decimal "
                "commas. Write decimals with a point, and lists with spaces."
            )
        row["answer"] = answer
    return rows


def _json_lines(path: Path) -> dict[str, Any]:
    lines = enumerate(path.read_bytes().splitlines(), 1)
    return {
        f"line {n}": files.parse_json(line, f"{path}, line {n}")
        for n, line in lines
        if line.strip()
    }


def _json(path: Path) -> dict[str, Any]:
    """A list of problems, or an object that maps ids to them."""
    match files.parse_json(path.read_bytes(), str(path)):
        case list(records):
            return {f"problem {number}": record for number, record in enumerate(records, 1)}
        case {"question": dict(questions), "answer": dict()} as frame:  # As pandas writes one.
            columns = {name: cells for name, cells in frame.items() if isinstance(cells, dict)}
            rows = ({name: cells.get(i) for name, cells in columns.items()} for i in questions)
            return {f"problem {number}": row for number, row in enumerate(rows, 1)}
        case dict(records) if all(isinstance(record, dict) for record in records.values()):
            return {f"problem {pid}": record | {"id": pid} for pid, record in records.items()}
    raise ValueError(f"{path} must hold a list of problems, or an object that maps ids to them.")
