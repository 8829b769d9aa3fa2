"""What a run pays for, and what it says about its calls."""

import json
import re
from pathlib import Path

import pytest
from command_line import error_of
from fake_server import fail, say

from tabmath import llm, promptpg
from tabmath.commands import cli
from tabmath.promptpg import attempts, costs


@pytest.fixture
def flags(server, tiny_bert, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server.respond = lambda request: say("The answer is 12.")
    served = [f"--base_url={server.url}", "--engine=simulated", "--cache_dir=cache", "--label=a"]
    return [*served, "--test_number=5", "--dataset=sample", f"--model_config={tiny_bert}"]


def stored(file="results.json", label="a"):
    return json.loads(Path("runs", label, file).read_text())


@pytest.mark.parametrize("concurrency", [1, 64])
@pytest.mark.parametrize("reply", [say(""), say("", "length"), say("First we add", "length")])
def test_a_model_that_never_answers_stops_the_run(flags, server, reply, concurrency):
    server.respond = lambda request: reply
    for _ in range(2):
        message = error_of("train_promptpg", *flags, f"--concurrency={concurrency}")
        assert "empty or cut off" in message and "--max_tokens" in message
    assert len(server.requests) <= 40 and not Path("runs/a/results.json").exists()


def test_a_server_that_was_mended_is_asked_again(flags, server):
    flags = [*flags, "--strategy=random", "--test_number=30"]
    server.respond = lambda request: say("")
    assert "empty or cut off" in error_of("evaluate", *flags)
    first = [request.prompt for request in server.requests]
    server.respond = lambda request: say("The answer is 12.")
    cli.run("evaluate", flags)
    assert set(first) < {request.prompt for request in server.requests[len(first) :]}


def test_steps_that_are_all_cut_off_stop_a_chain_of_thought(server, sample):
    server.respond = lambda request: say("Let me think about 3 and", "length")
    client = llm.Client(llm.ModelSettings("simulated", server.url))
    with client, pytest.raises(llm.ServerError, match="--max_tokens"):
        attempts.attempt_in_two_calls(client, sample[:100], "TQ-SA")
    assert len(server.requests) <= 40


def test_a_reply_that_answers_before_it_is_cut_off_stops_nothing(flags, server):
    server.respond = lambda request: say("The answer is 12. To check it, we", "length")
    cli.run("evaluate", [*flags, "--strategy=random", "--test_number=30"])
    assert stored()["count"] == 30


@pytest.mark.slow
def test_a_server_has_a_budget_that_is_said_first(flags, server, capsys, monkeypatch):
    monkeypatch.setitem(promptpg.settings.DEFAULT_BUDGETS, "corrected", 70)
    said = []
    server.respond = lambda request: said.append(capsys.readouterr().out) or say("12")
    cli.run("train_promptpg", [*flags, "--train_number=20", "--epochs=50", "--strategy=random"])
    assert "within a budget of 70 (--max_calls)" in said[0] and len(server.requests) <= 70 + 3 * 5


@pytest.mark.parametrize("method", ["corrected", "paper"])
@pytest.mark.slow
def test_a_resumed_run_may_raise_its_budget(flags, server, method):
    flags = [*flags, f"--method={method}", "--strategy="]
    server.respond = lambda request: say(f"({'AB'[len(request.prompt) % 2]})")
    cli.run("train_promptpg", [*flags, "--max_calls=40"])
    before = Path("runs/a/metrics.jsonl").read_text()
    cli.run("train_promptpg", [*flags, "--max_calls=100"])
    prompts = [request.prompt for request in server.requests]
    assert len(set(prompts)) == len(prompts) and 90 < len(prompts) <= 100 + 2 * 5
    assert Path("runs/a/metrics.jsonl").read_text().startswith(before)
    for same in (flags, ["--flagfile=runs/a/flags.cfg"]):
        cli.run("train_promptpg", same)
    assert len(server.requests) == len(prompts)
    assert "can only raise" in error_of("train_promptpg", *flags, "--max_calls=40")


def test_the_likely_cost_is_near_the_real_one(flags, server, capsys):
    flags = [*flags, "--max_calls=100"]
    cli.run("train_promptpg", [*flags, "--dry_run"])
    likely = re.search(r"Likely (\S+) calls, (\S+) prompt", capsys.readouterr().out)
    calls, tokens = (int(figure.replace(",", "")) for figure in likely.groups())
    cli.run("train_promptpg", flags)
    sent = sum(costs.count_tokens(request.prompt) for request in server.requests)
    assert (len(server.requests), sent) == pytest.approx((calls, tokens), rel=0.25)


def test_another_engine_is_asked_on_the_runs_server(flags, server):
    cli.run("train_promptpg", [*flags, "--max_calls=0"])
    cli.run("evaluate", ["--ckpt=runs/a", "--engine=other", "--cache_dir=cache"])
    assert [request.body["model"] for request in server.requests[-5:]] == ["other"] * 5
    assert "--base_url" in error_of("evaluate", "--ckpt=runs/a", "--engine=./none", "--base_url=")


def test_a_refused_temperature_is_not_recorded_as_used(flags, server, capsys):
    server.respond = lambda r: (
        fail(400, param="temperature") if "temperature" in r.body else say("1")
    )
    for _ in range(2):  # The second time, the replies are in the cache.
        cli.run("evaluate", [*flags, "--strategy=random"])
        assert stored()["args"]["temperature"] is None
        assert "refused temperature" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("api", "shown"), [("chat", "Add.\nDone."), ("completions", r"Add.\nDone.")]
)
def test_a_chat_model_sees_real_line_breaks(flags, server, api, shown):
    lines = (
        {"question": f"{n} + 1?", "answer": n + 1, "solution": "Add.\nDone."} for n in range(30)
    )
    Path("mine.jsonl").write_text("\n".join(map(json.dumps, lines)))
    own = ["--data_file=mine.jsonl", "--test_number=-1", "--max_calls=12", f"--api={api}"]
    cli.run("train_promptpg", [*flags, *own])
    with_examples = [request.prompt for request in server.requests if "Done" in request.prompt]
    assert len(with_examples) > 12 and all(shown in prompt for prompt in with_examples)
    selector = promptpg.Selector.load("runs/a")
    assert shown in selector.prompt(selector.pool[0])
