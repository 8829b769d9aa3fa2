"""A task of the user's own, from the command line."""

import json
from pathlib import Path

import own_tasks
import pandas as pd
import pytest
from command_line import error_of
from own_tasks import COLUMNS, ORDERS, TICKETS

from tabmath import promptpg
from tabmath.commands import cli

SECRET = "tok-93f1c07a55"
SYSTEM_PROMPT = 'Route the ticket. # "Only" its queue:\n--label=elsewhere\n billing, shipping '
REWARD = """
from pathlib import Path
Path("loaded").touch()

def reward(problem, reply):
    return (problem.answer in reply.lower()) * (1 + int(problem.extra["priority"])) / 2

def broken(problem, reply):
    return problem.extra["tier"]
"""


@pytest.fixture
def flags(server, tiny_bert, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TEAM_TOKEN", SECRET)
    server.respond = own_tasks.respond
    pd.DataFrame(TICKETS).to_csv("tickets.csv", index=False)
    Path("mine.py").write_text(REWARD)
    return [
        *(f"--base_url={server.url}", "--engine=simulated", f"--model_config={tiny_bert}"),
        *("--data_file=tickets.csv", f"--columns={COLUMNS}", "--max_calls=30", "--label=a"),
    ]


def results_of(label, file="results.json"):
    return json.loads(Path("runs", label, file).read_text())


def test_a_ticket_router_behind_a_gateway(flags, server, capsys):
    flags += [f"--system_prompt={SYSTEM_PROMPT}", "--reward=mine.py:reward"]
    flags += ['--extra_body={"user": "a #1"}', "--header_env=X-Token=TEAM_TOKEN", "--api_version=9"]
    cli.run("train-promptpg", flags)
    summary, calls = capsys.readouterr().out, len(server.requests)
    assert "Mean reward" in summary and "in reward, with a paired" in summary
    for request in server.requests:
        assert request.body["messages"][0] == {"role": "system", "content": SYSTEM_PROMPT}
        assert (request.body["user"], request.headers["X-Token"]) == ("a #1", SECRET)
        assert request.path.endswith("?api-version=9")
    results, priorities = results_of("a"), {t["Ticket ID"]: t["priority"] for t in TICKETS}
    expected = {pid: (1 + priorities[pid]) / 2 for pid in results["results"]}
    assert {pid: row["reward"] for pid, row in results["results"].items()} == expected
    assert results["acc"] == pytest.approx(100 * sum(expected.values()) / 6)
    assert not any(SECRET.encode() in p.read_bytes() for p in Path().rglob("*") if p.is_file())

    # No code is run unless the command line names it.
    Path("loaded").unlink()
    Path("mine.py").write_text(REWARD + "\n")
    repeat, again = ["--flagfile=runs/a/flags.cfg", "--label=b"], "--reward=mine.py:reward"
    assert "may not run code" in error_of("train-promptpg", *repeat)
    assert "may not run code" in error_of("sweep", *repeat)
    assert "no code is loaded" in error_of("evaluate", "--ckpt=runs/a")
    assert promptpg.Selector.load("runs/a").messages("Hi")[0]["content"] == SYSTEM_PROMPT
    cli.run("evaluate", ["--results=runs/a"])
    summary = capsys.readouterr().out
    assert "Mean reward" in summary and "synthetic" not in summary and not Path("loaded").exists()

    cli.run("train-promptpg", [*repeat, again])
    cli.run("evaluate", ["--ckpt=runs/a", again, "--label=c"])
    assert results["results"] == results_of("b")["results"] == results_of("c")["results"]
    assert len(server.requests) == calls
    assert "reward_file: was" in error_of("train-promptpg", *flags)


def test_extraction_with_a_template_that_the_selector_keeps(flags, server, capsys):
    pd.DataFrame(ORDERS).assign(context="shop").to_parquet("orders.parquet")
    Path("order.j2").write_text("From the {{ context }}: {{ question }}\n")
    Path("system.txt").write_text("Reply in JSON.\n")
    flags += ["--data_file=orders.parquet", "--columns=question=text,answer=fields"]
    flags += ["--template=order.j2", "--system_prompt=@system.txt", "--reward=json"]
    cli.run("train-promptpg", [*flags, "--dry_run"])
    assert "[system]\nReply in JSON.\n\n[user]\nFrom the shop: Zoë" in capsys.readouterr().out
    cli.run("train-promptpg", flags)
    assert (results_of("a")["acc"], results_of("a", "results_zero_shot.json")["acc"]) == (100, 50)
    assert "Reward: 0.5" in Path("runs/a/report.html").read_text()
    Path("order.j2").write_text("{{ question }}")
    assert "template_text: was" in error_of("train-promptpg", *flags)
    cli.run("evaluate", ["--ckpt=runs/a", "--strategy=zero_shot", "--label=b"])
    for file in ("results.json", "results_zero_shot.json"):
        assert results_of("b", file)["results"] == results_of("a", file)["results"]


def test_mistakes_are_named_before_they_cost_calls(flags, server):
    for flag, cause in {
        "--reward=labels": "must be one of answer, likelihood, label, json, overlap",
        "--reward=mine.py:absent": "has no function absent(problem, reply)",
        "--reward=json": "needs an answer that is a JSON object",
        "--system_prompt=mine.py": "give @mine.py",
        "--extra_body={top_k: 5}": "must be a JSON object",
        "--template=absent.j2": "absent.j2",
        f"--header_env=X-Token={SECRET}": "name of the variable",
    }.items():
        assert cause in error_of("train-promptpg", *flags, flag)
    assert "name of the variable" in error_of("sweep", *flags, f"--header_env=X-Token={SECRET}")
    assert not server.requests and not Path("runs").exists()
    message = error_of("train-promptpg", *flags, "--reward=mine.py:broken")
    assert "mine.py, line 9: KeyError: 'tier'" in message and len(server.requests) == 1
