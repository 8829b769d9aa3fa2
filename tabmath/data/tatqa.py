"""TAT-QA's files (Zhu et al., 2021; CC BY 4.0).

A problem holds the table and the question: no paragraph, no derivation and no scale.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tabmath import tables
from tabmath.data import files
from tabmath.problems import TATQA_NUMBER, TATQA_PERCENT, TATQA_SPANS, Problem, join_items

_TATQA = f"{files.GITHUB}/NExTplusplus/TAT-QA/870accc41953dcde885aabeb963d94aabdc0fbc3"
_DEV = "tatqa_dataset_dev.json"
_NAMES = {"train": _DEV, "valid": _DEV, "test": "tatqa_dataset_test_gold.json"}
_TYPES = ("arithmetic", "count", "span", "multi-span")
# Each split's `answer_from` and `answer_type`. A table-text question often needs only the table.
_KEPT = {
    "train": (("table", "table-text"), _TYPES),
    "valid": (("table",), _TYPES),
    "test": (("table",), ("arithmetic",)),
}
_HELD_OUT = 5  # One table in this many.


def load(data_root: str | Path, split: str) -> list[Problem]:
    """The train, valid or test part, straight from the files."""
    return read(find(data_root, split), split)


def urls(split: str) -> dict[str, str]:
    return {"problems": f"{_TATQA}/dataset_raw/{_NAMES[split]}"}


def find(data_root: str | Path, split: str) -> dict[str, Path]:
    name = _NAMES[split]
    return {"problems": files.find(data_root, "tatqa", name, f"dataset_raw/{name}")}


def read(paths: Mapping[str, Path], split: str) -> list[Problem]:
    path, (sources, types) = paths["problems"], _KEPT[split]
    reports = files.parse_json(files.read_bytes(path), path)
    try:
        return [
            _to_problem(question, tables.to_text(report["table"]["table"]))
            for report in _reports_of(split, reports)
            for question in report["questions"]
            if question["answer_from"] in sources and question["answer_type"] in types
        ]
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(
            f"{path} is not a list of tables with answered questions, as TAT-QA's files are "
            f"({type(error).__name__}: {error})."
        ) from error


def _reports_of(split: str, reports: list[Any]) -> list[Any]:
    if split == "test":
        return reports
    ids = files.shuffled(str(report["table"]["uid"]) for report in reports)
    held = set(ids[: -(-len(ids) // _HELD_OUT)])
    return [each for each in reports if (str(each["table"]["uid"]) in held) == (split == "valid")]


def _to_problem(question: Mapping[str, Any], table: str) -> Problem:
    answer = question["answer"]
    if question["answer_type"] in ("span", "multi-span"):
        ans_type = TATQA_SPANS
    else:
        ans_type = TATQA_PERCENT if question["scale"] == "percent" else TATQA_NUMBER
    items = answer if isinstance(answer, list) else [answer]
    return Problem(
        question["question"].strip(),
        join_items(map(str, items)),
        table,
        ans_type=ans_type,
        pid=question["uid"],
    )
