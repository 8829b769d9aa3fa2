"""A run's `metrics.jsonl`: one line for each step or each epoch."""

import json
from pathlib import Path
from typing import Any

FILE_NAME = "metrics.jsonl"


def rewind(folder: Path, step: int) -> None:
    """Drops the lines of steps after the checkpoint's, which a resumed run will take again."""
    with (folder / FILE_NAME).open("a+b") as file:
        file.seek(0)
        whole = (line for line in file.readlines() if line.endswith(b"\n"))
        file.truncate(sum(len(line) for line in whole if json.loads(line)["step"] <= step))


def append(folder: Path, metrics: dict[str, Any]) -> None:
    with (folder / FILE_NAME).open("a") as file:
        file.write(json.dumps(metrics) + "\n")


def read(folder: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (folder / FILE_NAME).read_text().splitlines()]
