"""Runs that an earlier release left unfinished must resume. See fixtures/write_unfinished.py."""

import json
import shutil
from pathlib import Path

import httpx
import pytest
import small_runs

from tabmath.commands import cli, train_promptpg
from tabmath.training import metrics

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def resume(server, tmp_path, monkeypatch):
    """Runs a command again. Calls to the server that the runs name go to this test's."""
    shutil.unpack_archive(FIXTURES / "format1.zip", tmp_path)
    monkeypatch.chdir(tmp_path)
    Path("runs").rename("finished")
    shutil.rmtree("cache")
    shutil.unpack_archive(FIXTURES / "format1_unfinished.zip")
    url = json.loads(Path("runs/paper/run.json").read_bytes())["settings"]["base_url"]
    server.respond, send = small_runs.respond, httpx.AsyncClient.send

    def send_here(client, request):
        request.url = request.url.copy_with(port=server.server_port)
        return send(client, request)

    monkeypatch.setattr(httpx.AsyncClient, "send", send_here)
    return lambda command, *more: cli.run(command, small_runs.flags(command, url, *more))


@pytest.mark.parametrize(
    ("more", "unanswered"),
    [([], 40), (small_runs.PAPER, 66), ([*small_runs.PAPER, "--max_calls=50"], 66)],
)
def test_the_same_command_pays_for_no_reply_twice(resume, server, monkeypatch, more, unanswered):
    define_flags = train_promptpg.define_flags

    def with_a_new_flag():
        values = define_flags()
        values.add("added_later", int, 3, "Stands for any flag of a later release.")
        return values

    monkeypatch.setattr(train_promptpg, "define_flags", with_a_new_flag)
    folders, asked = set(Path("runs").iterdir()), json.loads(Path("asked.json").read_bytes())
    resume("train-promptpg", *small_runs.UNNAMED, *more)
    assert set(Path("runs").iterdir()) == folders and any(Path("runs").glob("*/report.html"))
    prompts = {request.prompt for request in server.requests}
    assert prompts & set(asked) <= {asked[40], asked[unanswered]}
    assert prompts and all(r"Look.\n" in prompt for prompt in prompts)  # As the run began.
    server.requests.clear()
    resume("train-promptpg", *small_runs.UNNAMED, *more)
    assert not server.requests


def test_a_sweep_is_extended_with_the_prompts_that_it_began_with(resume, server):
    given = ["--command=evaluate", "--strategy=random", "--data_file=solved.jsonl"]
    given += ["--engine=simulated", f"--base_url={server.url}", "--label=sweep"]
    cli.run("sweep", [*given, "--seeds=1", "--escape_line_breaks", "--nochat_turns"])
    for path in Path("runs/sweep").rglob("run.json"):  # As format 1 wrote them.
        stored = json.loads(path.read_bytes())
        for name in ("escape_line_breaks", "chat_turns", "same_pool"):
            del stored["settings"][name]
        path.write_text(json.dumps(stored))
    server.requests.clear()
    cli.run("sweep", [*given, "--seeds=1,2"])
    assert server.requests and all(r"Look.\n" in each.prompt for each in server.requests)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["train-lbf", "train-seq2seq"])
def test_it_ends_as_the_run_that_was_not_killed(resume, command):
    first = metrics.read(Path("runs", command))
    resume(command, f"--label={command}")
    found, expected = (metrics.read(Path(root, command)) for root in ("runs", "finished"))
    assert found[:1] == first
    assert [m["loss"] for m in found] == pytest.approx([m["loss"] for m in expected], rel=1e-3)
