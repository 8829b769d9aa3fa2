import json
import re
import subprocess
import sys
import zlib
from pathlib import Path

import pytest
from command_line import error_of
from fake_server import RESET, Response, fail, say

from tabmath import data
from tabmath.commands import cli, train_promptpg

EXPERIMENTS = Path(__file__).parents[2] / "experiments"


@pytest.fixture
def flags(server, tiny_bert, tmp_path, monkeypatch):
    """For a small run against a simulated model whose answer depends on the prompt."""
    monkeypatch.chdir(tmp_path)
    server.respond = lambda r: say(f"The answer is ({'AB'[zlib.crc32(r.prompt.encode()) % 2]}).")
    return [
        *(f"--base_url={server.url}", "--engine=simulated", f"--model_config={tiny_bert}"),
        *("--train_number=20", "--epochs=2", "--batch_size=8", "--test_number=10"),
        *("--label=a", "--cache_dir=cache"),
    ]


def results_of(label, file="results.json"):
    return json.loads(Path("runs", label, file).read_text())


def test_a_run_and_its_repeat_from_its_own_flags(flags, server, capsys):
    cli.run("train_promptpg", flags)
    summary, calls = capsys.readouterr().out, len(server.requests)
    assert re.search(
        r"Selector .* \d+\.\d to \d+\.\d +10\nNearest .*\nRandom .*\nZero-shot ", summary
    )
    assert "synthetic" in summary and f"Calls made: {calls} " in summary
    assert "synthetic" in Path(summary.split("Report: ")[1].strip()).read_text()
    results = results_of("a")
    assert results["acc"] == 10 * results["correct"] and results["count"] == 10
    assert {"shot_pids", "output", "prediction_norm", "true_false"} < results["results"].popitem()[
        1
    ].keys()

    cli.run("train_promptpg", ["--flagfile=runs/a/flags.cfg", "--label=b"])
    cli.run("evaluate", ["--ckpt=runs/a", "--label=c", "--cache_dir=cache"])
    assert results_of("a")["results"] == results_of("b")["results"] == results_of("c")["results"]
    random = ["--strategy=random", "--cand_number=400", "--dataset=sample", "--test_number=10"]
    cli.run("evaluate", [*random, *flags[:2], "--label=d", "--cache_dir=cache"])
    assert results_of("d")["results"] == results_of("a", "results_random.json")["results"]
    beside = ["--ckpt=runs/a,runs/b", "--strategy=nearest,random", flags[2], "--cache_dir=cache"]
    cli.run("evaluate", [*beside, "--label=e"])
    for file in ("results.json", "results_nearest.json", "results_random.json"):
        assert results_of("e", file)["results"] == results_of("a", file)["results"]
    assert len(server.requests) == calls

    assert "--base_url" in error_of("evaluate", "--ckpt=runs/a", "--api_key_env=KEY")
    assert "trained on train" in error_of("evaluate", "--ckpt=runs/a", "--test_split=train")
    cli.run("evaluate", ["--results=runs/a"])
    assert "accept 0 more and refuse 0" in capsys.readouterr().out
    assert "lr: was 0.02, now 0.5" in error_of("train_promptpg", *flags, "--lr=0.5")


@pytest.mark.slow
def test_the_embedded_model_needs_no_server(flags, tiny_llama):
    embedded = [*flags[2:], f"--engine={tiny_llama}", "--max_tokens=3"]
    assert "higher --max_tokens" in error_of("train_promptpg", *embedded, "--label=b")
    cli.run("train_promptpg", [*embedded, "--max_calls=9", "--strategy="])  # Too short to stop.
    assert results_of("a")["count"] == 10 and results_of("a")["cut_off"] > 0


@pytest.mark.slow
def test_the_papers_method_has_its_own_defaults(flags, capsys):
    cli.run("train_promptpg", [*flags, "--method=paper", "--strategy=random"])
    args = results_of("a")["args"]
    assert (args["cand_number"], args["lr"], args["embedding_size"]) == (20, 0.001, 128)
    assert "PromptPG less Random" in capsys.readouterr().out


def test_manual_examples(flags, server):
    options = ["--dataset=sample", "--shot_pids=synthetic-9,synthetic-2", "--test_number=2"]
    cli.run("evaluate", [*flags[:2], *options, "--label=a", "--prompt_format=TQS-A"])
    results = results_of("a")
    assert results["results"].popitem()[1]["shot_pids"] == ["synthetic-9", "synthetic-2"]
    assert results["upper_bound"] and "upper bound" in Path("runs/a/report.html").read_text()


@pytest.mark.slow
def test_killed_runs_end_as_an_unbroken_one(flags, server):
    cli.run("train_promptpg", [*flags, "--label=whole", "--cache_dir=other", "--max_calls=33"])
    calls, respond = len(server.requests), server.respond
    command = [sys.executable, EXPERIMENTS / "train_promptpg.py", *flags, "--max_calls=33"]
    for calls_until_kill in (13, 26):
        with subprocess.Popen([*command, "--concurrency=1"]) as process:
            last = len(server.requests) + calls_until_kill
            server.respond = lambda request, last=last: (
                respond(request) if len(server.requests) <= last else process.kill() or RESET
            )
        assert process.returncode != 0
    server.respond = respond
    cli.run("train_promptpg", [*flags, "--max_calls=33"])
    assert len(server.requests) == 2 * calls + 2  # Only the two unanswered calls were sent again.
    for file in ("selector.safetensors", "checkpoint.safetensors", "metrics.jsonl"):
        assert Path("runs/a", file).read_bytes() == Path("runs/whole", file).read_bytes()


def test_a_failed_test_call_is_left_out_until_a_rerun(flags, server, capsys):
    respond, broken = server.respond, data.load("sample", "test")[3]
    server.respond = lambda r: fail(400) if broken.table in r.prompt else respond(r)
    cli.run("train_promptpg", flags)
    assert results_of("a")["count"] == 9 and list(results_of("a")["failed"]) == [broken.pid]
    assert "1 failed calls" in capsys.readouterr().out
    server.respond = respond
    cli.run("train_promptpg", flags)
    assert results_of("a")["count"] == 10


def test_dry_run_bounds_the_cost_and_spends_nothing(flags, server, capsys):
    cli.run("train_promptpg", [*flags, "--dry_run", "--max_calls=30"])
    printed = capsys.readouterr().out
    calls, tokens, replies = (int(n.replace(",", "")) for n in re.findall(r"\d[\d,]*", printed)[:3])
    assert (calls, replies) == (70, 70 * 512) and printed.count("[assistant]") == 2
    assert not server.requests and not Path("runs").exists()
    cli.run("train_promptpg", [*flags, "--max_calls=30"])
    assert len(server.requests) <= calls
    assert sum(len(request.prompt.encode()) for request in server.requests) <= tokens


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ("--epoch=3", "Did you mean: epochs"),
        ("--epochs=0", "epochs"),
        ("--lr=fast", "lr"),
        ("stray", "stray"),
        ("--flagfile=missing.cfg", "missing.cfg"),
        ("--prompt_format=QA", "TQ-SA"),
        ("--test_split=valid", "no split 'valid'"),
        ("--test_split=train --test_number=-1", "share problems"),
        ("--test_number=9999", "test_number"),
        ("--train_number=9999", "only 400"),
        ("--shot_number=11 --cand_number=10", "11 of 10"),
        ("--strategy=guess", "no strategy"),
        ("--train_number=399", "too few to hold out"),
        ("--shot_number=25 --nosame_pool", "25 of 20"),
        ("--chat_turns --api=completions", "chat model"),
        ("--prompt_format=TQ-P --solver=nowhere", "nowhere"),
        ("--reward=likelihood", "--api=completions"),
        ("--method=paper --reward=likelihood", "no baseline"),
        ("--dataset=tabmwp --data_root=nowhere", "nowhere does not exist"),
        ("--data_root=.", "--dataset=tabmwp"),
        ("--model_config=./no/such/folder", "./no/such/folder"),
        ("--base_url= --engine=./no/such/folder", "--base_url"),
        ("--base_url=localhost:8080", "full URL"),
        ("--api_key_env=NO_SUCH_KEY", "NO_SUCH_KEY"),
        ("--base_url= --api_key_env=sk-pasted", "name the server"),
    ],
)
def test_mistakes_are_named_before_any_work(flags, server, wrong, cause):
    assert cause in error_of("train_promptpg", *flags, *wrong.split())
    assert not server.requests and not Path("runs").exists()


def test_a_trailing_comment_is_not_taken_for_a_value(flags):
    Path("mine.cfg").write_text("--label=first  # my first run\n")
    assert "line of its own" in error_of("train_promptpg", *flags, "--flagfile=mine.cfg")


def test_a_run_stopped_before_its_first_epoch_cannot_be_scored(flags):
    Path("stopped").mkdir()
    Path("stopped/checkpoint.safetensors").touch()
    assert "the same command resumes it" in error_of("evaluate", "--ckpt=stopped")


def test_the_first_call_tests_the_server_before_encoding(flags, server):
    server.script = [fail(404, "No such model.")]
    assert "No such model." in error_of("train_promptpg", *flags)
    assert "Question:" in server.requests[0].prompt and not Path("cache/features.sqlite").exists()


def test_the_authors_results(shared, flags, capsys):
    files = sorted((shared / "data/tabmwp_recorded").glob("gpt3_*.json"))
    options = [f"--results={','.join(map(str, files))}", f"--data_root={shared / 'data'}"]
    cli.run("evaluate", options)
    overall = re.findall(r"(\d+\.\d\d) +\S+ to", capsys.readouterr().out)
    assert overall[::2] == [f"{json.loads(file.read_text())['acc']:.2f}" for file in files]
    assert overall[1::2] == ["57.30", "57.90", "57.40", "62.20"]  # As in docs/scoring.md.
    assert "not in this split" in error_of("evaluate", *options, "--test_split=dev1k")


@pytest.mark.parametrize(
    ("contents", "cause"),
    [("{", "not valid JSON"), ("[]", '"results"'), ('{"results": {"4": {}}}', "problem 4")],
)
def test_bad_result_files(flags, contents, cause):
    Path("bad.json").write_text(contents)
    assert cause in error_of("evaluate", "--results=bad.json")


def test_stats(capsys):
    cli.run("stats", [])
    assert re.search(r"synthetic.*\n.*\nProblems +400 +200 +600\n", capsys.readouterr().out)


def test_no_flags_is_the_quick_start():
    plain, configured = train_promptpg.define_flags(), train_promptpg.define_flags()
    plain(["train"])
    configured(["train", f"--flagfile={EXPERIMENTS}/configs/promptpg_quickstart.cfg"])
    for values in (plain, configured):
        train_promptpg._quick_start_by_default(values, {})
    assert plain.settings() == configured.settings()


def test_help_imports_no_framework():
    code = "from tabmath.commands import cli; cli.run('evaluate', ['--help']); import sys; "
    code += "assert not {'jax', 'transformers', 'tensorflow_datasets'} & set(sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "--results" in printed and "--epochs" not in printed


def test_a_server_with_random_examples_needs_no_jax(flags):
    asked = [*flags[:2], "--strategy=random", "--dataset=sample", "--test_number=2", *flags[-2:]]
    code = f"import sys; from tabmath.commands import cli; cli.run('evaluate', {asked}); "
    code += "cli.run('evaluate', ['--results=runs/a']); print('jax' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("False\n")


def test_strategies_side_by_side(flags, capsys):
    ways = "--strategy=nearest,random,grade,most_cells"
    cli.run("evaluate", [*flags[:3], *flags[-3:], "--dataset=sample", ways])
    assert "Nearest less Most cells: " in capsys.readouterr().out
    rows = results_of("a", "results_most_cells.json")["results"].values()
    assert len({tuple(row["shot_pids"]) for row in rows}) == 1
    assert len({tuple(row["shot_pids"]) for row in results_of("a")["results"].values()}) > 5
    cli.run("evaluate", ["--dataset=sample", "--strategy=guess", "--label=b"])
    assert 0 < results_of("b")["acc"] < 40


def test_zero_shot_chain_of_thought_takes_two_calls(flags, server):
    problems = data.load("sample", "test")[:10]

    def respond(request):
        answer = next(
            p.answer for p in problems if p.question in request.prompt and p.table in request.prompt
        )
        return say(
            f"{answer}." if request.prompt.endswith("Hm. Therefore, the answer is") else "Hm."
        )

    server.respond = respond
    cli.run("evaluate", [*flags[:2], *flags[-3:], "--dataset=sample", "--zero_shot_cot"])
    assert results_of("a")["acc"] == 100 and len(server.requests) == 20


def test_a_model_that_starts_on_a_new_line_is_pointed_out(flags, server, capsys):
    server.respond = lambda request: Response({"choices": [{"text": "\nThe answer is 3."}]})
    options = ["--dataset=sample", "--shot_number=0", "--api=completions"]
    cli.run("evaluate", [*flags[:2], *flags[-3:], *options])
    assert re.search("10 replies were empty.*--api=chat", capsys.readouterr().out)


@pytest.mark.slow
def test_a_selector_on_ones_own_files(flags, server, capsys):
    rows = [f"What is {n} and {n}?;{2 * n}" for n in range(30)]
    Path("pool.csv").write_text("\n".join(["My sums", "Question;ANSWER", *rows]))
    Path("test.csv").write_text("\n".join(["question;answer", rows[3].lower(), "And 50?;100"]))
    own = [*flags[:3], "--data_file=pool.csv", "--cache_dir=cache"]
    cli.run("train_promptpg", [*own, "--label=a"])
    assert (results_of("a")["count"], results_of("a")["args"]["prompt_format"]) == (3, "TQ-A")
    cli.run("evaluate", ["--ckpt=runs/a", "--label=b", "--cache_dir=cache"])
    assert results_of("b")["results"] == results_of("a")["results"]
    cli.run("evaluate", [*own, "--test_file=test.csv", "--strategy=nearest", "--label=c"])
    assert "1 of the test problems, such as 1, are among" in capsys.readouterr().out
    assert "4" not in results_of("c")["results"]["1"]["shot_pids"]
