"""Flagfiles and solvers by name, in a checkout and as a wheel lays them out."""

import shutil
from pathlib import Path

import pytest
from command_line import error_of

from tabmath import lbf, shipped
from tabmath.commands import cli
from tabmath.evaluation import questions

EXPERIMENTS = Path(shipped.__file__).parents[1] / "experiments"
CHINESE = "一本书有240页，已经看了35%，还剩多少页？"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def flags_of(*arguments):
    return cli.parse(cli.module_of("train-lbf"), arguments)


@pytest.mark.parametrize(
    "given", ["lbf_english", "lbf_english.cfg", "experiments/configs/lbf_english.cfg", "mine.cfg"]
)
def test_a_flagfile_is_found_by_name(given):
    Path("mine.cfg").write_text("--flagfile=lbf_english\n")
    Path("lbf_english").mkdir()  # As a run's folder might be named.
    by_path = flags_of(f"--flagfile={EXPERIMENTS}/configs/lbf_english.cfg").settings()
    assert flags_of("--flagfile", given).settings() == by_path != flags_of().settings()


def test_the_files_that_a_named_flagfile_names_are_found():
    named = flags_of("--flagfile=lbf_tables").more_tuning
    assert named and all(Path(path).is_file() for path in named)


def test_a_users_own_flagfile_comes_first_and_a_wrong_name_lists_ours():
    Path("lbf_english.cfg").write_text("--epochs=77\n")
    assert flags_of("--flagfile=lbf_english.cfg").epochs == 77
    assert "lbf_tables" in error_of("train-lbf", "--flagfile=lbf_tabels")


def test_a_solver_is_found_by_name_unless_a_run_has_that_name():
    Path("tables").mkdir()
    Path("tables/prices.csv").write_text("Item,Price\n")
    assert lbf.Solver.load("tables").domain.name == "tables"
    shutil.copy(EXPERIMENTS / "checkpoints/math23k_small/solver.safetensors", "tables")
    assert lbf.Solver.load("tables").domain.name == "arithmetic"
    assert Path(questions.shipped_solver("Which?", True)) == EXPERIMENTS / "checkpoints/tables"


@pytest.mark.parametrize(
    ("question", "has_table", "name"),
    [
        ("Ann has 3 pens and buys 2. How many now?", False, "english"),
        ("李明 has 3 pens and buys 2.", False, "english"),
        ("12 + 5", False, "english"),
        ("What do 3 pens cost?", True, "tables"),
        ("Price of红富士苹果?", True, "tables"),
        (CHINESE, False, "math23k"),
        ("A地到B地有120km，每小时行40km，要几小时？", False, "math23k"),
    ],
)
def test_the_problem_picks_the_solver(question, has_table, name):
    assert Path(questions.shipped_solver(question, has_table)).name == name


def test_chinese_with_no_solver_at_hand_gets_a_message(tmp_path, monkeypatch):
    Path("prices.csv").write_text("Item,Price\nPen,2\n")
    assert "only English" in error_of("solve", "--table=prices.csv", "--question=笔多少钱？")
    monkeypatch.setattr(shipped, "_ROOT", tmp_path)
    message = error_of("solve", f"--question={CHINESE}")
    assert "Chinese" in message and "experiments/checkpoints/math23k" in message
