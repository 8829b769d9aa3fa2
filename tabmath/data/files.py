"""Finding a data set's files, and holding out a part of it."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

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


def hold_out(problems: Sequence[Problem]) -> dict[str, list[Problem]]:
    """A tenth for tuning, up to 1,000. Ids alone decide, so every machine picks the same."""
    ids = sorted((str(p.pid) for p in problems), key=lambda i: hashlib.sha256(i.encode()).digest())
    held = set(ids[: min(1000, -(-len(ids) // 10))])
    return {
        "train": [problem for problem in problems if problem.pid not in held],
        "valid": [problem for problem in problems if problem.pid in held],
    }
