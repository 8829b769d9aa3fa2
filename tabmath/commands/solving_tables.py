"""Scoring solvers for tables: the breakdown, accuracy against coverage, and worked answers."""

from collections.abc import Mapping, Sequence

from tabmath import answers, lbf
from tabmath.commands import runs
from tabmath.commands.flags import Flags
from tabmath.lbf import pictures, scoring
from tabmath.lbf.ranking import HIGH_CONFIDENCE, Solution
from tabmath.lbf.readers import AnyExample
from tabmath.lbf.tabular.examples import TableExample
from tabmath.problems import ROUNDED, Problem
from tabmath.reports import breakdown, results
from tabmath.training.run_folder import RunFolder

_THRESHOLDS = sorted({0, 0.5, 0.8, HIGH_CONFIDENCE, 0.95})
_SHOWN = 30


def score(
    values: Flags,
    folder: RunFolder,
    solvers: Mapping[str, lbf.Solver],
    test: Sequence[Problem],
    title: str,
    notes: list[str],
    trained_here: bool,
) -> None:
    """Writes a result file for each solver, and the report, whose pictures are the first's."""
    listed, coverages = {}, {}
    sections: dict[str, list[pictures.Picture]] = {}
    for number, (name, solver) in enumerate(solvers.items(), 1):
        attempts = scoring.attempt(solver, test, values.beam_size)
        read = [each.example for each in attempts]
        best = [None if isinstance(e, str) else solver.answers(beam)[0] for _, e, beam in attempts]
        rows = listed[name] = {
            str(p.pid): _row(p, e, s) for p, e, s in zip(test, read, best, strict=True)
        }
        coverage = coverages[name] = [_coverage(rows, threshold) for threshold in _THRESHOLDS]
        contents = results.summarize(rows, values.settings(), coverage=coverage)
        folder.write_json(results.file_name(number), contents)
        high = coverage[_THRESHOLDS.index(HIGH_CONFIDENCE)]
        notes.append(
            f"{name}: {high['answered']:,} answers have high confidence, "
            f"and {high['correct']:,} of those are right."
        )
        if faults := [
            (p, each) for p, each in zip(test, read, strict=True) if isinstance(each, str)
        ]:
            notes.append(f"{len(faults):,} cannot be used. {faults[0][0].name}: {faults[0][1]}")
        for heading, verdict in (("Wrong answers", False), ("Right answers", True)):
            alike = [
                (p, s)
                for p, s in zip(test, best, strict=True)
                if s and rows[str(p.pid)]["true_false"] == verdict
            ]
            sections.setdefault(heading, [pictures.of_solution(*each) for each in alike[:_SHOWN]])
    curves = pictures.curves_address(folder.path) if trained_here else None
    details = {"coverages": coverages, "count": len(test), "pictures": sections, "curves": curves}
    runs.report(folder, "tables.html", title, breakdown.table(listed), notes, **details)


def _row(problem: Problem, example: AnyExample | str, best: Solution | None) -> results.Row:
    reply, answer = (best and best.answer) or "", str(problem.answer)
    verdict = answers.judge(reply, answer, problem.choices)
    # People round their answers, and write 75 for 1 hour and 15 minutes.
    if best and reply and problem.ans_type == ROUNDED and isinstance(example, TableExample):
        verdict = answers.Verdict(reply, example.is_reached_by(best.tree))
    return {
        "question": problem.question,
        **results.problem_fields(problem),
        "output": reply,
        **results.verdict_fields(verdict, answer),
        "confidence": round(best.probability, 6) if best else 0,
        "expression": best and best.expression,
        "steps": best and best.steps,
        "cells": best and best.cells,
    }


def _coverage(rows: Mapping[str, results.Row], threshold: float) -> dict[str, float]:
    verdicts = [row["true_false"] for row in rows.values() if row["confidence"] >= threshold]
    return {"confidence": threshold, "answered": len(verdicts), "correct": sum(verdicts)}
