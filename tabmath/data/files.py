"""Finding and parsing a data set's files, and holding out a part of it."""

import contextlib
import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import charset_normalizer

from tabmath import limits
from tabmath.problems import Problem

GITHUB = "https://raw.githubusercontent.com"
FOLDS = tuple(f"fold{number}" for number in range(5))
PARTS = ("train", "valid", "test")
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # With more, a short file is often mistaken.


def find(data_root: str | Path, folder: str, *names: str) -> Path:
    """The first of `names` in the set's own folder, or in a folder that holds several sets."""
    root = Path(data_root).expanduser()
    for name in names:
        for path in (root / name, root / folder / name):
            if path.is_file():
                limits.check_file(path)
                return path
    if not root.is_dir():
        raise ValueError(f"The data folder {root} does not exist.")
    raise ValueError(f"There is no {' or '.join(names)} in {root} or in {root / folder}.")


def read_bytes(path: Path, limit: int = limits.FILE_BYTES) -> bytes:
    """Stops at the limit, since a pipe's size cannot be known beforehand."""
    limits.check_file(path, limit)
    with path.open("rb") as file:
        contents = file.read(limit + 1)
    if len(contents) > limit:
        raise ValueError(f"The file {path} has too many bytes; the limit is {limit:,}.")
    return contents


@contextlib.contextmanager
def naming(path: str | Path) -> Iterator[None]:
    """Puts the file's name before any complaint about it."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error


def decode(contents: bytes) -> str:
    """With plain line ends, composed accents, and no byte-order mark."""
    readings = charset_normalizer.from_bytes(
        contents, cp_isolation=_ENCODINGS, threshold=0.5, preemptive_behaviour=False
    )
    # Text that is valid UTF-8 is almost never anything else, however short.
    best = min(readings, key=lambda reading: reading.encoding != "utf_8", default=None)
    if best is None or "\0" in str(best):
        raise ValueError("It is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return re.sub("\r\n?", "\n", unicodedata.normalize("NFC", str(best)).replace("\ufeff", ""))


def read_text(path: Path) -> str:
    contents = read_bytes(path)
    with naming(path):
        return decode(contents)


def parse_json(text: bytes | str, place: str | Path) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        raise ValueError(f"{place} is not valid JSON: {error}") from error


def shuffled(ids: Iterable[str]) -> list[str]:
    return sorted(ids, key=lambda each: hashlib.sha256(each.encode()).digest())


def hold_out(problems: Sequence[Problem]) -> dict[str, list[Problem]]:
    """A tenth for tuning, up to 1,000. Ids alone decide, so every machine picks the same."""
    ids = shuffled(str(problem.pid) for problem in problems)
    held = set(ids[: min(1000, -(-len(ids) // 10))])
    return {
        "train": [problem for problem in problems if problem.pid not in held],
        "valid": [problem for problem in problems if problem.pid in held],
    }
