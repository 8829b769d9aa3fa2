"""Chat turns, programs and the model's own solutions, through a simulated server."""

import dataclasses
import json
import math
from pathlib import Path

import pytest
import transformers
from command_line import error_of
from fake_server import fail, say

from tabmath import Problem, data, evaluation, lbf, llm, promptpg
from tabmath.commands import cli
from tabmath.llm.embedded import constraints
from tabmath.promptpg import programs

MENU = "Dish | Price\npasta | $6.50\nsoup | $3\npie | $2"
EXAMPLE = Problem("What is soup?", "3", MENU, solution="Look.\nSee.", program='value("soup")')
PROBLEM = Problem("What do 2 pies cost?", "4", MENU)


@pytest.fixture
def flags(server, tiny_bert, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    served = [f"--base_url={server.url}", "--engine=simulated", f"--model_config={tiny_bert}"]
    return [*served, "--cache_dir=cache", "--label=a"]


def rows_of(file="results.json"):
    return json.loads(Path("runs/a", file).read_text())["results"]


def test_messages_are_the_examples_as_turns_and_a_client_takes_them(tiny_bert, server):
    selector = promptpg.Selector.nearest([EXAMPLE], promptpg.Encoder(tiny_bert))
    messages = selector.messages(PROBLEM)
    assert messages == [
        {"role": "user", "content": f"Table: {MENU}\nQuestion: What is soup?"},
        {"role": "assistant", "content": "Look.\nSee. The answer is 3."},
        {"role": "user", "content": f"Table: {MENU}\nQuestion: What do 2 pies cost?"},
    ]
    with llm.Client(llm.ModelSettings("simulated", server.url)) as client:
        client.complete([messages])
        evaluation.score_selectors({"ours": selector}, [PROBLEM], client)
        with pytest.raises(ValueError, match="role and a content"):
            client.complete(messages)
        evaluation.score_selectors({"ours": selector}, [PROBLEM], client, chat_turns=False)
    plain = [{"role": "user", "content": selector.prompt(PROBLEM)}]
    assert [request.body["messages"] for request in server.requests] == [messages, plain]


def test_a_selector_of_programs_shows_and_runs_them(tiny_bert, tmp_path):
    pool = [EXAMPLE, Problem("What is the capital?", "Rome", MENU)]
    promptpg.Selector.nearest(pool, promptpg.Encoder(tiny_bert), "TQ-P").save(tmp_path)
    selector = promptpg.Selector.load(tmp_path)
    assert [message["content"] for message in selector.messages(PROBLEM)] == [
        "Table: Dish | Price\nsoup | $3\nQuestion: What is soup?",
        'value("soup")',
        f"Table: {MENU}\nQuestion: What do 2 pies cost?",
    ]
    assert selector.answer(PROBLEM, '2 * value("soup")') == "4"
    assert selector.run(PROBLEM, '2 * value("pie")').steps == (
        "Price for pie: $2.00",
        "2 * $2.00: $4.00",
    )
    assert selector.answer(PROBLEM, "I do not know.") is None
    with pytest.raises(ValueError, match="lbf.with_programs"):
        selector.add([PROBLEM])


@pytest.mark.parametrize(
    ("reply", "choices", "answer"),
    [
        ("2 × 2 = 4. The answer is $1,204.50.", None, "1204.5"),
        ("So she needs 4 pies.", None, "4"),
        ("The answer is 3:15 P.M.", None, "3:15 P.M"),
        ("Label: shipping", None, "shipping"),
        ("The answer is (B).", ["pasta", "soup"], "soup"),
        ("Either.", ["pasta", "soup"], None),
        ("", None, None),
    ],
)
def test_any_other_selector_reads_the_reply(tiny_bert, reply, choices, answer):
    selector = promptpg.Selector.nearest([EXAMPLE], promptpg.Encoder(tiny_bert))
    found = selector.answer(dataclasses.replace(PROBLEM, choices=choices), reply)
    assert (found and found.removesuffix(".")) == answer


@pytest.mark.slow
def test_a_run_with_programs(flags, server, capsys):
    test = lbf.with_programs(data.load("sample", "test")[:9], cache_dir="cache")

    def respond(request):
        *examples, asked = (message["content"] for message in request.body["messages"])
        known = [p for p in test if p.question in asked and p.table in asked]
        if not known:
            return say("1 + 1")
        return say(f"`{known[0].program}`" if examples else f"The answer is {known[0].answer}.")

    server.respond = respond
    cli.run("train_promptpg", [*flags, "--prompt_format=TQ-P", "--max_calls=20", "--test_number=9"])
    assert "400 for Selector, 400 for Nearest, 400 for Random" in capsys.readouterr().out
    for file in ("results.json", "results_random.json", "results_zero_shot.json"):
        assert all(row["true_false"] for row in rows_of(file).values())
    assert not any("grammar" in request.body for request in server.requests)
    page = Path("runs/a/report.html").read_text()
    assert all(step in page for step in rows_of()[test[2].pid]["steps"])
    cli.run("evaluate", ["--results=runs/a"])
    assert "accept 0 more and refuse 0" in capsys.readouterr().out


def test_a_pool_that_programs_do_not_fit_is_named(flags):
    rows = (f"Where does ticket {letter} go?,billing" for letter in "abcdefghijklmnopqrst")
    Path("mine.csv").write_text("\n".join(["question,answer", *rows]))
    message = error_of("train_promptpg", *flags, "--data_file=mine.csv", "--prompt_format=TQ-P")
    assert "Only 0 of the 18" in message and "TQ-SA" in message


@pytest.mark.slow
def test_the_model_writes_the_solutions_that_a_pool_lacks(flags, server):
    rows = (f"What is twice {n}?,{2 * n}" for n in range(60))
    Path("mine.csv").write_text("\n".join(["question,answer", *rows]))

    def respond(request):
        """It is wrong about odd numbers."""
        n = int(request.prompt.rpartition("twice ")[2].partition("?")[0])
        return say(f"{n} + {n} = {2 * n + n % 2}.\nSo the answer is {2 * n + n % 2}.")

    server.respond, server.script = respond, [fail(400)]
    own = [*flags, "--data_file=mine.csv", "--prompt_format=TQ-SA", "--max_calls=60"]
    cli.run("train_promptpg", [*own, "--strategy="])
    selector, calls = promptpg.Selector.load("runs/a"), len(server.requests)
    assert sum("step by step" in request.prompt for request in server.requests) == 30
    assert calls - len(rows_of()) <= selector.spent["calls"] <= 60 and 8 < len(selector.pool) < 22
    for example in selector.pool:
        n = int(example.answer) // 2
        assert n % 2 == 0 and example.solution == f"{n} + {n} = {2 * n}."
    cli.run("train_promptpg", [*own, "--strategy="])  # The call that failed leaves the pool alone.
    assert len(server.requests) == calls and promptpg.Selector.load("runs/a").pool == selector.pool
    assert "no worked solution" in error_of("train_promptpg", *own, "--max_calls=0", "--label=b")


@pytest.mark.slow
def test_even_a_random_model_stays_within_a_grammar(tiny_llama, sample):
    pool = lbf.with_programs(sample[:9])
    selectors = {"random": evaluation.strategy("random", pool, prompt_format="TQ-P")}
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_llama)
    vocabulary = constraints.vocabulary(tokenizer, len(tokenizer), [0])
    with llm.Client(llm.ModelSettings(tiny_llama, max_tokens=40)) as client:
        for asking in ({}, {"chat_turns": False}, {"fixing": "repair"}):
            (result,) = evaluation.score_selectors(selectors, pool[:6], client, "TQ-P", **asking)
            within = [
                constraints.Constraint(vocabulary, programs.grammar(problem)).accepts(
                    tokenizer(result.rows[problem.pid]["output"] or "?")["input_ids"]
                )
                for problem in pool[:6]
            ]
            assert within == ["fixing" not in asking] * 6

        def chance(word):
            asked = llm.Prompt((("user", "Say."),), word, 'start: "yes" | "no"')
            (reply,) = client.complete([asked])
            return math.exp(reply.log_likelihood * reply.ending_tokens)

        assert chance("yes") + chance("no") == pytest.approx(1, abs=1e-4)
