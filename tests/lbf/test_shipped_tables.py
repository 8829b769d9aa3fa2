"""The solver that learned from people's questions."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tabmath import Problem, answers, data, lbf
from tabmath.data import table_files
from tabmath.problems import fingerprints

EXPERIMENTS = Path(__file__).parents[2] / "experiments"
FOLDER = EXPERIMENTS / "checkpoints/tables"


@pytest.fixture(scope="module")
def solver():
    return lbf.Solver.load(FOLDER)


def test_it_is_small_and_its_card_has_the_licence():
    assert sum(path.stat().st_size for path in FOLDER.iterdir()) <= 30_000_000
    assert "CC BY-SA 4.0" in (FOLDER / "README.md").read_text()


def test_grams_at_a_price_for_a_kilogram(solver):
    prices = "Item | Price\nRice | $3/kg\nBeans | $5/kg"
    assert solver.solve(Problem("What do 500 g of rice cost?", table=prices))[0].shown == "$1.50"


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("Pen | 1200\nMop | #REF!\nTape | 950", "#REF!"),
        ("Pen | $12\nMop | €3\nTape | $9", "€"),
    ],
)
def test_a_fault_is_named_only_where_the_question_depends_on_it(solver, rows, cause):
    asked = ("What is the sum of the prices?", "What is the price of a pen?")
    whole, pen = (solver.solve(Problem(q, table=f"Item | Price\n{rows}"))[0] for q in asked)
    assert whole.answer is None and cause in whole.reasons[0]
    assert pen.value in (1200, 12)


@pytest.mark.slow
def test_a_large_file_agrees_with_pandas(solver, tmp_path):
    random, count = np.random.default_rng(0), 60_000
    frame = pd.DataFrame({"order": [f"K{row}" for row in range(count)]})
    frame["region"] = random.choice(["North", "South", "East"], count)
    frame["amount"] = random.integers(1, 100_000, count) / 100
    frame.to_csv(tmp_path / "sales.csv", index=False)
    table, cents = table_files.read(tmp_path / "sales.csv"), (frame.amount * 100).round()
    wanted = {
        "What is the total amount in the North?": cents[frame.region == "North"].sum(),
        "What is the amount of order K47110?": cents[47110],
        "How many orders have an amount above 900?": 100 * (frame.amount > 900).sum(),
    }
    for question, hundredths in wanted.items():
        assert 100 * solver.solve(Problem(question, table=table))[0].value == int(hundredths)


def is_right(best, answer):
    """Within 0.006 plus 0.01%, and a list in any order. For null, only no answer is right."""
    if answer is None or best.answer is None:
        return best.answer is answer
    try:
        return abs(float(best.value) - float(answer)) <= 0.006 + 1e-4 * abs(float(answer))
    except ValueError:
        return sorted(best.answer.lower().split(", ")) == sorted(answer.lower().split(", "))


@pytest.mark.slow
def test_model_written_questions_about_spreadsheets(solver, shared):
    cases = [*map(json.loads, (shared / "cases/tables.jsonl").read_text().splitlines())]
    found = solver.solve_many([Problem(case["question"], table=case["table"]) for case in cases])
    right = [is_right(each[0], case["answer"]) for each, case in zip(found, cases, strict=True)]
    sure = [verdict for verdict, each in zip(right, found, strict=True) if each[0].confident]
    assert np.mean(right) >= 0.85 and np.mean(sure) >= 0.93 and len(sure) >= len(cases) / 4


@pytest.mark.slow
@pytest.mark.parametrize("name", ["wtq", "tatqa"])
def test_it_gives_the_recorded_verdicts(solver, shared, name):
    """So a change to how tables are read cannot quietly spoil it."""
    summary = json.loads((EXPERIMENTS / f"results/tables_{name}/summary.jsonl").read_bytes())
    problems = data.load(name, "test", shared / "data")[:300]
    verdicts = [
        bool(found[0].answer) and answers.rule_for(problem).accepts(found[0].items)
        for problem, found in zip(problems, solver.solve_many(problems), strict=True)
    ]
    same = map(lambda ours, recorded: ours == int(recorded), verdicts, summary["verdicts"])
    assert sum(same) >= 298


@pytest.mark.slow
def test_it_never_saw_tabmwp(solver, shared):
    problems = data.load("tabmwp", "train_answers", shared / "data")
    assert solver.trained_on and solver.trained_on.isdisjoint(fingerprints(problems))
