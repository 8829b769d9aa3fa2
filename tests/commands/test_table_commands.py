import json
import random
from pathlib import Path

import pytest
from command_line import error_of

from tabmath import Problem, lbf
from tabmath.commands import cli

pytestmark = pytest.mark.slow
FLAGS = ["--hidden_size=32", "--embedding_size=32", "--batch_size=16", "--lr=0.02", "--epochs=14"]
FLAGS += ["--data_file=mine.jsonl", "--cache_dir=cache", "--min_count=2", "--label=mine"]


def problems(count):
    """Synthetic, and small enough to share one compiled shape."""
    draw = random.Random(0)
    for index in range(count):
        names = draw.sample(["Ann", "Bo", "Cy", "Di", "Ed", "Flo", "<b>Gus</b>"], 4)
        scores = draw.sample(range(10, 99), 4)
        question, answer = [
            ("Who scored most?", names[scores.index(max(scores))]),
            ("What is the mean score?", sum(scores) / 4),
            (f"How many more has {names[2]} than {names[0]}?", scores[2] - scores[0]),
            (f"Is {names[1]} over 50?", "above" if scores[1] > 50 else "below"),
        ][index % 4]
        rows = [["Name", "Score"], *map(list, zip(names, scores, strict=True))]
        yield {"question": question, "table": rows, "answer": answer}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("tables")
    (root / "mine.jsonl").write_text("\n".join(map(json.dumps, problems(240))))
    (root / "scores.csv").write_text("Name;Score\nUma;31\nVic;80\nWes;15\nXi;44\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        cli.run("train_lbf", FLAGS)
    return root


@pytest.fixture(autouse=True)
def inside(folder, monkeypatch):
    monkeypatch.chdir(folder)


def test_it_learns_from_the_answers_in_a_file():
    results = json.loads(Path("runs/mine/results.json").read_bytes())
    assert results["acc"] >= 95 and results["coverage"][0]["answered"] == results["count"] == 24
    assert lbf.Solver.load("runs/mine").constants == ("above/below", "below/above")
    page = Path("runs/mine/report.html").read_text()
    assert 'class="lit"' in page and "&lt;b&gt;Gus" in page and "<b>Gus" not in page


def test_a_finished_run_repeats_from_its_own_flags():
    before = Path("runs/mine/results.json").read_bytes()
    cli.run("train_lbf", ["--flagfile=runs/mine/flags.cfg"])
    assert Path("runs/mine/results.json").read_bytes() == before


def test_solve_shows_its_steps_and_cells(capsys):
    asked = ["--ckpt=runs/mine", "--table=scores.csv", "--cache_dir=cache"]
    cli.run("solve", [*asked, "--question=How many more has Vic than Wes?"])
    printed = capsys.readouterr().out
    assert all(text in printed for text in ("Answer: 65", "Score of Wes: 15"))
    assert "80 - 15: 65" in printed or "The change from 15 to 80: 65" in printed  # The same sum.
    cli.run("solve", [*asked, "--question=Who scored most?", "--choices=Al,Jo"])
    assert "Confidence: low" in capsys.readouterr().out


def test_each_kind_of_solver_refuses_the_other_kind_of_problem():
    assert "no table" in error_of("solve", "--ckpt=runs/mine", "--question=What is 1 + 2?")
    english = lbf.Solver.load(Path(__file__).parents[2] / "experiments/checkpoints/english_small")
    with pytest.raises(ValueError, match="has a table"):
        english.solve(Problem("1 and 2?", table="a | 1"))
    assert "use search_only" in error_of("train_lbf", *FLAGS, "--method=lbf")
