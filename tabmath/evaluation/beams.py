"""A solver's results by its whole beams: Acc@k, spurious trees, and the paper's pictures."""

import collections
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tabmath import domains, lbf
from tabmath.domains.arithmetic.examples import Example
from tabmath.domains.programs import Tree
from tabmath.evaluation import gallery
from tabmath.evaluation.comparison import Report, Result
from tabmath.lbf import accuracy, usable
from tabmath.lbf.accuracy import Attempt
from tabmath.problems import Problem
from tabmath.reports import breakdown, results


def result(name: str, attempts: Mapping[str, Attempt], beam_size: int) -> Result:
    rows, listed = {pid: _row(each) for pid, each in attempts.items()}, list(attempts.values())
    return Result(name, rows, accuracy.accuracies(listed, beam_size), details=listed)


def report(solvers: Mapping[str, lbf.Solver], scored: Sequence[Result], part: str) -> Report:
    """`part` names the problems that were scored."""
    tops = [name for name in scored[0].summary if name.startswith("acc@")]
    table = [["", *map(str.capitalize, tops), "95% interval of Acc@1", "Problems"]]
    for each in scored:
        cells = [f"{each.summary[name]:.2f}" for name in tops]
        table.append([each.name, *cells, breakdown.interval_text(each.rows), f"{len(each.rows):,}"])
    pictures = gallery.of_attempts(solvers, {each.name: each.details for each in scored})
    notes = [note for each in scored for note in each.notes]
    found = Report(table, notes, scored, "trees.html", {"pictures": pictures, "faults": {}})
    problems, examples, _ = zip(*scored[0].details, strict=True)
    _add_faults(found, part, problems, examples)
    return found


def add_training(
    found: Report, solver: lbf.Solver, train: Sequence[Problem], part: str, folder: Path
) -> None:
    """Adds what the run in `folder` could not use of `train`, and what its buffer holds."""
    read, buffered = [usable.read(solver.domain, each) for each in train], lbf.read_buffer(folder)
    _add_faults(found, part, train, read)
    found.details["pictures"] |= gallery.of_training(solver, train, buffered)
    counts = found.results[0].summary["buffer"] = _buffer_counts(read, buffered)
    found.notes.append(
        "The buffer holds {trees:,} trees, for {problems:,} problems.".format(**counts)
    )
    if counts["marked"]:
        found.notes.append(
            f"By the gold equations, {counts['spurious']:,} of them are spurious, "
            f"and {counts['first_spurious']:,} of the problems' most probable trees."
        )


def _add_faults(
    found: Report, part: str, problems: Sequence[Problem], examples: Sequence[domains.Example | str]
) -> None:
    """The ids of the problems that cannot be used, or whose equations cannot, by the reason."""
    listed = collections.defaultdict(list)
    for problem, read in zip(problems, examples, strict=True):
        if isinstance(read, str):
            listed[f"Cannot be used. {read}"].append(str(problem.pid))
        elif isinstance(read, Example) and read.gold_fault:
            listed[read.gold_fault].append(str(problem.pid))
    found.details["faults"][part] = dict(listed)
    found.notes += [f"{len(pids):,} in {part}: {fault}" for fault, pids in listed.items()]
    for each in found.results:
        each.summary["faults"] = found.details["faults"]


def _buffer_counts(
    train: Sequence[domains.Example | str], buffered: Mapping[int, list[Tree]]
) -> dict[str, int]:
    """Of the trees of problems that have a gold equation, `marked`, some are `spurious`."""
    names = ("problems", "trees", "marked", "spurious", "first_marked", "first_spurious")
    counts = dict.fromkeys(names, 0)
    for place, trees in buffered.items():
        example = train[place]
        counts["problems"] += bool(trees)
        counts["trees"] += len(trees)
        if isinstance(example, Example) and example.gold and trees:
            spurious = [example.mark(tree) == "spurious" for tree in trees]
            counts["marked"] += len(trees)
            counts["spurious"] += sum(spurious)
            counts["first_marked"] += 1
            counts["first_spurious"] += spurious[0]
    return counts


def _row(attempt: Attempt) -> results.Row:
    beam: list[dict[str, Any]] = []
    for solution in attempt.beam:
        shown = {"expression": solution.expression, "answer": solution.answer}
        beam.append(shown | {"probability": round(solution.probability, 6)})
        if isinstance(attempt.example, Example):  # Only these have gold equations.
            beam[-1]["mark"] = attempt.example.mark(solution.tree)
    return {
        "question": attempt.problem.question,
        "equation": attempt.problem.equation,
        **results.problem_fields(attempt.problem),
        "prediction": beam[0]["answer"] if beam else None,
        "true_false": bool(attempt.right()),
        "beam": beam,
    }
