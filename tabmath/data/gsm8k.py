"""GSM8K's files (Cobbe et al., 2021; MIT)."""

import json
import re
from pathlib import Path

from tabmath.data import files
from tabmath.problems import Problem

SPLITS = ("train", "test")
_FOLDER = "openai/grade-school-math/3101c7d5072418e28b9008a6636bde82a006892c/grade_school_math/data"


def urls(split: str) -> dict[str, str]:
    return {"problems": f"{files.GITHUB}/{_FOLDER}/{split}.jsonl"}


def read(path: Path, split: str) -> list[Problem]:
    """The solutions lose their notes for a calculator, such as <<9*2=18>>."""
    problems = []
    for number, line in enumerate(filter(bytes.strip, path.read_bytes().splitlines()), 1):
        try:
            record = json.loads(line)
            solution, answer = re.sub("<<.*?>>", "", record["answer"]).split("####")
            question, pid = record["question"], f"{split}-{number}"
            problems.append(Problem(question, answer.strip(), solution=solution.strip(), pid=pid))
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(
                f"{path}, problem {number}: it needs a question, and an answer with ####."
            ) from error
    return problems
