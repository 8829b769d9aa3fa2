"""Result files that exist already, by their recorded verdicts and by ours."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tabmath.evaluation.comparison import Report, Result
from tabmath.problems import Problem
from tabmath.reports import breakdown, case_study, results

_TOTALS = ("format", "acc", "correct", "count", "args", "results")  # Worked out again.


def rescore(
    files: Sequence[str | Path], problems: Callable[[], Sequence[Problem]], first: int | None = None
) -> Report:
    """Breaks result files down, and judges their replies again.

    Args:
        files: Ours, the PromptPG authors', or run folders.
        problems: Loads the problems that were scored. Only a file that lacks them needs that.
        first: How many of each file's problems to take. By default, all.

    Returns:
        A report with a line for each file's own verdicts and, if it has replies, one for ours.
    """
    by_pid = functools.cache(lambda: {str(problem.pid): problem for problem in problems()})
    paths = [Path(name).expanduser() for name in files]
    paths = [path / "results.json" if path.is_dir() else path for path in paths]
    names_differ = len({path.stem for path in paths}) == len(paths)
    tables, final, notes = {}, [], []
    for path in paths:
        contents, name = results.read(path), path.stem if names_differ else str(path)
        rows = contents["results"]
        if not all(field in row for row in rows.values() for field in results.PROBLEM_FIELDS):
            known = by_pid()
            try:
                rows = results.with_problems(rows, known)
            except ValueError as error:
                raise ValueError(f"{path}: {error}") from error
        rows = tables[f"{name}, recorded"] = dict(list(rows.items())[:first])
        if all("output" in row and "reward" not in row for row in rows.values()):
            rows = tables[f"{name}, ours"] = results.judged_again(rows)
            moved = [
                r["true_false"]
                for r in rows.values()
                if r["true_false"] != r["recorded_true_false"]
            ]
            notes.append(
                f"{name}: we accept {sum(moved)} more and refuse {moved.count(False)} others."
            )
        summary = {key: value for key, value in contents.items() if key not in _TOTALS}
        final.append(Result(name, rows, summary, args=contents.get("args", {})))
        notes += _caveats(name, contents)

    kind = ", ours" if len(tables) == 2 * len(paths) else ", recorded"
    compared = {name: rows for name, rows in tables.items() if name.endswith(kind)}
    notes += breakdown.differences(compared)
    details = case_study.details(compared) | {"tables": tables}  # Their digest names the run.
    return Report(breakdown.table(tables), notes, final, "replies.html", details)


def _caveats(name: str, contents: dict[str, Any]) -> list[str]:
    args = contents.get("args", {})
    has_own_data = args.get("data_file") or args.get("test_file")
    caveats = {
        "scored on the synthetic sample set": args.get("dataset") == "sample" and not has_own_data,
        "scored by a reward, whose recorded values stand": contents.get("reward"),
        "an upper bound, as its prompts show the gold solution": contents.get("upper_bound"),
        "its failed calls are left out": contents.get("failed"),
    }
    return [f"{name}: {caveat}." for caveat, holds in caveats.items() if holds]
