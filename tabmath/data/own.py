"""A user's own problems: in a file, or in a frame, a data set or a list."""

import ast
import contextlib
import dataclasses
import logging
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tabmath import answers, numerals
from tabmath.answers import gold
from tabmath.data import containers, csv_files, decimal_marks, fields, files, gsm8k, workbooks
from tabmath.data.fields import Columns, Row
from tabmath.problems import OPTION_LETTERS, ROUNDED, Problem

_SHEETS = (".csv", ".tsv", *workbooks.SUFFIXES)
_LANGCHAIN_NAMES = {"question": "input", "answer": "output"}
_ERROR_VALUE = re.compile(r"#[¡¿]?[A-Z/0]+[!?]|#N/A|#GETTING_DATA|Err:\d{3}")

type Problems = Any  # A list of problems, or whatever else `read` takes.

_log = logging.getLogger(__name__)


def read(
    path: Problems,
    columns: Columns | None = None,
    *,
    unanswered: bool = False,
    templated: bool = False,
) -> list[Problem]:
    """Each needs a question and an answer. Without an `id`, problems are numbered from 1.

    Args:
        path: A file; or a pandas, Arrow or Polars frame, a Hugging Face `Dataset`, or a list of
            dictionaries. A list of `Problem`s is taken as it is.
        columns: Each field's column, as in {"question": "subject+body", "answer": "queue"}. The
            other columns go to `Problem.extra`. Unless this is given, one of them that looks like
            a part of the problem is refused.
        unanswered: Whether a JSON problem's answer may be null, or with a table missing: it has
            none.
        templated: Whether a template decides what a model sees, so that no column is in doubt.
    """
    named = fields.parse(columns)
    if isinstance(path, str | os.PathLike):
        source = str(path := Path(path).expanduser())
        rows = _csv(path, named) if path.suffix.lower() in _SHEETS else _file(path, named)
    else:
        source, listed = "The data", containers.records(path)
        if any(isinstance(record, Problem) for record in listed) or not listed:
            return as_problems(listed, named)
        rows = _rows(containers.numbered(listed), _with_aliases(named, listed[0]), source)
    problems: dict[str, Problem] = {}
    blank = dict.fromkeys(name for row in rows.values() for name in row.extra)
    for number, (place, row) in enumerate(rows.items(), 1):
        with files.naming(f"{source}, {place}"):
            if not (named or templated):
                fields.check_nothing_left_out(row)
            may_lack = unanswered and ("table" in row.fields or row.has_null_answer)
            if "answer" not in row.fields and not may_lack:
                raise ValueError("It has no answer.")
            problem = _to_problem(Row({"id": number} | row.fields, blank | row.extra))
            if problems.setdefault(str(problem.pid), problem) is not problem:
                raise ValueError(f"An earlier problem has the id {problem.pid} too.")
    if not problems:
        raise ValueError(f"{source} holds no problems.")
    unused = set().union(*map(fields.unused, rows.values())) - {*fields.needed(named)}
    if unused and not templated:
        _log.warning("%s: not using %s, unless a reward does.", source, sorted(unused))
    return list(problems.values())


def as_problems(container: Problems, columns: Columns | None = None) -> list[Problem]:
    """`as_problem` for each in a list, a frame or a data set."""
    return [as_problem(record, columns) for record in containers.records(container)]


def as_problem(record: Any, columns: Columns | None = None) -> Problem:
    """One problem, which needs no answer: from its question, or from a dictionary of columns."""
    if isinstance(record, Problem):
        return record
    if not hasattr(record, "keys"):
        return Problem(record)
    named = _with_aliases(fields.parse(columns), record)
    row = fields.split(record, named)
    if "question" not in row.fields:
        wanted, given = " or ".join(fields.sources(named, "question")), list(dict(record))
        raise ValueError(f"A problem needs some text under {wanted}, and this one has {given}.")
    row.fields.setdefault("id", row.extra.pop("pid", None))
    problem, program = _to_problem(row), row.extra.get("program")
    return dataclasses.replace(problem, program=program) if isinstance(program, str) else problem


def _with_aliases(columns: dict[str, str], record: Any) -> dict[str, str]:
    """Where a dictionary lacks a column, the field's own name or LangChain's will do."""
    found = set(map(fields.plain_name, dict(record))) if hasattr(record, "keys") else set()
    return columns | {
        name: name if name in found else alias
        for name, alias in _LANGCHAIN_NAMES.items()
        if found.isdisjoint(fields.sources(columns, name)) and found & {name, alias}
    }


def _file(path: Path, columns: Mapping[str, str]) -> dict[str, Row]:
    match path.suffix.lower():
        case ".jsonl":
            records = containers.json_lines(path)
        case ".json":
            first = fields.needed(columns)[0]
            records = containers.json_file(path, lambda key: fields.plain_name(key) == first)
        case ".parquet" | ".pq":
            records = containers.parquet(path)
        case _:
            known = ", ".join((*_SHEETS, ".jsonl", ".json", ".parquet"))
            raise ValueError(f"The name of {path} must end in one of {known}.")
    return _rows(records, columns, path)


def _rows(
    records: containers.Placed, columns: Mapping[str, str], source: str | Path
) -> dict[str, Row]:
    rows: dict[str, Row] = {}
    found: dict[Any, Any] = {}
    for place, record in records.items():
        with files.naming(f"{source}, {place}"):
            rows[place] = fields.split(record, columns)
        found |= dict(record)
    # A missing answer is named with its row, since not every use needs one.
    wanted = [name for name in fields.needed(columns) if name != "answer"]
    if rows and set(wanted) - set(map(fields.plain_name, found)):
        raise ValueError(f"{source}: {fields.lacking(wanted, map(str, found))}")
    return rows


def _to_problem(row: Row) -> Problem:
    if "question" not in row.fields:
        raise ValueError("It has no question.")
    known = {name: row.fields.get(name) for name in fields.NAMES}
    if isinstance(known["answer"], str) and gsm8k.has_solution(known["answer"]):
        solution, known["answer"] = gsm8k.split_answer(known["answer"])
        known["solution"] = known["solution"] or solution or None
    if isinstance(known["choices"], str):
        known["choices"] = _choices(known["choices"])
    known["ques_type"] = "multi_choice" if known["choices"] else "free_text"
    pid = None if known["id"] is None else str(known["id"])
    problem = Problem.from_record(known | {"pid": pid, "ans_type": ROUNDED, "extra": row.extra})
    if (answer := problem.answer) is None or not problem.choices:
        return problem
    if any(answers.is_same_option(choice, answer) for choice in problem.choices):
        return problem
    return dataclasses.replace(problem, answer=_option_meant(answer, problem.choices))


def _choices(cell: str) -> list[str]:
    """Split by bars, or a list as pandas writes one."""
    if cell.startswith(("[", "(")):
        with contextlib.suppress(SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
            listed = ast.literal_eval(cell)
            # NumPy's ['a' 'b'] has no commas, so Python would join its items into one.
            if isinstance(listed, list | tuple) and len(listed) != 1:
                return [str(choice).strip() for choice in listed]
    return [choice.strip() for choice in cell.split("|")] if cell else []


def _option_meant(answer: str, choices: Sequence[str]) -> str:
    """The scorer needs an option's own wording, or it would judge every reply wrong."""
    alike = [choice for choice in choices if _loosely(choice) == _loosely(answer)]
    if len(alike) == 1:
        return alike[0]
    if not choices[1:]:
        raise ValueError(
            f"Its only choice is {choices[0]!r}, and its answer is {answer!r}. "
            "Put | between the choices."
        )
    if letter := fields.LETTER.fullmatch(answer.strip()):
        place = OPTION_LETTERS.index(letter[1].upper())
        # In "Plan B|Plan A" or "A|C|D" a letter is a name, and a blank option puts places in doubt.
        named = [i for i, c in enumerate(choices) if re.search(rf"\b{OPTION_LETTERS[place]}\b", c)]
        are_names = place not in named if named else all(map(fields.LETTER.fullmatch, choices))
        if place < len(choices) and all(choices[: place + 1]) and not are_names:
            return choices[place]
    raise ValueError(
        f"The answer {answer!r} is not one of the choices {list(choices)}. "
        "Write it as that choice is written."
    )


def _loosely(text: str) -> str:
    """A number to three decimals, or else text without its case and spaces."""
    number = numerals.parse_number(text)
    return str(round(number.value, 3)) if number else "".join(answers.normalize(text).split())


def _csv(path: Path, columns: Mapping[str, str]) -> dict[str, Row]:
    each = (fields.sources(columns, name) for name in fields.REQUIRED)
    filled = [parts[0] for parts in each if not parts[1:]]  # A part of a join may be blank.
    records, separator = csv_files.read_records(path, fields.needed(columns), filled)
    split = {f"line {line}": fields.split(record, columns) for line, record in records.items()}
    rows = {place: row.fields for place, row in split.items()}
    for place, row in rows.items():
        if empty := [name for name in fields.REQUIRED if name not in row]:
            raise ValueError(f"{path}, {place}: It has no {empty[0]}.")
    # An option must stay as it is written, and (3,4) is a pair.
    free = {place: row for place, row in rows.items() if not _choices(row.get("choices", ""))}
    amounts = {place: row for place, row in free.items() if row["answer"][0] != "("}
    written = [row["answer"] for row in amounts.values()]
    try:
        (converted,) = decimal_marks.with_points([written], separator)
    except ValueError as error:
        raise ValueError(f"{path}: the answer {error}") from error
    # Such files are often typed by several hands, so one answer's mark settles nothing else.
    has_commas = bool(decimal_marks.numbers(written, decimal_marks.COMMA))
    # Where no answer is a number, as with labels, nothing is computed from the questions' numbers.
    may_use_commas = separator == ";" and any(
        has_commas or gold.amount(row["answer"]) for row in rows.values()
    )
    with_points = dict(zip(amounts, converted, strict=True))
    for place, row in rows.items():
        for name in (*fields.REQUIRED, "table"):
            if _ERROR_VALUE.fullmatch(cell := row.get(name, "")) and place in free:
                raise ValueError(
                    f"{path}, {place}: the {name} is {cell}, a spreadsheet's error value. "
                    "Correct its formula."
                )
        doubts = decimal_marks.IN_TEXT.findall(row["question"]) if may_use_commas else []
        if has_commas:
            doubts += re.findall(r"\d+,\d+", row["question"])
        if has_commas and place in amounts:
            doubts += decimal_marks.numbers([row["answer"]], decimal_marks.EITHER)
            # One that kept its comma stands beside a list.
            doubts += decimal_marks.numbers([with_points[place]], decimal_marks.COMMA)
        if doubts:
            raise ValueError(
                f"{path}, {place}: {doubts[0]} is ambiguous, since the file may have decimal "
                "commas. Write decimals with a point, and lists with spaces."
            )
        row["answer"] = with_points.get(place, row["answer"])
    return split
