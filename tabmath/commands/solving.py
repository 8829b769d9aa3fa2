"""Scoring tree solvers on a split, for `train-lbf` and `evaluate --ckpt`."""

import collections
from collections.abc import Mapping, Sequence
from typing import Any

from tabmath import lbf
from tabmath.commands import parts, runs, solving_tables
from tabmath.commands.flags import Flags
from tabmath.lbf import gallery, scoring
from tabmath.lbf.examples import Example, Tree
from tabmath.lbf.readers import AnyExample
from tabmath.problems import Problem
from tabmath.reports import breakdown, results
from tabmath.training import checkpoints
from tabmath.training.run_folder import RunFolder


def evaluate(values: Flags) -> None:
    if values.data_file:
        raise ValueError("A tree solver needs no pool; give its problems as --test_file.")
    if values.base_url or values.api_key_env or values.dry_run:
        raise ValueError("A tree solver calls no model: drop --base_url, --api_key_env, --dry_run.")
    runs.set_up_jax(values)
    loaded = [lbf.Solver.load(run) for run in values.ckpt]
    if len({solver.reader.tables for solver in loaded}) > 1:
        raise ValueError("Solvers for tables and for plain problems must be scored apart.")
    names = [solver.name for solver in loaded]
    solvers = dict(zip(names if len({*names}) == len(names) else values.ckpt, loaded, strict=True))
    for solver in loaded if values.ranking == "trees" else ():
        if solver.reader.tables:
            raise ValueError("A solver for tables always ranks by values.")
        solver.value_weights = None
    _inherit_flags(values)
    test, name = runs.first(values, "test", runs.load_test(values)), parts.name_of(values, "test")
    for solver in loaded:
        solver.reader.check_any_usable(test, name)
    if values.test_file or "train" not in name.split("_"):
        parts.check_unseen(name, test, {key for each in loaded for key in each.trained_on})
    weights = checkpoints.digest([(solver.params, solver.value_weights) for solver in loaded])
    problems = runs.fingerprint(test)
    with runs.folder_for(values, "evaluate", solvers=weights, problems=problems) as folder:
        score(values, folder, solvers, test)


def _inherit_flags(values: Flags) -> None:
    named = runs.names_problems(values)
    earlier = runs.inherit_flags(values, values.ckpt[0], ["data_root", "beam_size"], ["test_file"])
    if "data_file" in earlier and not (named or values.test_file):
        raise ValueError(f"{values.ckpt[0]} has no test part; give --test_file or --dataset.")


def score(
    values: Flags,
    folder: RunFolder,
    solvers: Mapping[str, lbf.Solver],
    test: Sequence[Problem],
    train: Sequence[Problem] = (),
) -> None:
    """Writes a result file for each solver, and the report. `train` is for the run in `folder`."""
    first, part = next(iter(solvers.values())), parts.name_of(values, "test")
    title = f"Tree solving on {runs.test_title(values)}"
    notes = [
        f"{name}: {seen:,} of these questions are in its training part too."
        for name, solver in solvers.items()
        if (seen := parts.count_seen(test, solver.trained_on))
    ]
    if first.reader.tables:
        solving_tables.score(values, folder, solvers, test, title, notes, trained_here=bool(train))
        return
    attempts = {name: scoring.attempt(s, test, values.beam_size) for name, s in solvers.items()}
    faults = {part: _faults(test, [each.example for each in next(iter(attempts.values()))])}
    pictures = gallery.of_attempts(solvers, attempts)
    extra: dict[str, Any] = {}
    if train:
        read = [first.reader.usable(each) for each in train]
        faults[parts.name_of(values, "train")] = _faults(train, read)
        buffered = lbf.read_buffer(folder.path)
        pictures |= gallery.of_training(first, train, buffered)
        extra["buffer"] = _buffer_shares(read, buffered)

    table = []
    for number, name in enumerate(solvers, 1):
        accuracies = scoring.accuracies(attempts[name], values.beam_size)
        rows = {str(each.problem.pid): _row(each) for each in attempts[name]}
        contents = results.summarize(rows, values.settings(), **accuracies, **extra, faults=faults)
        folder.write_json(results.file_name(number), contents)
        cells = [f"{accuracy:.2f}" for accuracy in accuracies.values()]
        table.append([name, *cells, breakdown.interval_text(rows), f"{len(rows):,}"])
    header = ["", *map(str.capitalize, accuracies), "95% interval of Acc@1", "Problems"]
    for split, listed in faults.items():
        notes += [f"{len(pids):,} in {split}: {fault}" for fault, pids in listed.items()]
    if buffer := extra.get("buffer"):
        notes.append(
            f"The buffer holds {buffer['trees']:,} trees, for {buffer['problems']:,} problems."
        )
        if buffer["marked"]:
            notes.append(
                f"By the gold equations, {buffer['spurious']:,} of them are spurious, "
                f"and {buffer['first_spurious']:,} of the problems' most probable trees."
            )
    curves = lbf.pictures.curves_address(folder.path) if train else None
    details = {"pictures": pictures, "faults": faults, "curves": curves}
    runs.report(folder, "trees.html", title, [header, *table], notes, **details)


def _faults(
    problems: Sequence[Problem], examples: Sequence[AnyExample | str]
) -> dict[str, list[str]]:
    """The ids of the problems that cannot be used, or whose equations cannot, by the reason."""
    listed = collections.defaultdict(list)
    for problem, read in zip(problems, examples, strict=True):
        if isinstance(read, str):
            listed[f"Cannot be used. {read}"].append(str(problem.pid))
        elif isinstance(read, Example) and read.gold_fault:
            listed[read.gold_fault].append(str(problem.pid))
    return dict(listed)


def _buffer_shares(
    train: Sequence[AnyExample | str], buffered: Mapping[int, list[Tree]]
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


def _row(attempt: scoring.Attempt) -> results.Row:
    example = attempt.example
    beam = [
        {
            "expression": solution.expression,
            "answer": solution.answer,
            "probability": round(solution.probability, 6),
            "mark": example.mark(solution.tree),
        }
        for solution in attempt.beam
        if isinstance(example, Example)
    ]
    return {
        "question": attempt.problem.question,
        "equation": attempt.problem.equation,
        **results.problem_fields(attempt.problem),
        "prediction": beam[0]["answer"] if beam else None,
        "true_false": bool(attempt.right()),
        "beam": beam,
    }
