"""A solver's results by its best answers: accuracy against coverage, and worked answers."""

from collections.abc import Mapping, Sequence
from typing import Any

from tabmath import answers, lbf
from tabmath.domains.solutions import HIGH_CONFIDENCE, Solution
from tabmath.evaluation.comparison import Report, Result
from tabmath.lbf import pictures
from tabmath.lbf.accuracy import Attempt
from tabmath.problems import ROUNDED
from tabmath.reports import breakdown, results

_THRESHOLDS = sorted({0, 0.5, 0.8, HIGH_CONFIDENCE, 0.95})
_SHOWN = 30


def result(name: str, solver: lbf.Solver, attempts: Mapping[str, Attempt]) -> Result:
    best = _best(solver, attempts)
    rows = {pid: _row(each, best[pid]) for pid, each in attempts.items()}
    coverage, notes = _coverage_with_notes(name, rows)
    if faults := [each for each in attempts.values() if isinstance(each.example, str)]:
        notes.append(
            f"{len(faults):,} cannot be used. {faults[0].problem.name}: {faults[0].example}"
        )
    solved = {pid: (attempts[pid].problem, found) for pid, found in best.items() if found}
    return Result(name, rows, {"coverage": coverage}, notes, details=solved)


def add_coverage(scored: Result, solver: lbf.Solver, attempts: Mapping[str, Attempt]) -> None:
    """To a result that goes by whole beams."""
    for pid, best in _best(solver, attempts).items():
        scored.rows[pid]["confidence"] = _confidence(best)
    scored.summary["coverage"], notes = _coverage_with_notes(scored.name, scored.rows)
    scored.notes += notes


def page_details(scored: Sequence[Result]) -> dict[str, Any]:
    coverages = {each.name: each.summary["coverage"] for each in scored}
    return {"coverages": coverages, "count": len(scored[0].rows)}


def report(scored: Sequence[Result]) -> Report:
    """Its pictures are the first's."""
    first, sections = scored[0], {}
    for heading, verdict in (("Wrong answers", False), ("Right answers", True)):
        alike = [e for pid, e in first.details.items() if first.rows[pid]["true_false"] == verdict]
        sections[heading] = [pictures.of_solution(*each) for each in alike[:_SHOWN]]
    details = page_details(scored) | {"pictures": sections}
    table = breakdown.table({each.name: each.rows for each in scored})
    return Report(table, [n for each in scored for n in each.notes], scored, "tables.html", details)


def _best(solver: lbf.Solver, attempts: Mapping[str, Attempt]) -> dict[str, Solution | None]:
    return {
        pid: None if isinstance(each.example, str) else solver.answers(each.beam)[0]
        for pid, each in attempts.items()
    }


def _confidence(best: Solution | None) -> float:
    return round(best.probability, 6) if best and best.answer else 0


def _row(attempt: Attempt, best: Solution | None) -> results.Row:
    problem, example = attempt.problem, attempt.example
    reply, answer = (best and best.answer) or "", str(problem.answer)
    verdict = answers.judge(reply, answer, problem.choices)
    # People round their answers, and write 75 for 1 hour and 15 minutes.
    by_value = problem.ans_type == ROUNDED or problem.answer is None or answers.rule_for(problem)
    if best and by_value and not isinstance(example, str):
        verdict = answers.Verdict(best.answer, example.is_solved_by(best))
    return {
        "question": problem.question,
        **results.problem_fields(problem),
        "output": reply,
        **results.verdict_fields(verdict, answer),
        "confidence": _confidence(best),
        "expression": best and best.expression,
        "steps": best and best.steps,
        "cells": best and best.cells,
    }


def _coverage_with_notes(
    name: str, rows: Mapping[str, results.Row]
) -> tuple[list[dict[str, float]], list[str]]:
    coverage = [_coverage(rows, threshold) for threshold in _THRESHOLDS]
    high = coverage[_THRESHOLDS.index(HIGH_CONFIDENCE)]
    return coverage, [
        f"{name}: {high['answered']:,} answers have high confidence, "
        f"and {high['correct']:,} of those are right."
    ]


def _coverage(rows: Mapping[str, results.Row], threshold: float) -> dict[str, float]:
    verdicts = [row["true_false"] for row in rows.values() if row["confidence"] >= threshold]
    return {"confidence": threshold, "answered": len(verdicts), "correct": sum(verdicts)}
