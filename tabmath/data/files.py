"""Finding and parsing a data set's files, and holding out a part of it."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import charset_normalizer

from tabmath import limits
from tabmath.problems import Problem

GITHUB = "https://raw.githubusercontent.com"
FOLDS = tuple(f"fold{number}" for number in range(5))
PARTS = ("train", "valid", "test")
# With more at once, a short file is often mistaken. Only UTF-16 has zero bytes.
_NARROW, _WIDE = ["utf_8", "cp1252"], ["utf_16", "utf_16_le", "utf_16_be"]
# Chinese, Cyrillic or UTF-8 read as Windows-1252. The library scores it no worse than "½ kg,€5".
_GARBLED = re.compile(r"[^\0-\x7f\xa0]{4}|[À-ÿ]{3}|[ÂÃ][¡-º]")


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


def decode(contents: bytes) -> str:
    """With plain line ends, composed accents, and no byte-order mark."""
    encodings = _WIDE if b"\0" in contents else _NARROW
    readings = charset_normalizer.from_bytes(
        contents, cp_isolation=encodings, threshold=1, preemptive_behaviour=False
    )
    # Text that is valid UTF-8 is almost never anything else, however short.
    best = min(readings, key=lambda reading: reading.encoding != "utf_8", default=None)
    if (
        best is None
        or "\0" in str(best)
        or (best.encoding == "cp1252" and _GARBLED.search(str(best)))
    ):
        fault = "holds a zero byte, or is" if encodings is _WIDE else "is"
        raise ValueError(f"It {fault} not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return re.sub("\r\n?", "\n", unicodedata.normalize("NFC", str(best)).replace("\ufeff", ""))


def parse_json(text: bytes | str, place: str | Path) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        raise ValueError(f"{place} is not valid JSON: {error}") from error


def hold_out(problems: Sequence[Problem]) -> dict[str, list[Problem]]:
    """A tenth for tuning, up to 1,000. Ids alone decide, so every machine picks the same."""
    ids = sorted((str(p.pid) for p in problems), key=lambda i: hashlib.sha256(i.encode()).digest())
    held = set(ids[: min(1000, -(-len(ids) // 10))])
    return {
        "train": [problem for problem in problems if problem.pid not in held],
        "valid": [problem for problem in problems if problem.pid in held],
    }
