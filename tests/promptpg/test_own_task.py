"""A task of the user's own, from Python."""

import asyncio
import json

import numpy as np
import own_tasks
import pandas as pd
import pytest
from langchain_core import prompts as chains
from own_tasks import COLUMNS, ORDERS, TICKETS
from scipy import stats

from tabmath import Problem, data, evaluation, llm, promptpg
from tabmath.promptpg import judges, templates
from tabmath.promptpg.langchain import ExampleSelector
from tabmath.promptpg.style import Style

ASKED = Problem("Where?", "here", solution="Look.", extra={"tier": "gold", "note": None})
SHOWN = [Problem("Who?", "Bo", extra={"tier": "free", "note": "x"})]


@pytest.fixture
def client(server, tmp_path):
    server.respond = own_tasks.respond
    with llm.Client(llm.ModelSettings("simulated", server.url), cache_dir=tmp_path) as opened:
        yield opened


@pytest.fixture
def extractor(tiny_bert):
    columns = {"question": "text", "answer": "fields"}
    return promptpg.Selector.nearest(ORDERS[:9], promptpg.Encoder(tiny_bert), columns=columns)


@pytest.mark.parametrize(
    ("name", "answer", "reply", "reward"),
    [
        ("label", "tech_support", "<think>billing?</think> `Tech Support`", 1),
        ("label", "billing", "The queue is billing.\n\nIt mentions a charge.", 1),
        ("label", "billing", '{"queue": "billing", "reason": "a charge"}', 1),
        ("label", "note: fragile", "Note: fragile", 1),
        ("label", "billing", "billing or shipping", 0),
        ("label", "spam", "not spam", 0),
        ("label", "C++", "C#", 0),
        ("label", "1", "-1", 0),
        ("label", "5", ".5", 0),
        ("label", "billing", "", 0),
        ("json", '{"a": 1.5, "b": {"c": ["x", "y"]}}', '{"b": {"c": ["Y", "x"]}, "a": "1.50"}', 1),
        ("json", '{"a": 1, "b": null}', 'Here: {"a": 1, "c": 2}', 0.5),
        ("json", '{"zip": "007", "paid": true, "n": 0}', '{"zip": "7", "paid": 1}', 0),
        ("json", '{"a": null}', "{}", 1),
        ("json", '{"a": 1}', '{"a": 1', 0),
        ("overlap", "the red red bus", "A red bus.", 4 / 7),
        ("overlap", "北京大学", "北京", 2 / 3),
        ("overlap", "bus", "", 0),
    ],
)
def test_built_in_rewards(name, answer, reply, reward):
    assert judges.BUILT_IN[name](Problem("Q", answer), reply) == pytest.approx(reward)


def test_a_template_writes_one_problem_or_the_whole_prompt():
    def sent(template, api):
        model = llm.ModelSettings("m", "http://localhost", api)
        style = Style.for_model(model, "plain", template, system_prompt="Be brief.")
        return style.prompt(SHOWN, ASKED).content

    one = "[{{ tier }}{{ note }}] {{ problem.question }}{{ answer }}{{ solution }}"
    turns = ("user", "[freex] Who?"), ("assistant", "Bo"), ("user", "[gold] Where?")
    assert sent(one, "chat") == (("system", "Be brief."), *turns)
    assert sent(one, "completions") == "Be brief.\n\n[freex] Who? Bo\n\n[gold] Where?"
    whole = (
        "{% for e in examples %}\n{{ e.question }} {{ e.answer }}\n{% endfor %}\n{{ question }}\n"
    )
    assert sent(whole, "chat") == (("system", "Be brief."), ("user", "Who? Bo\nWhere?"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{{ problem.body }}", "it has no attribute 'body'. A problem has question, .* tier"),
        ("{{ problem.__class__.__mro__ }}", "unsafe"),
        ("{{ problem.image() }}", "no attribute 'image'"),
        ("{{ extra.clear() }}", "unsafe"),
        ("{{ question }}{% include 'setup.cfg' %}", "no loader"),
        ("{% for _ in range(99999) %}{{ question * 99 }}{% endfor %}", "the limit is"),
        ("{{ question }}\n{% for %}", "Line 2 of the template"),
        ("prompt.j2", "never shows the problem"),
    ],
)
def test_a_template_is_confined_and_its_mistakes_are_named(text, cause):
    with pytest.raises(ValueError, match=cause):
        templates.Jinja(text)(SHOWN, ASKED)


def test_a_router_from_a_frame_to_an_application(client, server, tiny_bert, tmp_path):
    frame, steps = pd.DataFrame(TICKETS), []
    task = {"system_prompt": "Route it.", "template": "P{{ priority }}: {{ question }}"}
    settings = promptpg.TrainSettings(prompt_format="plain", max_calls=30)
    given = frame[:45], frame[:45], client, promptpg.Encoder(tiny_bert), settings, tmp_path / "run"
    promptpg.train(
        *given, columns=COLUMNS, reward="label", on_step=lambda *s: steps.append(s), **task
    )
    assert steps[0][0] == 1 and steps[0][1]["calls"] == 20

    selector = promptpg.Selector.load(tmp_path / "run")
    messages = selector.messages({"body": "No parcel came.", "priority": 1})
    assert [m["role"] for m in messages] == ["system", *["user", "assistant"] * 2, "user"]
    assert [m["content"] for m in messages[-2:]] == ["shipping", "P1: No parcel came."]
    assert selector.answer("Help", "Tech support.") == "tech_support"
    assert selector.answer("Help", "Sales") is None
    assert selector.select("No parcel came.") == selector.select({"input": "No parcel came."})
    with pytest.raises(ValueError, match="some text under subject or body"):
        selector.select({"text": "Hi"})

    ways = {"Ours": selector, "None": "zero_shot", "Fixed": lambda problem: TICKETS[1:2]}
    report = evaluation.evaluate(ways, frame[45:], client)
    assert [result.accuracy for result in report.results] == pytest.approx([100, 100 / 3, 100 / 3])
    assert selector.messages(TICKETS[50]) in [r.body["messages"] for r in server.requests]
    difference = report.differences[0]
    assert difference[:3] == ("Ours", "None", pytest.approx(200 / 3)) and difference.low > 0
    assert report.table[0] == ["", "All", "95% interval", "Problems"]


def test_a_graded_reward_gets_students_paired_interval(client, extractor):
    def reward(problem, reply):
        return judges.json_fields(problem, reply) * len(problem.question)

    ways = {"<b>": extractor, "None": "zero_shot"}
    report = evaluation.evaluate(ways, ORDERS[9:], client, reward=reward)
    lengths = np.array([len(order["text"]) for order in ORDERS[9:]])
    expected = stats.ttest_rel(lengths, lengths / 2).confidence_interval()
    assert report.differences[0][2:] == pytest.approx((lengths.mean() / 2, *expected))
    assert report["None"].accuracy == pytest.approx(50 * lengths.mean())
    assert report["None"].interval[0] < report["None"].accuracy < report["None"].interval[1]
    assert pd.DataFrame(report.records()).reward.sum() == 1.5 * lengths.sum()
    assert "Mean reward" in report._repr_html_() and "<b>" not in report._repr_html_()
    extractor.reward = "own"
    with pytest.raises(ValueError, match="Pass it as reward="):
        evaluation.evaluate(extractor, ORDERS[9:], client)


def test_json_examples_reach_every_langchain_template_unchanged(extractor):
    text, examples = "Zoë ordered 2 of the {parcel}.", ExampleSelector(extractor)
    expected = [json.loads(example.answer) for example in extractor.select(text)]
    chat = chains.FewShotChatMessagePromptTemplate(
        example_selector=examples,
        example_prompt=chains.ChatPromptTemplate([("human", "{input}"), ("ai", "{output}")]),
        input_variables=["input"],
    )
    whole = chains.ChatPromptTemplate([("system", "Extract."), chat, ("human", "{input}")])
    for value in (whole.invoke({"input": text}), asyncio.run(whole.ainvoke({"input": text}))):
        assert [json.loads(m.content) for m in value.messages if m.type == "ai"] == expected
    single = chains.FewShotPromptTemplate(
        example_selector=examples,
        example_prompt=chains.PromptTemplate.from_template("{fields}"),
        suffix="{text}",
        input_variables=["text"],
    )
    for written in (single.format(text=text), asyncio.run(single.aformat(text=text))):
        assert [*map(json.loads, written.split("\n\n")[:-1])] == expected
    examples.add_example({"input": "More.", "output": {"count": 1}})
    assert extractor.pool[-1].answer == '{"count": 1}'


def test_examples_of_the_likeliest_label_are_shown_together(client, tiny_bert, tmp_path):
    pool = data.own.read(TICKETS[:45], COLUMNS)
    settings = promptpg.TrainSettings(prompt_format="plain", max_calls=0)
    given = client, promptpg.Encoder(tiny_bert), settings, tmp_path / "run"
    selector = promptpg.train(pool, pool, *given, reward="label")
    for ticket in data.own.read(TICKETS[45:], COLUMNS):
        assert [example.answer for example in selector.select(ticket)] == [ticket.answer] * 2
