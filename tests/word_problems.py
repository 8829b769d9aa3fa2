"""Synthetic word problems, and the one small network that the tests compile."""

import json
import random

from tabmath import Problem, equations, lbf

TEMPLATES = [
    ("小明有{a}个苹果，又买了{b}个，一共有多少个？", "{a}+{b}"),
    ("仓库有{a}吨米，运走{b}吨，还剩多少吨？", "{a}-{b}"),
    ("每箱装{a}瓶水，{b}箱装多少瓶？", "{a}*{b}"),
    ("{a}元买{b}本书，每本多少元？", "{a}/{b}"),
    ("原价{a}元，降价{b}%，现价多少元？", "{a}*(1-{b}%)"),
    ("有{a}页，每天看{b}页，{c}天后剩多少页？", "{a}-{b}*{c}"),
]
SMALL = {"embedding_size": 16, "hidden_size": 24, "batch_size": 16, "min_count": 1, "lr": 0.02}
PAPER = {"method": "lbf", "optimizer": "adam", "weight_decay": 1e-5, "ranking": "trees"}
PAPER |= {"buffer_size": 2, "dropout": 0.15, "word_dropout": 0.0, "features": False}


def generate(count, seed=0):
    draw, problems = random.Random(seed), []
    for index in range(count):
        question, equation = TEMPLATES[index % len(TEMPLATES)]
        numbers = {"a": draw.randint(500, 999), "b": draw.randint(11, 49), "c": draw.randint(3, 9)}
        equation = "x=" + equation.format(**numbers)
        answer = equations.number_text(equations.value(equations.parse(equation)))
        pid = str(index + 1)
        problems.append(Problem(question.format(**numbers), answer, equation=equation, pid=pid))
    return problems


def settings(**changes):
    return lbf.TrainSettings(**SMALL | PAPER | changes)


def write_math23k(folder, problems):
    records = (
        {"id": p.pid, "original_text": p.question, "equation": p.equation, "ans": p.answer}
        for p in problems
    )
    text = "\n".join(json.dumps(record, indent=4, ensure_ascii=False) for record in records)
    folder.mkdir(exist_ok=True)
    (folder / "Math_23K.json").write_bytes(text.encode())
    return folder
