"""WikiTableQuestions' files (Pasupat and Liang, 2015; CC BY-SA 4.0)."""

import functools
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from tabmath import tables
from tabmath.data import files
from tabmath.problems import WTQ, Problem, join_items

_WTQ = f"{files.GITHUB}/ppasupat/WikiTableQuestions/7d455a5a707b96341ef72aff9428749d443d8aa9"
_DEV = "data/random-split-1-dev.tsv"
_NAMES = {
    "train": {"questions": "data/training.tsv", "held_out": _DEV},
    "valid": {"questions": _DEV},
    # The same questions as in data/, with the canonical answers that the set's rule compares.
    "test": {"questions": "tagged/data/pristine-unseen-tables.tagged"},
}
_COLUMNS = ("id", "utterance", "context", "targetValue")
_TABLE_NAME = re.compile(r"(csv/[\w-]+/[\w-]+)\.[ct]sv")
_ESCAPED = {"n": "\n", "p": "|", "\\": "\\"}


def load(data_root: str | Path, split: str) -> list[Problem]:
    """The train, valid or test part, straight from the files."""
    return read(find(data_root, split), split)


def urls(split: str) -> dict[str, str]:
    """Of the questions. They name the tables, whose addresses `table_urls` then gives."""
    return {role: f"{_WTQ}/{name}" for role, name in _NAMES[split].items()}


def table_urls(paths: Mapping[str, Path]) -> dict[str, str]:
    return {name: f"{_WTQ}/{name}" for name in _table_names(paths)}


def find(data_root: str | Path, split: str) -> dict[str, Path]:
    paths = {role: files.find(data_root, "wtq", name) for role, name in _NAMES[split].items()}
    return paths | {name: files.find(data_root, "wtq", name) for name in _table_names(paths)}


def read(paths: Mapping[str, Path], split: str) -> list[Problem]:
    table = functools.cache(lambda name: _read_table(paths[name]))
    return [
        Problem(
            _unescaped(record["utterance"]),
            _items(record["targetValue"]),
            table(record["context"]),
            ans_type=WTQ,
            pid=record["id"],
            canonical_answer=_items(record["targetCanon"]) if "targetCanon" in record else None,
        )
        for record in _questions(paths)
    ]


def _table_names(paths: Mapping[str, Path]) -> Iterable[str]:
    return dict.fromkeys(record["context"] for record in _questions(paths))


def _questions(paths: Mapping[str, Path]) -> list[dict[str, str]]:
    held_out = {each["id"] for each in _records(paths["held_out"])} if "held_out" in paths else ()
    return [each for each in _records(paths["questions"]) if each["id"] not in held_out]


def _records(path: Path) -> list[dict[str, str]]:
    header, *rows = _rows(path) or [[]]
    if missing := [name for name in _COLUMNS if name not in header]:
        raise ValueError(f"{path} has no column {missing[0]}, as WikiTableQuestions' files do.")
    records = []
    for number, row in enumerate(rows, 1):
        record = dict(zip(header, row, strict=False))
        if len(row) != len(header) or not (name := _TABLE_NAME.fullmatch(record["context"])):
            raise ValueError(
                f"{path}, question {number}: it needs {len(header)} fields, "
                "and a table such as csv/204-csv/590.csv."
            )
        records.append(record | {"context": f"{name[1]}.tsv"})
    return records


def _read_table(path: Path) -> str:
    return tables.to_text([list(map(_unescaped, row)) for row in _rows(path)])


def _rows(path: Path) -> list[list[str]]:
    try:
        return [line.decode().split("\t") for line in files.read_bytes(path).splitlines() if line]
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not text in UTF-8.") from error


def _items(field: str) -> str:
    return join_items(map(_unescaped, field.split("|")))


def _unescaped(text: str) -> str:
    return re.sub(r"\\([np\\])", lambda escape: _ESCAPED[escape[1]], text)
