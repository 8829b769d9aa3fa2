import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from command_line import error_of
from fake_server import say

from tabmath import lbf, llm
from tabmath.commands import cli

SHIPPED = Path(__file__).parents[2] / "experiments/checkpoints"
QUESTION = "Ann has 12 apples and eats 5. How many are left?"


@pytest.fixture(autouse=True)
def inside(tmp_path, monkeypatch):
    """With solvers that are never sure."""
    monkeypatch.chdir(tmp_path)
    Path("test.csv").write_text(f"question,answer\n{QUESTION},7\nWhat is 3 times 8?,24\n")
    Path("pool.csv").write_text("question,answer\nBo has 19 figs and sells 6. How many now?,13\n")
    answers = lbf.Solver.answers
    monkeypatch.setattr(
        lbf.Solver, "answers", lambda *given: [answers(*given)[0]._replace(probability=0.6)]
    )


@pytest.fixture
def asking(server, tiny_bert):
    server.respond = lambda request: say("12 - 5")
    return ["--engine=m", f"--base_url={server.url}", f"--model_config={tiny_bert}"]


@pytest.mark.slow
def test_solve_asks_with_the_users_examples(asking, server, capsys):
    flags = [f"--ckpt={SHIPPED}/english_small", f"--question={QUESTION}", "--data_file=pool.csv"]
    cli.run("solve", [*flags, *asking])
    printed = capsys.readouterr().out
    assert printed.startswith("Answer: 7\n") and "The model agrees, from 12 - 5" in printed
    (request,) = server.requests
    assert "How many now?\nAnswer: 19 - 6\n\nQuestion: Ann" in request.prompt


@pytest.mark.slow
def test_evaluate_asks_and_repeats_from_its_own_flags(asking, server, capsys):
    flags = [
        f"--ckpt={SHIPPED}/english_small",
        "--test_file=test.csv",
        "--cand_number=20",
        "--label=a",
    ]
    cli.run("evaluate", [*flags, *asking])
    assert "Model, when unsure less Solver, when unsure: -50.0 points" in capsys.readouterr().out
    before = Path("runs/a/results.json").read_bytes()
    assert [row["case"] for row in json.loads(before)["results"].values()] == ["agreed", "differed"]
    cli.run("evaluate", ["--flagfile=runs/a/flags.cfg"])
    assert Path("runs/a/results.json").read_bytes() == before and len(server.requests) == 2
    cli.run("evaluate", ["--results=runs/a", "--label=again"])


@pytest.mark.slow
def test_without_engine_no_model_is_asked(server, monkeypatch, capsys):
    shutil.copytree(SHIPPED / "english_small", "solver")
    with Path("solver/flags.cfg").open("a") as stored:
        stored.write(f"\n--engine=m\n--base_url={server.url}\n")
    for name in ("OPENAI_BASE_URL", "OPENAI_API_BASE", "TABMATH_BASE_URL"):
        monkeypatch.setenv(name, server.url)
    for name in ("OPENAI_API_KEY", "TABMATH_ENGINE", "FLAGS_engine"):
        monkeypatch.setenv(name, "m")
    monkeypatch.setattr(llm, "Client", lambda *_, **__: pytest.fail("A client was opened."))
    cli.run("solve", ["--ckpt=solver", f"--question={QUESTION}"])
    assert "This is a guess" in capsys.readouterr().out
    cli.run("evaluate", ["--ckpt=solver", "--test_file=test.csv", "--label=a"])
    assert "--engine=" in Path("runs/a/flags.cfg").read_text()
    cli.run("evaluate", ["--flagfile=runs/a/flags.cfg"])
    assert not server.requests


@pytest.mark.parametrize("command", ["solve", "evaluate"])
def test_a_models_flags_need_engine(command, server):
    flags = [f"--ckpt={SHIPPED}/english_small", *(["--question=1"] if command == "solve" else [])]
    for flag in (f"--base_url={server.url}", "--api_key_env=KEY", "--data_file=pool.csv"):
        assert "need --engine" in error_of(command, *flags, flag)
    assert not server.requests


def test_a_missing_table_is_reported_before_jax_is_imported():
    arguments = [f"--ckpt={SHIPPED}/tabmwp", "--question=How many?", "--table=absent.csv"]
    code = f"""import sys
from tabmath.commands import cli
try: cli.run("solve", {arguments})
finally: print("jax" in sys.modules)"""
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert ran.returncode and "absent.csv" in ran.stderr and ran.stdout == "False\n"


@pytest.mark.slow
def test_solve_works_in_an_ascii_locale(monkeypatch):
    Path("prices.csv").write_text("Item,Price\nCrème,€3\nTea,€2\n", encoding="utf-8")
    question = "What does Crème cost?".encode().decode("ascii", "surrogateescape")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True))
    cli.run("solve", [f"--ckpt={SHIPPED}/tables", "--table=prices.csv", f"--question={question}"])
    printed = sys.stdout.buffer.getvalue()
    assert printed.startswith(rb"Answer: \u20ac3") and rb"Cr\xe8me" in printed
