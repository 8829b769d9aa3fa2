"""Which of a user's columns fill a problem's fields. The others are kept beside those."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

REQUIRED = ("question", "answer")
OPTIONAL = ("equation", "table", "table_title", "choices", "unit", "solution")
NAMES = ("id", *REQUIRED, *OPTIONAL)
LETTER = re.compile(r"(?i)(?:option |choice )?\(?([a-z])[.)]?", re.ASCII)
_DROPPED = ("", "table_for_pd", "image_path")  # pandas numbers its rows in the first.
_BOOKKEEPING = {
    *("pid", "ques_type", "ans_type", "grade", "canonical_answer"),
    *("split", "row_num", "column_num"),
}
# Without these the question could not be answered, so a column that looks like one is refused.
_LIKE_TABLE = re.compile(r"(?<![a-z])(tables?|tbl)(?!_?(id|name|title|caption|type|n[ou]))")
_LIKE_CHOICES = re.compile(r"(?<![a-z])(choice|option|alternative)[a-js]?(?![a-z])")
_LETTERED = re.compile(r"(answer|ans|opt?)?_?\(?[a-j][.):]?|opt_?\d")
_LIKE_STORY = re.compile(r"^(context|passage|body|story)$")

# Each field's column: {"question": "body"}, "question=body,answer=queue", or that text's items.
type Columns = Mapping[str, str] | Sequence[str] | str


class Row(NamedTuple):
    fields: dict[str, Any]  # Those that are filled.
    extra: dict[str, Any]
    has_null_answer: bool = False  # Rather than a blank or missing one.


def plain_name(column: object) -> str:
    return "_".join(str(column).lower().split())


def parse(columns: Columns | None) -> dict[str, str]:
    """Each field's column, by its plain name. a+b joins two, and an empty name gives none."""
    if not isinstance(columns, Mapping):
        items = columns.split(",") if isinstance(columns, str) else columns or ()
        pairs = [item.split("=", 1) for item in items if item.strip()]
        if not all(len(pair) == 2 for pair in pairs) or len(dict(pairs)) < len(pairs):
            raise ValueError(
                "columns names each field once, with its column, as in question=body,answer=queue. "
                "Join several columns with +."
            )
        columns = dict(pairs)
    found = {
        plain_name(n): "+".join(map(plain_name, str(c).split("+"))) for n, c in columns.items()
    }
    for name, column in found.items():
        if name not in NAMES:
            raise ValueError(
                f"There is no field {name!r}. columns takes a field and then its column, as in "
                f"question=body, and the fields are {', '.join(NAMES)}."
            )
        if name in REQUIRED and not column:
            raise ValueError(f"columns must name the {name}'s column.")
    return found


def sources(columns: Mapping[str, str], name: str) -> list[str]:
    """The columns that fill the field of this name."""
    column = columns.get(name, "" if name in columns.values() and name not in REQUIRED else name)
    parts = column.split("+")
    return parts if all(parts) else [column] if column else []


def needed(columns: Mapping[str, str]) -> list[str]:
    """The columns that must be there."""
    return list(dict.fromkeys(c for name in (*REQUIRED, *columns) for c in sources(columns, name)))


def lacking(wanted: Iterable[str], found: Iterable[str]) -> str:
    """What to say of columns that are not there."""
    return (
        f"It has no header with the columns {', '.join(wanted)}, but has {', '.join(found):.200}. "
        "Say which to use, as in --columns=question=body,answer=queue."
    )


def split(record: Any, columns: Mapping[str, str]) -> Row:
    """A column that fills a field goes by the field's name. The parts of a join keep theirs too."""
    if not hasattr(record, "keys"):
        raise ValueError("It must be an object with a question and an answer.")
    cells = {plain_name(name): _plain(cell) for name, cell in dict(record).items()}
    if isinstance(cells.get("extra"), dict):  # As `Problem.to_record` writes it.
        cells = cells.pop("extra") | cells
    fields, renamed = {}, set(_DROPPED)
    for name in NAMES:
        parts = sources(columns, name)
        renamed.update(parts if len(parts) == 1 else ())
        if filled := [cells[part] for part in parts if _is_filled(cells.get(part))]:
            fields[name] = "\n".join(map(str, filled)) if parts[1:] else filled[0]
    extra = {name: cell for name, cell in cells.items() if name not in renamed}
    return Row(fields, extra, cells.get(columns.get("answer", "answer"), "") is None)


def unused(row: Row) -> set[str]:
    return {name for name, cell in row.extra.items() if _is_filled(cell)} - _BOOKKEEPING


def check_nothing_left_out(row: Row) -> None:
    """Refuses an unused column that seems to hold a part of the problem."""
    if faults := [(name, advice) for name in sorted(unused(row)) if (advice := _advice(name, row))]:
        names = " and ".join(repr(name.replace("_", " ")) for name, _ in faults)
        advice = "; ".join(dict.fromkeys(advice for _, advice in faults))
        raise ValueError(
            f"The problem would be asked without the unknown column{'s' if faults[1:] else ''} "
            f"{names}. Say which columns to use with --columns, or else {advice}."
        )


def _advice(name: str, row: Row) -> str | None:
    has_rows = isinstance(row.extra[name], str) and re.search(r"\|.*\n.*\|", row.extra[name])
    if "table" not in row.fields and (_LIKE_TABLE.search(name) or has_rows):
        return "name a table's column table"
    # Columns named a and b may also be the numbers in a question.
    is_letter = LETTER.fullmatch(str(row.fields.get("answer")).strip())
    is_option = _LIKE_CHOICES.search(name) or (_LETTERED.fullmatch(name) and is_letter)
    if "choices" not in row.fields and is_option:
        return "put options in one column named choices"
    return "move any story into the question" if _LIKE_STORY.search(name) else None


def _is_filled(cell: Any) -> bool:
    return cell not in ("", "nan") if isinstance(cell, str) else cell is not None


def _plain(cell: Any) -> Any:
    """As JSON holds it, so that a selector can store it. A missing value is None."""
    if isinstance(cell, str) or hasattr(cell, "columns"):  # A frame may be a problem's table.
        return cell
    written = json.dumps(cell, default=_for_json, skipkeys=True)
    return json.loads(written, parse_constant=lambda _: None)


def _for_json(value: Any) -> Any:
    if str(value) in ("<NA>", "NaT"):
        return None
    return value.tolist() if hasattr(value, "tolist") else str(value)
