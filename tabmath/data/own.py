"""A user's own problems, in a CSV, JSON Lines or JSON file."""

import json
import re
from pathlib import Path
from typing import Any

from tabmath import limits
from tabmath.data import csv_files, decimal_marks
from tabmath.problems import ROUNDED, Problem

_REQUIRED = ("question", "answer")
_OPTIONAL = ("equation", "table", "table_title", "choices", "unit", "solution")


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
    rows, separator = csv_files.read_records(path, _REQUIRED)
    written = [row["answer"] for row in rows.values()]
    try:
        (answers,) = decimal_marks.with_points([written], separator)
    except ValueError as error:
        raise ValueError(f"{path}: the answer {error}") from error
    # Files of problems are often typed by several hands, so one answer decides nothing else.
    changed = [old for old, new in zip(written, answers, strict=True) if old != new]
    for line, row in rows.items() if changed else ():
        either = decimal_marks.numbers([row["answer"]], decimal_marks.EITHER)
        if found := either or re.findall(r"\d+,\d+", row["question"]):
            raise ValueError(
                f"{path}, line {line}: {found[0]} is ambiguous, since an answer has a "
                "decimal comma. Write decimals with a point."
            )
    return {
        f"line {line}": row | {"answer": answer}
        for (line, row), answer in zip(rows.items(), answers, strict=True)
    }


def _json_lines(path: Path) -> dict[str, Any]:
    lines = enumerate(path.read_bytes().splitlines(), 1)
    return {f"line {n}": _parse(line, f"{path}, line {n}") for n, line in lines if line.strip()}


def _json(path: Path) -> dict[str, Any]:
    """A list of problems, or an object that maps ids to them."""
    match _parse(path.read_bytes(), str(path)):
        case list(records):
            return {f"problem {number}": record for number, record in enumerate(records, 1)}
        case {"question": dict(questions), "answer": dict()} as frame:  # As pandas writes one.
            columns = {name: cells for name, cells in frame.items() if isinstance(cells, dict)}
            rows = ({name: cells.get(i) for name, cells in columns.items()} for i in questions)
            return {f"problem {number}": row for number, row in enumerate(rows, 1)}
        case dict(records) if all(isinstance(record, dict) for record in records.values()):
            return {f"problem {pid}": record | {"id": pid} for pid, record in records.items()}
    raise ValueError(f"{path} must hold a list of problems, or an object that maps ids to them.")


def _parse(text: bytes, place: str) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        raise ValueError(f"{place} is not valid JSON: {error}") from error
