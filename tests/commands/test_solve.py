import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest
from command_line import error_of

from tabmath.commands import cli
from tabmath.data import question_files
from tabmath.evaluation import questions
from tabmath.reports import sheets

PENS = "Ann has 12 pens and loses 5. How many are left?"
PRICES = "Item,Price\nPen,$1.20\nMop,$12.25\nTape,$2\n"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def test_a_bad_question_stops_no_other_and_text_stays_text(capsys):
    written(
        "asked.csv",
        f"id,question,error\n007,{PENS},=1+1\n008,,\n009,{'word 1 ' * 400},\n"
        f"010,Ann has 3, or 4 pens,x\n011,What is the weather?,\n012,{PENS},\n",
    )
    for name in ("answers.csv", "answers.jsonl"):
        cli.run("solve", ["--questions=asked.csv", f"--output={name}"])
    assert "3 of 6 could not be asked" in capsys.readouterr().err
    rows = list(map(json.loads, Path("answers.jsonl").read_text().splitlines()))
    assert [row["id"] for row in rows] == [f"{n:03}" for n in range(7, 13)]
    assert [row["prediction"] for row in rows] == ["7", None, None, None, None, "7"]
    causes = ("line 3: It has no question", "line 4: The question has", "line 5: it has more cells")
    assert all(row["error"].startswith(c) for row, c in zip(rows[1:4], causes, strict=True))
    assert rows[4]["reason"] and not rows[4]["error"] and rows[0]["input_error"] == "=1+1"
    with Path("answers.csv").open(encoding="utf-8-sig", newline="") as file:
        first, *others = csv.DictReader(file)
    assert (first["id"], first["input_error"], first["prediction"]) == ("'007", "'=1+1", "7")
    assert len(others) == 5


@pytest.mark.parametrize("cell", ["=A1", " @x", "\t-2+3", "+4420794600", "007", "3/4", "1" * 16])
def test_what_a_spreadsheet_would_run_or_alter_is_marked_as_text(cell):
    assert next(csv.reader([sheets.as_csv([[cell]])])) == [f"'{cell}"]


def test_numbers_stay_numbers():
    cells = ["0", "0.05", "-12345678.5", "+3", "1e-05", "2024-01-05", "3 pens"]
    assert next(csv.reader([sheets.as_csv([cells])])) == cells


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.jsonl", '{"question": "1 + 2"}\n\n{"question": \n', "not valid JSON"),
        ("a.jsonl", '{"question": "1 + 2"}\n[3]\n', "must be an object"),
        ("a.json", '[{"question": "1 + 2"}, {"question": 3}]', "must be some text"),
        ("a.csv", "Question;Note\n1 + 2;x\nAdd 3,5 and 2;y\n", "3,5 is ambiguous"),
        ("a.csv", "question,context\n1 + 2,\nHow many?,Ann has 3.\n", "unknown column 'context'"),
        ("a.csv", "question,choices\n1 + 2,\n3 + 4,7|8\n", "need a table"),
        ("a.txt", f"1 + 2\r\n\r\n{'x' * 100_001}", "the limit is"),
    ],
    ids=lambda value: value[:20],
)
def test_a_row_that_cannot_be_read_keeps_its_place(name, text, cause):
    good, bad = question_files.read(written(name, text))
    assert good.problem.question == "1 + 2" and cause in str(bad.problem)


def test_other_columns_may_hold_the_question_and_an_answer_is_never_shown_to_the_solver():
    path = written("a.csv", "Story,Asked,answer,table\nAnn has 3.,How many?,3,\nA.,B?,,x | y\n")
    first, second = question_files.read(path, "question=story+asked", "shared")
    assert (first.problem.question, first.problem.answer) == ("Ann has 3.\nHow many?", None)
    assert (first.problem.table, second.problem.table) == ("shared", "x | y")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "either --question"),
        (["--question=1", "--questions=a.csv"], "either --question"),
        (["--question=1", "--output=b.csv"], "need --questions"),
        (["--questions=a.csv", "--output=./a.csv"], "would replace"),
        (["--questions=a.csv", "--output=b.xlsx"], "must end in"),
        (["--questions=a.csv", "--output=absent/b.csv"], "no folder absent"),
        (["--questions=a.csv", "--beam_size=0"], "beam_size"),
        (["--questions=a.csv", "--table=a.txt"], "a.txt: "),
        (["--questions=a.txt"], "holds no questions"),
        (["--questions=a.csv", "--ckpt=tables"], "1 of 1 could not be asked"),
    ],
)
def test_a_mistake_is_named(flags, cause):
    written("a.csv", f"question\n{PENS}\n")
    written("a.txt", "\n")
    assert cause in error_of("solve", *flags)
    assert PENS in Path("a.csv").read_text()


@pytest.mark.slow
def test_each_question_of_a_file_goes_to_its_own_solver(capsys):
    table = PRICES.replace(",", " | ")
    asked = [{"question": "What do 3 pens cost?", "table": table}, {"question": PENS}]
    asked += [{"question": "一本书有240页，已经看了35%，还剩多少页？"}]
    cli.run("solve", [f"--questions={written('a.json', json.dumps(asked))}"])
    rows = list(map(json.loads, capsys.readouterr().out.splitlines()))
    assert [row["shown"] for row in rows] == ["$3.60", "7", "156"]


@pytest.mark.slow
def test_a_table_that_is_read_on_a_thread_gives_the_same_answer(monkeypatch, capsys):
    flags = [f"--table={written('prices.csv', PRICES)}", "--question=What do 3 pens cost?"]
    cli.run("solve", flags)
    at_once = capsys.readouterr().out
    monkeypatch.setattr(questions, "_LARGE_BYTES", 0)
    cli.run("solve", flags)
    assert capsys.readouterr().out == at_once and at_once.startswith("Answer: $3.60")
    written("prices.csv", f"{PRICES}Desk,$1,200\n")
    assert "line 5" in error_of("solve", *flags)


@pytest.mark.slow
def test_a_warm_run_traces_nothing_and_imports_only_what_it_needs():
    flags = [f"--table={written('prices.csv', PRICES)}", "--question=What do 3 pens cost?"]
    code = "from tabmath.commands import cli; cli.run('solve'); import sys; print(*sys.modules)"
    command = [sys.executable, "-c", code, *flags, "--cache_dir=cache"]
    cold, warm = (subprocess.check_output(command, text=True).splitlines() for _ in range(2))
    assert cold[:-1] == warm[:-1] and warm[0] == "Answer: $3.60"
    assert "chex" in cold[-1].split()  # Beam search imports it as it is traced.
    heavy = {"chex", "httpx", "optax", "pandas", "pint", "rjieba", "scipy", "transformers"}
    assert not heavy & set(warm[-1].split())
