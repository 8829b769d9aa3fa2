"""A file of questions to answer. One that cannot be read keeps its place, with the reason."""

import dataclasses
from pathlib import Path
from typing import Any, NamedTuple

from tabmath.data import containers, csv_files, decimal_marks, fields, files, own, workbooks
from tabmath.problems import Problem

_SHEETS = (".csv", ".tsv", *workbooks.SUFFIXES)
_ASKED_WITH = ("question", "table", "table_title", "choices", "unit")


class Asked(NamedTuple):
    place: str  # As in "line 3".
    record: dict[str, Any]  # Its columns, as the file has them.
    problem: Problem | ValueError


def read(
    path: str | Path, columns: fields.Columns | None = None, table: str | None = None
) -> list[Asked]:
    """`columns` are as `own.read` takes them. `table` is for each question that has none."""
    path, named = Path(path).expanduser(), fields.parse(columns)
    records, faults = _records(path, named)
    if not records:
        raise ValueError(f"{path} holds no questions.")
    found = []
    for place, record in records.items():
        try:
            problem = faults.get(place) or _problem(record, named, table)
        except ValueError as error:
            problem = error
        found.append(Asked(place, record if isinstance(record, dict) else {}, problem))
    return found


def _problem(record: Any, columns: dict[str, str], table: str | None) -> Problem:
    if not isinstance(record, dict):
        raise ValueError("It must be an object with a question.")
    row = fields.split(record, columns)
    if "question" not in row.fields:
        raise ValueError(f"It has no {' or '.join(fields.sources(columns, 'question'))}.")
    if not columns:
        fields.check_nothing_left_out(row)
    problem = own.as_problem({n: row.fields[n] for n in _ASKED_WITH if n in row.fields})
    if problem.choices and not (problem.table or table):
        raise ValueError("Choices need a table.")
    return problem if problem.table else dataclasses.replace(problem, table=table)


type _Read = tuple[containers.Placed, dict[str, ValueError]]  # And the faults of some records.


def _records(path: Path, columns: dict[str, str]) -> _Read:
    wanted = fields.sources(columns, "question")
    match path.suffix.lower():
        case ".txt":
            return {place: {wanted[0]: line} for place, line in _lines(path).items()}, {}
        case ".jsonl":
            return _json_lines(path)
        case ".json":
            return containers.json_file(path, lambda key: fields.plain_name(key) == wanted[0]), {}
        case ".parquet" | ".pq":
            return containers.parquet(path), {}
        case suffix if suffix in _SHEETS:
            return _sheet(path, wanted)
    known = ", ".join((".txt", *_SHEETS, ".jsonl", ".json", ".parquet"))
    raise ValueError(f"The name of {path} must end in one of {known}.")


def _lines(path: Path) -> dict[str, str]:
    lines = enumerate(files.read_text(path).split("\n"), 1)
    return {f"line {number}": line.strip() for number, line in lines if line.strip()}


def _json_lines(path: Path) -> _Read:
    records, faults = {}, {}
    for place, line in _lines(path).items():
        try:
            records[place] = files.parse_json(line, "It")
        except ValueError as error:
            records[place], faults[place] = {}, error
    return records, faults


def _sheet(path: Path, wanted: list[str]) -> _Read:
    faults: dict[int, ValueError] = {}
    records, separator = csv_files.read_records(path, wanted, faults=faults)
    for line, record in records.items() if separator == ";" else ():
        if doubt := decimal_marks.IN_TEXT.search(" ".join(record.get(n, "") for n in wanted)):
            faults[line] = ValueError(
                f"{doubt[0]} is ambiguous, since the file may have decimal commas. "
                "Write decimals with a point, and lists with spaces."
            )
    return (
        {f"line {line}": record for line, record in records.items()},
        {f"line {line}": fault for line, fault in faults.items()},
    )
