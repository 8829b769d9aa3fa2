"""A user's own problems, in a CSV, JSON Lines or JSON file, or a workbook."""

import ast
import contextlib
import dataclasses
import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tabmath import answers, numerals
from tabmath.data import csv_files, decimal_marks, files, gsm8k, workbooks
from tabmath.problems import OPTION_LETTERS, ROUNDED, Problem

_REQUIRED = ("question", "answer")
_OPTIONAL = ("equation", "table", "table_title", "choices", "unit", "solution")
_IN_QUESTION = re.compile(r"(?<![\d,(])\d+,\d\d?(?!,?\d)")  # 3,5 but not 1,250, 1,2,3 or (3,5).
_LETTER = re.compile(r"(?i)(?:option |choice )?\(?([a-z])[.)]?", re.ASCII)
_ERROR_VALUE = re.compile(r"#[¡¿]?[A-Z/0]+[!?]|#N/A|#GETTING_DATA|Err:\d{3}")
# TabMWP's bookkeeping, and the column in which pandas numbers its rows.
_PASSED_OVER = {field.name for field in dataclasses.fields(Problem) if field.name != "program"} | {
    *("id", "split", "row_num", "column_num", ""),
}
# Without these the question could not be answered, so a column that looks like one is refused.
_LIKE_TABLE = re.compile(r"(?<![a-z])(tables?|tbl)(?!_?(id|name|title|caption|type|n[ou]))")
_LIKE_CHOICES = re.compile(r"(?<![a-z])(choice|option|alternative)[a-js]?(?![a-z])")
_LETTERED = re.compile(r"(answer|ans|opt?)?_?\(?[a-j][.):]?|opt_?\d")
_LIKE_STORY = re.compile(r"^(context|passage|body|story)$")

_log = logging.getLogger(__name__)


def read(path: str | Path, *, unanswered: bool = False) -> list[Problem]:
    """Each needs a question and an answer. Without an `id`, problems are numbered from 1.

    With `unanswered`, a JSON problem's answer may be null, or with a table missing: it has none.
    """
    path = Path(path).expanduser()
    readers = {".jsonl": _json_lines, ".json": _json}
    readers |= dict.fromkeys((".csv", ".tsv", *workbooks.SUFFIXES), _csv)
    if path.suffix.lower() not in readers:
        raise ValueError(f"The name of {path} must end in one of {', '.join(readers)}.")
    records = readers[path.suffix.lower()](path)
    unknown: set[str] = set()
    problems: dict[str, Problem] = {}
    for number, (place, record) in enumerate(records.items(), 1):
        try:
            cells = _cells(record)
            unknown |= _unknown_columns(cells)
            may_lack = unanswered and ("table" in cells or record.get("answer", "") is None)
            problem = _to_problem(cells, number, may_lack)
            if problems.setdefault(str(problem.pid), problem) is not problem:
                raise ValueError(f"An earlier problem has the id {problem.pid} too.")
        except ValueError as error:
            raise ValueError(f"{path}, {place}: {error}") from error
    if not problems:
        raise ValueError(f"{path} holds no problems.")
    if unknown:
        known = ", ".join(("id", *_REQUIRED, *_OPTIONAL))
        _log.warning("%s: not using %s. The columns are %s.", path, sorted(unknown), known)
    return list(problems.values())


def _cells(record: Any) -> dict[str, Any]:
    """Those that are filled, under names such as table_title."""
    if not isinstance(record, dict):
        raise ValueError("It must be an object with a question and an answer.")
    return {
        "_".join(key.lower().split()): cell
        for key, cell in record.items()
        if cell is not None and str(cell) not in ("", "nan")
    }


def _unknown_columns(cells: dict[str, Any]) -> set[str]:
    """Refuses one that seems to hold a part of the problem."""
    unknown = cells.keys() - _PASSED_OVER
    faults = [(name, advice) for name in sorted(unknown) if (advice := _advice(name, cells))]
    if faults:
        names = " and ".join(repr(name.replace("_", " ")) for name, _ in faults)
        advice = "; ".join(dict.fromkeys(advice for _, advice in faults))
        raise ValueError(
            f"The problem would be asked without the unknown column{'s' if faults[1:] else ''} "
            f"{names}. Delete what is not needed; {advice}."
        )
    return unknown


def _advice(name: str, cells: dict[str, Any]) -> str | None:
    has_rows = isinstance(cells[name], str) and re.search(r"\|.*\n.*\|", cells[name])
    if "table" not in cells and (_LIKE_TABLE.search(name) or has_rows):
        return "name a table's column table"
    # Columns named a and b may also be the numbers in a question.
    is_lettered = _LETTERED.fullmatch(name) and _LETTER.fullmatch(str(cells.get("answer")).strip())
    if "choices" not in cells and (_LIKE_CHOICES.search(name) or is_lettered):
        return "put options in one column named choices"
    return "move any story into the question" if _LIKE_STORY.search(name) else None


def _to_problem(cells: dict[str, Any], number: int, unanswered: bool) -> Problem:
    required = ("question",) if unanswered else _REQUIRED
    if missing := [name for name in required if name not in cells]:
        raise ValueError(f"It has no {missing[0]}.")
    fields = {name: cells.get(name) for name in (*_REQUIRED, *_OPTIONAL)}
    if isinstance(fields["answer"], str) and gsm8k.has_solution(fields["answer"]):
        solution, fields["answer"] = gsm8k.split_answer(fields["answer"])
        fields["solution"] = fields["solution"] or solution or None
    if isinstance(fields["choices"], str):
        fields["choices"] = _choices(fields["choices"])
    fields["ques_type"] = "multi_choice" if fields["choices"] else "free_text"
    fields |= {"pid": str(cells.get("id", number)), "ans_type": ROUNDED}
    problem = Problem.from_record(fields)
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
    if letter := _LETTER.fullmatch(answer.strip()):
        place = OPTION_LETTERS.index(letter[1].upper())
        # In "Plan B|Plan A" or "A|C|D" a letter is a name, and a blank option puts places in doubt.
        named = [i for i, c in enumerate(choices) if re.search(rf"\b{OPTION_LETTERS[place]}\b", c)]
        are_names = place not in named if named else all(map(_LETTER.fullmatch, choices))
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


def _csv(path: Path) -> dict[str, Any]:
    records, separator = csv_files.read_records(path, _REQUIRED)
    rows = {f"line {line}": row for line, row in records.items()}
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
    with_points = dict(zip(amounts, converted, strict=True))
    for place, row in rows.items():
        for name in (*_REQUIRED, "table"):
            if _ERROR_VALUE.fullmatch(cell := row.get(name, "")) and place in free:
                raise ValueError(
                    f"{path}, {place}: the {name} is {cell}, a spreadsheet's error value. "
                    "Correct its formula."
                )
        doubts = _IN_QUESTION.findall(row["question"]) if separator == ";" else []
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
    return rows


def _text(path: Path) -> str:
    contents = files.read_bytes(path)
    try:
        return files.decode(contents)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error


def _json_lines(path: Path) -> dict[str, Any]:
    lines = enumerate(_text(path).split("\n"), 1)
    return {
        f"line {n}": files.parse_json(line, f"{path}, line {n}")
        for n, line in lines
        if line.strip()
    }


def _json(path: Path) -> dict[str, Any]:
    """A list of problems, or an object that maps ids to them."""
    match files.parse_json(_text(path), path):
        case list(records):
            return {f"problem {number}": record for number, record in enumerate(records, 1)}
        case {"question": dict(questions), "answer": dict()} as frame:  # As pandas writes one.
            columns = {name: cells for name, cells in frame.items() if isinstance(cells, dict)}
            rows = ({name: cells.get(i) for name, cells in columns.items()} for i in questions)
            return {f"problem {number}": row for number, row in enumerate(rows, 1)}
        case dict(records) if all(isinstance(record, dict) for record in records.values()):
            return {f"problem {pid}": record | {"id": pid} for pid, record in records.items()}
    raise ValueError(f"{path} must hold a list of problems, or an object that maps ids to them.")
