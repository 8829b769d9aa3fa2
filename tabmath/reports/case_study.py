"""What the page shows of each problem: its table, and each run's examples, reply and verdict."""

import collections
from collections.abc import Mapping
from typing import Any

from tabmath import tables
from tabmath.reports import breakdown
from tabmath.reports.results import Row

_MOST_CASES = 10_000  # More than TabMWP's test split has. A browser struggles with far more.


def details(runs: breakdown.Runs, training: Mapping[str, int] | None = None) -> dict[str, Any]:
    """The values for replies.html. `training` has its calls, prompt_tokens and reply_tokens."""
    first = next(iter(runs.values()))
    runs = {name: rows for name, rows in runs.items() if breakdown.shared_ids(first, rows)}
    pids = list(dict.fromkeys(pid for rows in runs.values() for pid in rows))
    cases = [_case(pid, [rows.get(pid) for rows in runs.values()]) for pid in pids[:_MOST_CASES]]
    found = {group for case in cases for group in case["groups"]}
    costs = {"Training": training} if training else {}
    return {
        "names": list(runs),
        "cases": cases,
        "left_out": len(pids) - len(cases),
        "groups": [group for group in breakdown.groups_of(runs) if group in found],
        "measure": "Reward" if breakdown.is_graded(runs) else None,
        "uses": {name: uses for name, rows in runs.items() if (uses := _uses(rows))},
        "costs": costs | {name: cost for name, rows in runs.items() if (cost := _cost(rows))},
    }


def _case(pid: str, attempts: list[Row | None]) -> dict[str, Any]:
    """An attempt is None where a run has no reply for the problem."""
    problem = next(filter(None, attempts))
    return {
        "pid": pid,
        "problem": problem,
        "cells": tables.to_rows(problem.get("table") or ""),
        "groups": [name for name in breakdown.GROUPS if breakdown.in_group(problem, name)],
        "attempts": [row and row | {"examples": _examples(row)} for row in attempts],
        "verdicts": [row and ("right" if row["true_false"] else "wrong") for row in attempts],
    }


def _examples(row: Row) -> list[tuple[str, str]]:
    """Ids and questions. The authors' files have only the ids."""
    pids = row.get("shot_pids") or []
    return list(zip(map(str, pids), row.get("shot_questions") or [""] * len(pids), strict=False))


def _uses(rows: Mapping[str, Row]) -> list[tuple[str, str, int, int]]:
    """Each example's id and question, how many prompts had it, and how many of those were right."""
    prompted = [row for row in rows.values() if row.get("shot_pids")]
    shown = collections.Counter(e for row in prompted for e in _examples(row))
    right = collections.Counter(e for row in prompted if row["true_false"] for e in _examples(row))
    return [(*example, count, right[example]) for example, count in shown.most_common()]


def _cost(rows: Mapping[str, Row]) -> dict[str, int] | None:
    if not all("prompt_tokens" in row for row in rows.values()):
        return None
    usual = {"calls": 1, "prompt_tokens": 0, "reply_tokens": 0}
    return {name: sum(row.get(name, n) for row in rows.values()) for name, n in usual.items()}
