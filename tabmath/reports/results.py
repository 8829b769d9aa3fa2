"""Result files, in the layout of the released PromptPG code."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tabmath import answers, formats, limits
from tabmath.data import files
from tabmath.problems import Problem

type Row = dict[str, Any]
# With these in each row, a file can be judged and broken down again without its data set.
PROBLEM_FIELDS = ("answer", "choices", "ques_type", "ans_type", "grade")


def file_name(number: int) -> str:
    """Of the first, second, ... results in a run folder."""
    return "results.json" if number == 1 else f"results_{number}.json"


def problem_fields(problem: Problem) -> Row:
    names = [*PROBLEM_FIELDS, *(["canonical_answer"] if problem.canonical_answer else [])]
    return {name: getattr(problem, name) for name in names}


def shown_fields(problem: Problem) -> Row:
    """Those, and what the case study shows."""
    texts = {name: getattr(problem, name) for name in ("question", "table_title", "table")}
    return texts | problem_fields(problem)


def verdict_fields(verdict: answers.Verdict, answer: str) -> Row:
    return {
        "answer_norm": answers.normalize(answer),
        "prediction": verdict.prediction,
        "prediction_norm": verdict.prediction and answers.normalize(verdict.prediction),
        "true_false": verdict.correct,
    }


def score(row: Row) -> float:
    """The user's own reward where there was one, or else 1 for a right answer and 0 for a wrong."""
    return row.get("reward", int(row["true_false"]))


def percent(rows: Mapping[str, Row]) -> float:
    return 100 * sum(map(score, rows.values())) / len(rows)


def summarize(rows: Mapping[str, Row], args: Mapping[str, Any], **extra: Any) -> dict[str, Any]:
    """A whole file. `acc` is in percent."""
    correct = sum(row["true_false"] for row in rows.values())
    totals = {"acc": percent(rows), "correct": correct, "count": len(rows)}
    return {"format": formats.VERSION, **totals, **extra, "args": args, "results": rows}


def read(path: Path) -> dict[str, Any]:
    """One of our files or of the authors'."""
    limits.check_file(path)
    contents = files.parse_json(path.read_bytes(), path)
    rows = contents.get("results") if isinstance(contents, dict) else None
    if not (rows and isinstance(rows, dict)):
        raise ValueError(f'{path} has no "results" object that maps problem ids to verdicts.')
    if not isinstance(contents.get("args", {}), dict):
        raise ValueError(f'{path}: "args" must be an object.')
    formats.check_version(contents.get("format", 0), path)  # The authors' files have none.
    for pid, row in rows.items():
        if not (isinstance(row, dict) and isinstance(row.get("true_false"), bool)):
            raise ValueError(f'{path}, problem {pid}: "true_false" must be true or false.')
        if not isinstance(row.get("output", ""), str):
            raise ValueError(f'{path}, problem {pid}: "output" must be text.')
        if type(score(row)) not in (int, float) or not math.isfinite(score(row)):
            raise ValueError(f'{path}, problem {pid}: "reward" must be a finite number.')
    return contents


def with_problems(rows: Mapping[str, Row], problems: Mapping[str, Problem]) -> dict[str, Row]:
    """Adds what the authors' files leave out, and refuses rows that belong to other problems."""
    if unknown := [pid for pid in rows if pid not in problems]:
        raise ValueError(
            f"{len(unknown):,} of its {len(rows):,} problems, such as {unknown[0]}, are not in "
            "this split. Name the one that was scored with --dataset and --test_split."
        )
    for pid, row in rows.items():
        answer = str(problems[pid].answer)
        if answers.normalize(str(row.get("answer", answer))) != answers.normalize(answer):
            raise ValueError(f"Problem {pid} has the answer {answer!r}, not {row['answer']!r}.")
    return {pid: row | shown_fields(problems[pid]) for pid, row in rows.items()}


def judged_again(rows: Mapping[str, Row]) -> dict[str, Row]:
    """The rows with our scorer's verdicts in place of the recorded ones."""

    def judge(row: Row) -> Row:
        answer, cut_off = str(row["answer"]), row.get("cut_off", False)
        known: Row = {name: row.get(name) for name in ("choices", "ans_type", "canonical_answer")}
        problem = Problem("A question that was recorded.", answer, **known)
        # Its value is what the run computed.
        if "program" in row or ("expression" in row and answers.rule_for(problem)):
            verdict = answers.judge_result(problem, row["prediction"])
        else:
            verdict = answers.judge_reply(problem, row["output"], cut_off=cut_off)
        return row | verdict_fields(verdict, answer) | {"recorded_true_false": row["true_false"]}

    return {pid: judge(row) for pid, row in rows.items()}
