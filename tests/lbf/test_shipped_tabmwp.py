import dataclasses
import json
import random
from pathlib import Path

import pytest

from tabmath import Problem, answers, data, lbf
from tabmath.data import own
from tabmath.domains.tables import operators

EXPERIMENTS = Path(__file__).parents[2] / "experiments"
TUNING = own.read(EXPERIMENTS / "problems/tuning.jsonl")


@pytest.fixture(scope="module")
def solver():
    return lbf.Solver.load(EXPERIMENTS / "checkpoints/tabmwp")


def test_it_is_small_and_its_card_has_the_licence():
    folder = EXPERIMENTS / "checkpoints/tabmwp"
    assert sum(path.stat().st_size for path in folder.iterdir()) <= 16_000_000
    assert "CC BY-NC-SA 4.0" in (folder / "README.md").read_text()


@pytest.mark.slow
def test_peoples_own_tables(solver):
    best = [solutions[0] for solutions in solver.solve_many(TUNING)]
    right = [
        each.tree and solver.read(p).is_reached_by(each.tree)
        for p, each in zip(TUNING, best, strict=True)
    ]
    sure = [verdict for verdict, each in zip(right, best, strict=True) if each.confident]
    assert sum(map(bool, right)) >= 85 and sum(sure) >= 0.95 * len(sure) > 50


def test_the_order_of_rows_does_not_matter(solver):
    def shuffled(problem):
        header, *rows = problem.rows
        return dataclasses.replace(
            problem, table=[header, *random.Random(0).sample(rows, len(rows))]
        )

    ours, theirs = solver.solve_many(TUNING), solver.solve_many([*map(shuffled, TUNING)])
    assert sum(a[0].value == b[0].value for a, b in zip(ours, theirs, strict=True)) >= 94


@pytest.mark.slow
def test_questions_with_no_answer_get_low_confidence(solver):
    lines = (EXPERIMENTS / "problems/unanswerable_tuning.jsonl").read_text().splitlines()
    found = solver.solve_many([Problem.from_record(json.loads(line)) for line in lines])
    assert sum(solutions[0].confident for solutions in found) <= 1


def test_every_tree_of_the_beam_is_well_typed(solver):
    examples = [solver.read(problem) for problem in TUNING]
    for example, beam in zip(examples, solver.search(examples), strict=True):
        for solution in beam:
            wanted = [operators.ANSWER]
            for token, item in zip(solution.tree, example.items(solution.tree), strict=True):
                operator = (
                    operators.OPERATORS[item] if token < example.language.first_leaf else None
                )
                assert wanted.pop() & (operator.result if operator else item.types)
                wanted += [operator.right, operator.left] if operator else []
            assert not wanted


@pytest.mark.slow
def test_tabmwp_gives_the_recorded_verdicts(solver, shared):
    """So a change to how tables are read cannot quietly spoil a stored solver."""
    summary = json.loads((EXPERIMENTS / "results/tabmwp/summary.jsonl").read_bytes())
    whole = data.load("tabmwp", "test1k", shared / "data")
    recorded = {p.pid: int(v) for p, v in zip(whole, summary["verdicts"], strict=True)}
    problems = data.load("tabmwp", "test1k", shared / "data")[:300]
    same = [
        answers.is_correct(found[0].answer or "", p.answer, p.choices) == recorded[p.pid]
        for p, found in zip(problems, solver.solve_many(problems), strict=True)
    ]
    assert sum(same) >= 299
