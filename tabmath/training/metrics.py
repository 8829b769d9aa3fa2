"""A run's `metrics.jsonl`: one line for each step."""

import json
from pathlib import Path
from typing import Any

FILE_NAME = "metrics.jsonl"


def rewind(folder: Path, steps: int) -> None:
    """Drops the lines of steps after the checkpoint, which a resumed run will take again."""
    with (folder / FILE_NAME).open("a+b") as file:
        file.seek(0)
        file.truncate(sum(len(line) for line in file.readlines()[:steps] if line.endswith(b"\n")))


def append(folder: Path, metrics: dict[str, Any]) -> None:
    with (folder / FILE_NAME).open("a") as file:
        file.write(json.dumps(metrics) + "\n")


def read(folder: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (folder / FILE_NAME).read_text().splitlines()]
