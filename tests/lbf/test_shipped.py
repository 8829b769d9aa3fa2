import json
from pathlib import Path

import pytest

from tabmath import data, lbf
from tabmath.data import everyday, own
from tabmath.domains.arithmetic.arrays import BUCKETS
from tabmath.lbf import accuracy

EXPERIMENTS = Path(__file__).parents[2] / "experiments"


@pytest.fixture(scope="module", params=["english", "english_small"])
def english(request):
    return lbf.Solver.load(request.param)


@pytest.mark.parametrize(
    ("name", "megabytes"),
    [("math23k", 30), ("english", 30), ("math23k_small", 12), ("english_small", 12)],
)
def test_each_is_small_and_has_a_card(name, megabytes):
    files = {
        path.name: path.stat().st_size for path in (EXPERIMENTS / "checkpoints" / name).iterdir()
    }
    assert "README.md" in files and sum(files.values()) <= megabytes * 1_000_000


def test_english_as_people_type_it(english):
    attempts = accuracy.attempt(english, own.read(Path(__file__).with_name("typed_english.csv")))
    assert accuracy.accuracies(attempts)["acc@1"] >= 90


def test_english_reads_the_question_and_doubts_what_the_story_lacks(english):
    two_kinds = "Ann has 5 apples and 7 oranges. How many {} does she have?"
    found = [english.solve(two_kinds.format(x))[0].answer for x in ("apples", "oranges")]
    assert found == ["5", "7"]
    eaten = "Ann has 12 apples and eats 5. How many {} are left?"
    apples, pears = (english.solve(eaten.format(x))[0] for x in ("apples", "pears"))
    assert apples.answer == "7" and apples.confident and not pears.confident


@pytest.mark.slow
@pytest.mark.parametrize(("name", "count"), [("math23k", 300), ("math23k_small", 1000)])
def test_math23k_gives_the_recorded_verdicts(shared, name, count):
    """So a change to how questions are read cannot quietly spoil a stored solver."""
    solver = lbf.Solver.load(name)
    summary = json.loads((EXPERIMENTS / f"results/{name}_shipped/summary.jsonl").read_bytes())
    problems = data.load("math23k", "fold1_test", shared / "data")
    recorded = {p.pid: int(v) for p, v in zip(problems, summary["verdicts"], strict=True)}
    short = [p for p in problems[:count] if len(solver.read(p).reading.words) <= BUCKETS[1].words]
    same = [a.right() == recorded[a.problem.pid] for a in accuracy.attempt(solver, short)]
    assert sum(same) > 0.995 * len(same) > 0.4 * count


@pytest.mark.slow
def test_a_problem_is_solved_alike_alone_and_in_a_batch():
    solver, problems = lbf.Solver.load("english_small"), everyday.generate(150)
    for problem, together in zip(problems, solver.solve_many(problems), strict=True):
        alone = solver.solve(problem)[0]
        assert alone.answer == together[0].answer
        assert alone.probability == pytest.approx(together[0].probability, abs=1e-4)


def test_a_few_problems_of_several_lengths_share_one_compiled_shape(monkeypatch):
    solver, shapes = lbf.Solver.load("english_small"), set()
    asked = "Ann has {} apples and eats 5. {}How many apples are left?"
    questions = [asked.format(12 + n, "It is a fine day in the park. " * n) for n in range(3)]
    assert len(lbf.batches.group([*map(solver.read, questions)], solver.vocabulary)) > 1
    search = solver._beams

    def recorded(batch, width):
        shapes.add(batch.words.shape)
        return search(batch, width)

    monkeypatch.setattr(solver, "_beams", recorded)
    assert [found[0].answer for found in solver.solve_many(questions)] == ["7", "8", "9"]
    assert len(shapes) == 1
