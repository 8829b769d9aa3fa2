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


def has_solution(answer: str) -> bool:
    """Whether it is in GSM8K's form: the working, then #### and the answer."""
    return bool(re.search(r"(?<!#)####[^#\n]*\d[^#\n]*\s*\Z", answer))


def split_answer(answer: str) -> tuple[str, str]:
    """The solution, without its notes for a calculator such as <<9*2=18>>; and the answer."""
    solution, final = re.sub("<<.*?>>", "", answer).rsplit("####", 1)
    return solution.strip(), final.strip()


def read(path: Path, split: str) -> list[Problem]:
    problems = []
    for number, line in enumerate(filter(bytes.strip, path.read_bytes().splitlines()), 1):
        try:
            record = json.loads(line)
            solution, answer = split_answer(record["answer"])
            question, pid = record["question"], f"{split}-{number}"
            problems.append(Problem(question, answer, solution=solution, pid=pid))
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(
                f"{path}, problem {number}: it needs a question, and an answer with ####."
            ) from error
    return problems
