"""Finding and parsing a data set's files, and holding out a part of it."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tabmath import limits
from tabmath.problems import Problem

GITHUB = "https://raw.githubusercontent.com"
FOLDS = tuple(f"fold{number}" for number in range(5))
PARTS = ("train", "valid", "test")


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


def parse_json(text: bytes, place: str | Path) -> Any:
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
