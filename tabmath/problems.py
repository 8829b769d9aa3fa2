"""A math word problem, and its table."""

import dataclasses
import hashlib
import json
import re
import string
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tabmath import limits, tables

if TYPE_CHECKING:
    from PIL.Image import Image

OPTION_LETTERS = string.ascii_uppercase
ROUNDED = "rounded_number"  # The `ans_type` of a number that may be rounded, or have a unit.
# Those that name a set's own rule for matching, which `answers.rule_for` gives.
WTQ = "wtq"
TATQA_NUMBER, TATQA_PERCENT, TATQA_SPANS = "tatqa_number", "tatqa_percent", "tatqa_spans"


@dataclasses.dataclass(frozen=True)
class Problem:
    """A question, with whatever else is known about it. The field names are TabMWP's,
    and Math23K's for `equation`.

    A table may be given as rows or a frame (pandas, Arrow, Polars), and is kept as text.
    """

    question: str
    answer: str | None = None
    table: str | None = None
    table_title: str | None = None
    choices: Sequence[str] | None = None
    unit: str | None = None
    solution: str | None = None
    ques_type: str | None = None
    ans_type: str | None = None
    grade: int | None = None
    table_for_pd: Mapping[str, Sequence[str]] | None = dataclasses.field(default=None, hash=False)
    equation: str | None = None
    pid: str | None = None
    image_path: str | None = dataclasses.field(default=None, compare=False)
    program: str | None = None  # One that gives the answer, as `lbf.with_programs` finds.
    canonical_answer: str | None = None  # WikiTableQuestions' own, as 17.0 is for "17 sites".
    # A user's other columns, for templates and rewards.
    extra: Mapping[str, Any] = dataclasses.field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        if not isinstance(self.question, str) or not self.question.strip():
            raise ValueError(f"A problem's question must be some text, not {self.question!r}.")
        object.__setattr__(self, "answer", _as_text(self.answer))
        if not isinstance(self.table, str | None):
            object.__setattr__(self, "table", tables.to_text(self.table))
        for name in _TEXT_FIELDS:
            if (value := getattr(self, name)) is not None and not isinstance(value, str):
                raise ValueError(f"A problem's {name} must be text, not {value!r}.")
            most = limits.LARGE_TABLE_CHARACTERS if name == "table" else limits.TEXT_CHARACTERS
            limits.check(len(value or ""), most, "characters", name)
        if self.grade is not None:
            if not re.fullmatch(r"\d\d?(\.0)?", str(self.grade)):  # pandas writes 5 as 5.0.
                raise ValueError(f"A problem's grade must be a whole number, not {self.grade!r}.")
            object.__setattr__(self, "grade", int(float(self.grade)))
        if self.choices is not None:
            if not isinstance(self.choices, list | tuple) or len(self.choices) > len(
                OPTION_LETTERS
            ):
                raise ValueError(
                    f"A problem's choices must be a list of at most {len(OPTION_LETTERS)} texts, "
                    f"not {self.choices!r}."
                )
            object.__setattr__(self, "choices", tuple(map(str, self.choices)) or None)

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Problem":
        """From a dictionary in TabMWP's layout. Keys that are not fields are passed over."""
        fields: dict[str, Any] = {field.name: record.get(field.name) for field in _FIELDS}
        fields["extra"] = fields["extra"] or {}
        return cls(**fields)

    def to_record(self, with_extra: bool = False) -> dict[str, Any]:
        """The fields that say what the problem is, which leaves out where its image lies."""
        record = {f.name: getattr(self, f.name) for f in _FIELDS if f.compare}
        for name in ("program", "canonical_answer"):
            if record[name] is None:  # Stored runs know their problems by digests of these records.
                del record[name]
        return record | ({"extra": dict(self.extra)} if with_extra and self.extra else {})

    @property
    def name(self) -> str:
        """How messages refer to it."""
        return f"Problem {self.pid or repr(self.question[:60])}"

    @property
    def small_table(self) -> str:
        """The table's text, or "", for a model that reads all of it. A large one is refused."""
        limits.check_small_table(self.table or "")
        return self.table or ""

    @property
    def rows(self) -> list[list[str]]:
        """The table's cells, header included."""
        return tables.to_rows(self.table or "")

    @property
    def columns(self) -> dict[str, list[str]]:
        """The table by column, as `pandas.DataFrame` takes it."""
        if self.table_for_pd:
            return {name: list(cells) for name, cells in self.table_for_pd.items()}
        return tables.to_columns(self.rows)

    def image(self) -> "Image":
        """The data set's own picture of the table where there is one, or else a drawing."""
        from PIL import Image

        if self.image_path:
            return Image.open(self.image_path)
        if not self.rows:
            raise ValueError("This problem has no table to draw.")
        return tables.draw(self.rows, self.table_title)


def _as_text(answer: Any) -> Any:
    """An object or a truth value is written as JSON, and a list of plain items with bars."""
    if type(answer) in (int, float):
        return str(answer)
    if isinstance(answer, list) and answer and all(type(a) in (str, int, float) for a in answer):
        return join_items(map(str, answer))
    if isinstance(answer, dict | list | bool):
        return json.dumps(answer, ensure_ascii=False, default=str)
    return answer


def join_items(items: Iterable[str]) -> str:
    """An answer that is a list, written as a table's row is."""
    return tables.to_text([list(items)])


def split_items(answer: str) -> list[str]:
    return [item.strip() for item in answer.split("|")]


def fingerprints(problems: Iterable[Problem]) -> list[int]:
    """By which a model knows its training questions again, without holding their text."""
    texts = ((p.question + (p.table or "")).encode(errors="replace") for p in problems)
    return [int.from_bytes(hashlib.blake2b(text, digest_size=8).digest()) for text in texts]


_FIELDS = dataclasses.fields(Problem)
_TEXT_FIELDS = [field.name for field in _FIELDS if field.type in (str, str | None)]
