"""What a language model adds to a solver: each alone, and both together."""

import collections
from collections.abc import Mapping, Sequence

from tabmath import answers
from tabmath.domains import Example, Solution
from tabmath.evaluation import comparison, outcomes, prompting_reports
from tabmath.evaluation.asking import Asker
from tabmath.evaluation.comparison import Report, Result
from tabmath.evaluation.outcomes import Outcome
from tabmath.lbf import usable
from tabmath.problems import Problem
from tabmath.reports import breakdown, results
from tabmath.reports.results import Row

_TOGETHER, _SOLVER = "Together", "Solver alone"
_MODEL, _UNSURE = "Model, when unsure", "Solver, when unsure"
_CASES = {
    "sure": "the solver is sure",
    "refused": "the solver refuses the question or its table",
    "unusable": "the problem cannot be used",
    "no_value": "the model gives no value",
    "agreed": "both agree",
    "differed": "they differ, and the solver's answer stands",
    "close_behind": "the model's answer wins, as a close second of the solver's",
    "very_unsure": "the model's answer wins, as the solver's is very unlikely",
}


def score_asking(asker: Asker, problems: Sequence[Problem], beam_size: int | None = None) -> Report:
    """Solves each problem, and asks the model where the solver is unsure.

    Args:
        asker: The solver and the model.
        problems: With their answers. One that the solver cannot read counts as wrong.
        beam_size: Trees that beam search keeps.

    Returns:
        A report with paired intervals. Its results are both together, the solver alone and, if it
        gave any reply, the model alone on the unsure problems. The first's rows hold all that
        another rule for choosing would need.
    """
    read = [usable.read(asker.solver.domain, problem) for problem in problems]
    found = iter(asker.solve_many([e.problem for e in read if not isinstance(e, str)], beam_size))
    rows: dict[str, dict[str, Row]] = {_TOGETHER: {}, _SOLVER: {}, _MODEL: {}, _UNSURE: {}}
    failed = {}
    for pid, problem, example in zip(comparison.ids(problems), problems, read, strict=True):
        if isinstance(example, str):
            row = _row(problem, None, False) | {"case": "unusable", "reasons": [example]}
            rows[_TOGETHER][pid] = rows[_SOLVER][pid] = row
            continue
        outcome = next(found)
        rows[_TOGETHER][pid] = _judged(example, outcome.best) | _evidence(example, outcome)
        rows[_SOLVER][pid] = _judged(example, outcome.solver)
        if outcome.reply and outcome.reply.error:
            failed[pid] = outcome.reply.error
        elif outcome.model:
            rows[_MODEL][pid] = _judged(example, outcome.model)
            rows[_UNSURE][pid] = rows[_SOLVER][pid]
    if failed and not rows[_MODEL]:
        raise ValueError(f"Every call failed. {next(iter(failed.values()))}")
    report = _report({name: theirs for name, theirs in rows.items() if theirs}, failed)
    report.notes += prompting_reports.call_notes(asker.client)
    return report


def _report(rows: Mapping[str, dict[str, Row]], failed: dict[str, str]) -> Report:
    notes = [
        line
        for pair in ((_TOGETHER, _SOLVER), (_MODEL, _UNSURE))
        if pair[0] in rows
        for line in breakdown.differences({name: rows[name] for name in pair})
    ]
    cases = _cases(rows)
    notes += [
        f"For {each['count']:,}, {_CASES[case]}. The solver is right on {each['solver']:,}"
        + (f", and the model on {each['model']:,}." if "model" in each else ".")
        for case, each in cases.items()
    ]
    if failed:
        notes.append(f"{len(failed):,} calls failed; the same command retries them.")
    rule = {"close_behind": outcomes.CLOSE_BEHIND, "very_unsure": outcomes.VERY_UNSURE}
    scored = [
        Result(_TOGETHER, rows[_TOGETHER], {"cases": cases, "rule": rule, "failed": failed}),
        Result(_SOLVER, rows[_SOLVER], file_name="results_solver.json"),
    ]
    if _MODEL in rows:
        scored.append(Result(_MODEL, rows[_MODEL], file_name="results_model.json"))
    return Report(breakdown.table(rows), notes, scored)


def _cases(rows: Mapping[str, dict[str, Row]]) -> dict[str, dict[str, int]]:
    """How many problems each case has, and how many of them each side gets right."""
    counts: dict[str, dict[str, int]] = {case: collections.Counter() for case in _CASES}
    for pid, row in rows[_TOGETHER].items():
        theirs = counts[row["case"]]
        theirs["count"] += 1
        theirs["solver"] += rows[_SOLVER][pid]["true_false"]
        if pid in rows.get(_MODEL, ()):
            theirs["model"] += rows[_MODEL][pid]["true_false"]
    return {case: dict(theirs) for case, theirs in counts.items() if theirs}


def _row(problem: Problem, answer: str | None, is_right: bool) -> Row:
    verdict = results.verdict_fields(answers.Verdict(answer, is_right), str(problem.answer))
    fields = results.problem_fields(problem)
    return {"question": problem.question, **fields, "output": answer or "", **verdict}


def _judged(example: Example, solution: Solution) -> Row:
    row = _row(example.problem, solution.answer, example.is_solved_by(solution))
    told = {name: getattr(solution, name) for name in ("expression", "steps", "reasons")}
    return row | {"confidence": round(solution.probability, 6)} | told


def _evidence(example: Example, outcome: Outcome) -> Row:
    def brief(solution: Solution) -> Row:
        said = {"answer": solution.answer, "expression": solution.expression}
        return said | {"right": example.is_solved_by(solution)}

    candidates = [brief(e) | {"probability": round(e.probability, 6)} for e in outcome.solutions]
    row: Row = {"case": outcome.case, "candidates": candidates, "model": None}
    if outcome.model and outcome.reply:
        place = outcome.candidate and outcome.solutions.index(outcome.candidate)
        sent = {"prompt": outcome.prompt, "reply": outcome.reply.text}
        row["model"] = brief(outcome.model) | {"candidate": place} | sent
    return row
