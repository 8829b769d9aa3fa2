"""TabMWP's files (Lu et al., 2023; CC BY-NC-SA 4.0)."""

import json
import re
from pathlib import Path

from tabmath.data import files
from tabmath.problems import Problem

_PROMPTPG = f"{files.GITHUB}/lupantech/PromptPG/7cf61b1bec07222fc24b4f5a1410911f77c2d2c9"
_TART = f"{files.GITHUB}/XinyuanLu00/TART/425e23b8ad4a23ffdd2f9bea5cf2fe66c013d991"
URLS = {
    **{
        split: f"{_PROMPTPG}/data/tabmwp/problems_{split}.json"
        for split in ("train", "dev", "test", "dev1k", "test1k")
    },
    "train_answers": f"{_TART}/code/baselines/directqa/data/tabmwp_train.jsonl",
}

_TART_PROMPT = re.compile(
    r"Caption: (?P<table_title>.*?)\nTable:\n(?P<table>.*?)\n\nQuestion: (?P<question>.*?)\n"
    r"### RESPONSE:\nAnswer: (?P<answer>.*?)\n",
    re.DOTALL,
)


def read(path: Path) -> list[Problem]:
    """A JSON object that maps ids to problems."""
    records = files.parse_json(path.read_bytes(), path)
    if not (records and isinstance(records, dict)):
        raise ValueError(f"{path} must hold one JSON object that maps ids to problems.")
    problems = []
    for pid, record in records.items():
        try:
            if not isinstance(record, dict) or record.get("answer") in (None, ""):
                raise ValueError("It must be an object with a question and an answer.")
            problems.append(Problem.from_record(record | {"pid": pid}))
        except ValueError as error:
            raise ValueError(f"{path}, problem {pid}: {error}") from error
    return problems


def read_tart(path: Path) -> list[Problem]:
    """The training problems that TART (Lu et al., 2024) redistributes as prompts."""
    problems = []
    for record in map(json.loads, path.read_bytes().splitlines()):
        if not (match := _TART_PROMPT.search(record["text"])):
            raise ValueError(f"{path}, problem {record['id']}: not in TART's prompt layout.")
        fields = match.groupdict() | {"pid": record["id"]}
        fields["table"] = "\n".join(row[2:-2].strip() for row in match["table"].split("\n"))
        if fields["table_title"] == "None":
            del fields["table_title"]
        problems.append(Problem.from_record(fields))
    return problems
