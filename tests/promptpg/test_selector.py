import dataclasses

import numpy as np
import pytest
from langchain_core.prompts import FewShotPromptTemplate, PromptTemplate
from scipy.spatial import distance

from tabmath import Problem, promptpg
from tabmath.promptpg import strategies
from tabmath.promptpg.langchain import ExampleSelector


@pytest.fixture
def selector(tiny_bert, sample):
    return promptpg.Selector.nearest(sample[:40], promptpg.Encoder(tiny_bert), shot_number=3)


def test_nearest_goes_by_cosine_and_survives_saving(selector, sample, tmp_path):
    problems = sample[40:110]
    gaps = distance.cdist(selector.encoder(problems, "TQ-SA"), selector.pool_features, "cosine")
    selector.save(tmp_path)
    for chosen, theirs in zip(
        promptpg.Selector.load(tmp_path).select_many(problems), gaps, strict=True
    ):
        ours = theirs[[sample.index(example) for example in reversed(chosen)]]
        np.testing.assert_allclose(ours, np.sort(theirs)[:3], atol=1e-6)


def test_added_examples_are_used_once_and_never_for_themselves(selector, sample):
    new = sample[50]
    selector.add([new, dataclasses.replace(new, pid="copy", question=new.question.upper())])
    selector.shot_number = 99
    chosen = selector.select(sample[60])
    assert len(chosen) == 41 and sum(not strategies.may_show(each, new) for each in chosen) == 1
    assert all(strategies.may_show(each, new) for each in selector.select(new))
    with pytest.raises(ValueError, match="no worked solution"):
        selector.add([sample[51], Problem("Why?", "1")])
    assert len(selector.pool) == len(selector.pool_features) == 42


def test_a_budget_of_tokens(selector, sample):
    def words(text):
        return len(text.split())

    problem = sample[60]
    bare, whole = words(promptpg.build_prompt([], problem)), words(selector.prompt(problem))
    for budget in range(bare, whole, 17):
        assert words(selector.prompt(problem, budget, words)) <= budget
    assert selector.select(problem, bare, words) == []
    assert selector.select(problem, whole, words) == selector.select(problem)
    with pytest.raises(ValueError, match="alone has more"):
        selector.select(problem, bare - 1, words)
    selector.shot_number = 0
    assert selector.prompt(problem) == promptpg.build_prompt([], problem)


def test_in_a_langchain_prompt(selector, sample):
    template = FewShotPromptTemplate(
        example_selector=ExampleSelector(selector),
        example_prompt=PromptTemplate.from_template("{question} {answer}"),
        suffix="{question}",
        input_variables=["question"],
    )
    template.example_selector.add_example({"question": "Sum?", "answer": "7", "solution": "3 + 4."})
    shown = [f"{each.question} {each.answer}" for each in selector.select(Problem("Sum? " * 2))]
    assert template.format(question="Sum? " * 2) == "\n\n".join([*shown, "Sum? " * 2])
    assert len(selector.pool) == 41


def test_the_papers_strategies(sample):
    pool, problem = sample[:30], sample[30]
    for strategy, field in strategies.ALIKE_IN.items():
        alike = sum(getattr(each, field) == getattr(problem, field) for each in pool)
        chosen = strategies.alike_examples(problem, pool, alike + 1, 0, strategy)
        same = [getattr(each, field) == getattr(problem, field) for each in chosen]
        assert same == [False] + [True] * alike
    longest = strategies.largest_examples(problem, pool, 2, "most_words")
    counts = sorted(len(each.question.split()) for each in pool)
    assert [len(each.question.split()) for each in longest] == counts[-2:]
    asked = Problem("Is 3 more?", table="a | 1,200\nb | $4")
    assert {strategies.guess(asked, seed) for seed in range(40)} == {"3", "1,200", "$4"}


def test_braces_reach_a_langchain_prompt_as_they_are(tiny_bert):
    example = Problem(r"Is \frac{1}{2} in {x}?", '{"in": true}', choices=["{a}", "b"])
    selector = promptpg.Selector.nearest([example], promptpg.Encoder(tiny_bert), "TQ-A", 1)
    template = FewShotPromptTemplate(
        example_selector=ExampleSelector(selector),
        example_prompt=PromptTemplate.from_template("{question} {answer} {choices}"),
        suffix="{question}",
        input_variables=["question"],
    )
    shown = f"{example.question} {example.answer} {example.choices}"
    assert template.format(question="{y}?") == f"{shown}\n\n{{y}}?"
    (unescaped,) = ExampleSelector(selector, escape_braces=False).select_examples({"question": "?"})
    assert unescaped["answer"] == example.answer
