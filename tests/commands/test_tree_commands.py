import dataclasses
import json
import re
from pathlib import Path

import pytest
import word_problems
from command_line import error_of

from tabmath import Problem, lbf
from tabmath.commands import cli, train_lbf

pytestmark = pytest.mark.slow
SMALL = [f"--{name}={value}" for name, value in (word_problems.SMALL | word_problems.PAPER).items()]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With a supervised run. Its test part has ids 17 to 32, and leaves 61 problems to learn."""
    root, problems = tmp_path_factory.mktemp("trees"), word_problems.generate(84)
    problems[16] = Problem("<b>没有数</b>", "1", pid="17")
    problems[17] = dataclasses.replace(problems[17], answer="1")
    word_problems.write_math23k(root / "data", problems)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        cli.run("train_lbf", flags("--method=supervised", "--epochs=80", "--label=gold"))
    return root


@pytest.fixture(autouse=True)
def inside(folder, monkeypatch):
    monkeypatch.chdir(folder)


def flags(*more):
    return [*SMALL, "--data_root=data", "--cache_dir=cache", *more]


def results_of(label, file="results.json"):
    return json.loads(Path("runs", label, file).read_bytes())


def test_faulty_problems_are_listed_and_count_as_wrong():
    results = results_of("gold")
    assert (results["count"], results["correct"]) == (16, 14)
    assert results["acc"] == results["acc@1"] > results["acc@5"]
    assert sorted(results["faults"]["fold1_test"].values()) == [["17"], ["18"]]
    assert [each["answered"] for each in results["coverage"] if each["confidence"] >= 0.9] == [0, 0]
    page = Path("runs/gold/report.html").read_bytes().decode()
    assert all(text in page for text in ("holds no number", "Attention", "Buffers", "<svg"))


def test_a_finished_run_repeats_from_its_own_flags():
    before = results_of("gold")
    cli.run("train_lbf", ["--flagfile=runs/gold/flags.cfg"])
    assert results_of("gold") == before


def test_evaluate_sets_solvers_side_by_side(capsys):
    cli.run(
        "train_lbf", flags("--method=pt_gts_lbf", "--ckpt=runs/gold", "--epochs=1", "--label=pt")
    )
    capsys.readouterr()
    cli.run("evaluate", ["--ckpt=runs/gold,runs/pt", "--label=both", "--cache_dir=cache"])
    assert re.search(r"Supervised +87\.50 .*\nPT-GTS-LBF ", capsys.readouterr().out)
    assert results_of("both")["results"] == results_of("gold")["results"]
    assert results_of("both", "results_2.json")["results"] == results_of("pt")["results"]
    cli.run("evaluate", ["--results=runs/gold", "--label=again"])
    assert results_of("again")["acc"] == 87.5


def test_solve(capsys):
    cli.run("solve", ["--ckpt=runs/gold", "--question=原价１,２００元，降价25%，现价多少元？"])
    printed = capsys.readouterr().out
    assert printed.startswith("Answer: 900\nConfidence: low") and "not been measured" in printed
    assert "1200 * (1 - 25%) = 900\nSteps:\n  1. 1 - 25%: 0.75\n  2. 1200 * 0.75: 900" in printed
    cli.run("solve", ["--ckpt=runs/gold", "--question=How many #s?"])
    assert capsys.readouterr().out == "Answer: none\nThe question holds no number.\n"


@pytest.mark.parametrize(
    ("command", "arguments", "cause"),
    [
        ("solve", ["--ckpt=data", "--question=1"], "not a tree solver"),
        ("solve", ["--ckpt=runs/gold"], "--question"),
        ("evaluate", ["--ckpt=runs/gold", "--test_split=fold0"], "training problems too"),
        ("train_lbf", flags("--train_split=fold0", "--test_split=fold1"), "training problems too"),
        ("train_lbf", flags("--train_split=fold1_test"), "held out"),
        ("train_lbf", flags("--train_split=fold9"), "no split"),
        ("train_lbf", flags("--constants=pi"), "not a number"),
        ("train_lbf", flags("--dropout=1"), "dropout"),
        ("train_lbf", flags("--method=pt_gts_lbf"), "--ckpt"),
        ("train_lbf", flags("--label=gold"), "different settings"),
        ("train_lbf", ["--dataset=sample", "--train_split=test"], "held out"),
    ],
)
def test_refusals(command, arguments, cause):
    assert cause in error_of(command, *arguments)


def from_flagfile(name):
    values = train_lbf.define_flags()
    values(["", f"--flagfile={Path(__file__).parents[2]}/experiments/configs/{name}.cfg"])
    return values


def test_the_defaults_are_the_math23k_flagfile():
    assert from_flagfile("lbf_math23k").fill(lbf.TrainSettings) == lbf.TrainSettings()


@pytest.mark.parametrize("name", ["lbf_paper", "lbf_paper_short"])
def test_the_papers_flagfiles_use_none_of_our_additions(name):
    values = from_flagfile(name)
    found = (values.method, values.features, values.word_dropout, values.optimizer, values.ranking)
    assert found == ("lbf", False, 0, "adam", "trees")


def test_the_papers_flagfile():
    values = from_flagfile("lbf_paper")
    found = (values.hidden_size, values.epochs, values.dropout, values.lr, values.train_split)
    assert found == (512, 200, 0.5, 1e-3, "fold1")
