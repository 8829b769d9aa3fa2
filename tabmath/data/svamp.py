"""MAWPS, ASDiv-A and SVAMP, as Patel et al. (2021; MIT) publish them."""

import re
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path

from tabmath import equations
from tabmath.data import csv_files, files
from tabmath.problems import Problem

_SVAMP = f"{files.GITHUB}/arkilpatel/SVAMP/689d7ccac74b9983a2ac7cc3b264f441b99e7c53"
_FOLDERS = {"mawps": "cv_mawps/{}", "asdiv": "cv_asdiv-a/{}", "svamp": "mawps-asdiv-a_svamp"}
_SLOT = re.compile(r"\bnumber(\d+)")


def _names(dataset: str, division: str) -> dict[str, str]:
    return {part: f"{_FOLDERS[dataset].format(division)}/{part}.csv" for part in ("train", "dev")}


def urls(dataset: str, division: str) -> dict[str, str]:
    return {part: f"{_SVAMP}/data/{name}" for part, name in _names(dataset, division).items()}


def find(dataset: str, data_root: str | Path, division: str) -> dict[str, Path]:
    own_folder = f"{Path(data_root).expanduser().resolve().name}/"
    return {
        part: files.find(data_root, "svamp", name.removeprefix(own_folder), f"data/{name}")
        for part, name in _names(dataset, division).items()
    }


def read_division(paths: Mapping[str, Path], division: str) -> dict[str, list[Problem]]:
    """Published figures are on dev.csv, so that is the test part."""
    train, test = (read(paths[part], f"{division}-{part}") for part in ("train", "dev"))
    return files.hold_out(train) | {"test": test}


def read(path: Path, prefix: str) -> list[Problem]:
    """Puts the numbers back in the slots, so that questions read as people write them."""
    problems = []
    required = ("question", "numbers", "answer")
    rows, _ = csv_files.read_records(path, required, filled=required)
    for number, (line, row) in enumerate(rows.items(), 1):
        try:
            problems.append(_to_problem(row, f"{prefix}-{number}"))
        except (ValueError, IndexError, ZeroDivisionError) as error:
            raise ValueError(
                f"{path}, line {line}: its Question and Numbers do not fit ({error})."
            ) from error
    return problems


def _to_problem(row: Mapping[str, str], pid: str) -> Problem:
    numbers = [equations.number_text(Fraction(text)) for text in row["numbers"].split()]

    def fill(text: str) -> str:
        return _SLOT.sub(lambda slot: numbers[int(slot[1])], text)

    equation = _to_infix(fill(row.get("equation") or ""))
    return Problem(fill(row["question"]), row["answer"], equation=equation, pid=pid)


def _to_infix(text: str) -> str | None:
    """What is no prefix tree stays as it is, for the solver to read or to list as a fault."""
    try:
        prefix = [item if item in equations.OPERATORS else Fraction(item) for item in text.split()]
        return equations.to_text(prefix, equations.number_text)
    except (ValueError, ZeroDivisionError):
        return text.strip() or None
