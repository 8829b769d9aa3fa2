"""With the shipped solvers' words. The questions are model-written."""

from pathlib import Path

import pytest

from tabmath import Problem, data, lbf
from tabmath.data import own
from tabmath.domains.arithmetic import reader, refusals
from tabmath.domains.vocabulary import Vocabulary
from tabmath.lbf import usable

ROOT = Path(__file__).parents[3]
ENGLISH = "Ann has 5 apples and buys 7 more. How many apples does she have now?"
CHINESE = "小明有5个苹果，又买了7个，一共有多少个？"
FOREIGN = [
    "Marie a 5 pommes. Paul a 3 oranges. Combien de fruits ont-ils ?",
    "Un train parcourt 120 km en 2 heures. Quelle est sa vitesse ?",
    "Combien font 3 plus 4 ?",
    "Anna hat 5 Äpfel und kauft 7 dazu. Wie viele Äpfel hat sie jetzt?",
    "Was ist 12 mal 4?",
    "Ana tiene 5 manzanas y compra 7 más. ¿Cuántas manzanas tiene ahora?",
    "Tom heeft 5 appels in de tas en koopt er 7 bij. Hoeveel is dat?",
    "Luca ha 5 mele e ne compra 7. Quante mele ha in tutto?",
    "У Анны 5 яблок. Она купила ещё 7. Сколько яблок у неё стало?",
    "太郎はりんごを5個持っています。7個買いました。全部で何個ですか。",
    "時速60kmで3時間走ると、何km進みますか。",
    "사과가 5개 있습니다. 7개를 더 샀습니다. 모두 몇 개입니까?",
]


@pytest.fixture(scope="module")
def solvers():
    folder = ROOT / "experiments/checkpoints"
    return {name: lbf.Solver.load(folder / name) for name in ("english", "math23k")}


def refused(solver, question):
    return list(refusals.of(solver.read(question).reading, solver.vocabulary))


@pytest.mark.parametrize("question", FOREIGN)
def test_another_language_is_refused_by_both(solvers, question):
    assert all(refused(solver, question) == ["language"] for solver in solvers.values())


def test_each_refuses_the_others_language(solvers):
    assert [refused(solvers["english"], text) for text in (ENGLISH, CHINESE)] == [[], ["language"]]
    assert [refused(solvers["math23k"], text) for text in (ENGLISH, CHINESE)] == [["language"], []]


@pytest.mark.parametrize("question", FOREIGN)
def test_a_solver_for_another_language_takes_it_and_refuses_english(question):
    vocabulary = Vocabulary.count([lbf.Example.read(Problem(question), ())], 1)
    assert not refusals.of(reader.read(question), vocabulary)
    assert "language" in refusals.of(reader.read(ENGLISH), vocabulary)


@pytest.mark.parametrize(
    ("name", "question"),
    [
        *(
            ("english", f"Ann has 5 apples. Bob has 7 oranges.{ending}")
            for ending in (
                "",
                " They go to the park.",
                " What is the weather?",
                " What is the capital of France?",
                " What color are the apples?",
                " What is Bob's favourite game?",
                " Who has more fruit?",
                " Why did they go home?",
                " Where do they live?",
            )
        ),
        ("math23k", "小明有5个苹果，小红有7个橘子。"),
        ("math23k", "小明有5个苹果，小红有7个橘子。他们去了公园。"),
        ("math23k", "小明有5个苹果，小红有7个橘子。今天天气怎么样？"),
        ("math23k", "小明有5个苹果，小红有7个橘子。苹果是什么颜色的？"),
    ],
)
def test_nothing_is_asked(solvers, name, question):
    assert refused(solvers[name], question) in (["no question"], ["no number asked"])


@pytest.mark.parametrize(
    ("name", "question"),
    [
        ("english", "3 + 4 * 2"),
        ("english", "What is 15% of 80?"),
        ("english", "15% of 80"),
        ("english", "Multiply 12 by 4."),
        ("english", "The sum of 12 and 30"),
        ("english", "ann has 5 apples and eats 2 how many are left"),
        ("english", "Ann has 5 apples and eats 2. She has ___ apples left."),
        ("english", "Ann has 5 apples and eats 2. The number of apples left is"),
        ("english", "Ann has 5 apples and eats 2. Apples left?"),
        ("english", "A pen costs $2 and a mop $9. Work out the bill."),
        ("english", "A pen costs $2. What do three pens cost?"),
        ("english", "Zoltan has 14 quinces and 9 kumquats. How many fruits?"),
        ("math23k", "比65多35的数=．"),
        ("math23k", "一个长方形长8米，宽5米，求它的面积。"),
        ("math23k", "小明有5个苹果，吃了2个，还剩（ ）个。"),
        ("math23k", "一根绳子长12cm，剪去5cm，还剩多少cm"),
    ],
)
def test_other_ways_to_ask_are_taken(solvers, name, question):
    assert not refused(solvers[name], question)


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("english", "tests/lbf/typed_english.csv"),
        ("english", "experiments/problems/plain/english.jsonl"),
        ("math23k", "experiments/problems/plain/chinese.jsonl"),
    ],
)
def test_typed_questions_are_taken(solvers, name, path):
    problems = own.read(ROOT / path, unanswered=True)
    assert not [p.question for p in problems if p.answer and refused(solvers[name], p)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("english", ("svamp", "standard_train")),
        ("english", ("gsm8k", "train")),
        ("math23k", ("math23k", "fold1_train")),
    ],
)
def test_real_problems_are_hardly_ever_refused(solvers, shared, name, part):
    solver, problems = solvers[name], data.load(*part, shared / "data")[:4000]
    read = [usable.read(solver.domain, problem) for problem in problems]
    count = sum(bool(solver.refusal(each)) for each in read if not isinstance(each, str))
    assert count <= 0.002 * len(problems)
