"""A solver's results by its best answers: accuracy against coverage, and worked answers."""

from collections.abc import Mapping, Sequence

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
    best = {
        pid: None if isinstance(each.example, str) else solver.answers(each.beam)[0]
        for pid, each in attempts.items()
    }
    rows = {pid: _row(each, best[pid]) for pid, each in attempts.items()}
    coverage = [_coverage(rows, threshold) for threshold in _THRESHOLDS]
    high = coverage[_THRESHOLDS.index(HIGH_CONFIDENCE)]
    notes = [
        f"{name}: {high['answered']:,} answers have high confidence, "
        f"and {high['correct']:,} of those are right."
    ]
    if faults := [each for each in attempts.values() if isinstance(each.example, str)]:
        notes.append(
            f"{len(faults):,} cannot be used. {faults[0].problem.name}: {faults[0].example}"
        )
    solved = {pid: (attempts[pid].problem, found) for pid, found in best.items() if found}
    return Result(name, rows, {"coverage": coverage}, notes, details=solved)


def report(scored: Sequence[Result]) -> Report:
    """Its pictures are the first's."""
    first, sections = scored[0], {}
    for heading, verdict in (("Wrong answers", False), ("Right answers", True)):
        alike = [e for pid, e in first.details.items() if first.rows[pid]["true_false"] == verdict]
        sections[heading] = [pictures.of_solution(*each) for each in alike[:_SHOWN]]
    coverages = {each.name: each.summary["coverage"] for each in scored}
    details = {"coverages": coverages, "count": len(first.rows), "pictures": sections}
    table = breakdown.table({each.name: each.rows for each in scored})
    return Report(table, [n for each in scored for n in each.notes], scored, "tables.html", details)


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
        "confidence": round(best.probability, 6) if best and reply else 0,
        "expression": best and best.expression,
        "steps": best and best.steps,
        "cells": best and best.cells,
    }


def _coverage(rows: Mapping[str, results.Row], threshold: float) -> dict[str, float]:
    verdicts = [row["true_false"] for row in rows.values() if row["confidence"] >= threshold]
    return {"confidence": threshold, "answered": len(verdicts), "correct": sum(verdicts)}
