"""The domains, programs and client are real. The solver's candidates are set by each test."""

import dataclasses
from fractions import Fraction

import pytest
from fake_server import fail, say

from tabmath import Problem, domains, evaluation, llm
from tabmath.domains import Solution
from tabmath.evaluation import asking_pools, outcomes

TABLE = "Item | Price\npen | $2\nmop | $12\ncup | $5\nhat | $30"
PROBLEM = Problem("What do a pen and a mop cost?", "14", TABLE)
RIGHT = 'value("pen") + value("mop")'


def guess(value, probability, **more):
    answer = None if value is None else str(value)
    value = None if value is None else Fraction(value)
    return Solution(answer, "a guess", probability, value, (), answer, ("a step",), **more)


class Guesser:
    def __init__(self, domain, candidates):
        self.domain, self.candidates = domains.named(domain)(), candidates
        self.read_or_refuse, self.answers = self.domain.read, list

    def search(self, examples, beam_size):
        return [self.candidates(example.problem) for example in examples]


@pytest.fixture(autouse=True)
def rule(monkeypatch):
    monkeypatch.setattr(outcomes, "CLOSE_BEHIND", 0.5)
    monkeypatch.setattr(outcomes, "VERY_UNSURE", 0.05)


@pytest.fixture(scope="module")
def settings(tiny_bert, tmp_path_factory):
    cache = str(tmp_path_factory.mktemp("cache"))
    return evaluation.AskSettings(cand_number=20, model_config=str(tiny_bert), cache_dir=cache)


@pytest.fixture
def asker(server, settings):
    with llm.Client(llm.ModelSettings("m", server.url)) as client:

        def make(*candidates, domain="tables", each=None):
            solver = Guesser(domain, each or (lambda _: candidates))
            return evaluation.Asker(solver, client, settings)

        yield make


@pytest.mark.parametrize(
    ("candidates", "case", "answer", "texts"),
    [
        ([guess(14, 0.6)], "agreed", "14", ["This is a guess", "60%", "The model agrees"]),
        ([guess(9, 0.4), guess(14, 0.2)], "close_behind", "14", ["solver's answer (40%): 9"]),
        ([guess(9, 0.4), guess(14, 0.19)], "differed", "9", ["The model differs: $14"]),
        ([guess(9, 0.05)], "differed", "9", ["The model differs: $14"]),
        ([guess(9, 0.04)], "very_unsure", "14", ["not measured. This is a guess", "(4%): 9"]),
        ([guess(None, 0)], "differed", None, ["Answer: none", "The model differs: $14"]),
        ([], "very_unsure", "14", ["The solver finds no answer"]),
    ],
)
def test_which_answer_wins(asker, server, candidates, case, answer, texts):
    server.script = [say(RIGHT)]
    outcome = asker(*candidates).solve(PROBLEM)
    assert (outcome.case, outcome.best.answer, outcome.model.answer) == (case, answer, "14")
    assert not outcome.best.confident and not outcome.model.confident
    assert all(text in str(outcome) for text in texts), str(outcome)


@pytest.mark.parametrize(
    "response",
    [
        *map(say, ["I cannot tell.", "", 'value("pen") / 0', '__import__("os").getpid()']),
        say('value("pen") + value("mop"', "length"),
        say("", "content_filter"),
    ],
)
def test_the_solvers_answer_stands_if_the_models_has_no_value(asker, server, response):
    server.script = [response]
    outcome = asker(guess(9, 0.01)).solve(PROBLEM)
    assert (outcome.case, outcome.best.answer) == ("no_value", "9")
    assert outcome.model.reasons and "The model gives no answer. " in str(outcome)


def test_nothing_is_asked_when_the_solver_is_sure_or_the_table_is_at_fault(asker, server):
    assert str(asker(guess(9, 0.9)).solve(PROBLEM)).startswith("Answer: 9\nConfidence: high (90%)")
    refusal = guess(None, 0, refused=True, reasons=("Price of pen is #REF!.",))
    assert str(asker(refusal).solve(PROBLEM)) == "Answer: none\nPrice of pen is #REF!."
    assert not server.requests


def test_a_guess_says_why_and_names_its_cells():
    best = guess(9, 0.899, reasons=("It leaves out mop.",), sources=("Price of pen: $2",))
    assert str(evaluation.Outcome(PROBLEM, [best, guess(3, 0.05), guess(4, 0.01)])) == (
        "Answer: 9\nConfidence: low (89%). This is a guess.\n  It leaves out mop.\n"
        "Steps:\n  1. a step\nCells used:\n  Price of pen: $2\nOr else (5%): 3, from a guess"
    )


def test_the_model_sees_excerpts_and_its_program_runs_on_the_whole_table(asker, server):
    def excerpt(example):
        header, first, *_ = example.problem.table.split("\n")
        return dataclasses.replace(example.problem, table=f"{header}\n{first}\n(and more)")

    made, server.script = asker(guess(9, 0.01)), [say('sum("Price")')]
    made.solver.domain.excerpt = excerpt
    outcome = made.solve(Problem("What is the total price?", "987654", TABLE))
    (request,) = server.requests
    assert outcome.best.value == 2 + 12 + 5 + 30 and "grammar" not in request.body
    *asked, last = (turn["content"] for turn in request.body["messages"][::2])
    assert len(asked) == 4 and all("\n(and more)\nQuestion: " in text for text in asked)
    assert last == "Table: Item | Price\npen | $2\n(and more)\nQuestion: What is the total price?"


def test_plain_problems_are_asked_in_the_same_way(asker, server):
    server.script = [say("```python\n12 - 5\n```")]
    made = asker(guess(17, 0.5), guess(7, 0.4), domain="arithmetic")
    outcome = made.solve(Problem("Ann has 12 apples and eats 5. How many are left?"))
    assert (outcome.best.answer, outcome.best.expression) == ("7", "12 - 5")


def test_the_synthetic_pool_is_right_and_is_made_once(settings, monkeypatch):
    domain, many = domains.named("arithmetic")(), dataclasses.replace(settings, cand_number=60)
    pool = asking_pools.synthetic(domain, many)
    assert len(pool) > 20
    for each in pool:  # Python itself is the reference.
        assert eval(each.program) == pytest.approx(float(Fraction(each.answer)), rel=1e-3)
    counts, generate = [], domain.synthetic_problems
    monkeypatch.setattr(domain, "synthetic_problems", lambda n: counts.append(n) or generate(n))
    assert asking_pools.synthetic(domain, many) == pool and 60 not in counts


def test_the_embedded_model_writes_within_the_grammar(tiny_llama, settings):
    solver = Guesser("arithmetic", lambda _: [guess(17, 0.5)])
    with llm.Client(llm.ModelSettings(str(tiny_llama), max_tokens=12)) as client:
        asker = evaluation.Asker(solver, client, dataclasses.replace(settings, shot_number=1))
        reply = asker.solve(Problem("What is 12 less 5?")).reply
    assert reply.text.strip() and set(reply.text) <= set("0123456789.+-*/() \n")


def test_embedded_names_the_default_model_unless_there_is_a_server(server):
    assert "SmolLM2" in llm.ModelSettings("embedded").engine
    assert llm.ModelSettings("embedded", server.url).engine == "embedded"


def test_scoring_sets_each_side_beside_both_together(asker, server):
    cases = {  # The solver's candidates, and the model's reply. 14 is right.
        "sure": ([guess(14, 0.95)], None),
        "gained": ([guess(9, 0.4), guess(14, 0.3)], say(RIGHT)),
        "lost": ([guess(14, 0.01)], say('value("pen") * value("mop")')),
        "missed": ([guess(9, 0.8)], say(RIGHT)),
        "won": ([guess(9, 0.01)], say(RIGHT)),
        "failed": ([guess(14, 0.5)], fail(400, "The prompt is longer than the context length.")),
    }
    problems = [
        dataclasses.replace(PROBLEM, question=f"{PROBLEM.question} #{pid}", pid=pid)
        for pid in cases
    ]
    server.respond = lambda request: cases[request.prompt.rsplit("#")[-1].split()[0]][1]
    made = asker(each=lambda problem: cases[problem.pid][0])
    report = evaluation.score_asking(made, [*problems, Problem("No table?", "1", pid="unread")])
    right = [{pid for pid, row in e.rows.items() if row["true_false"]} for e in report.results]
    assert right == [
        {"sure", "gained", "won", "failed"},
        {"sure", "lost", "failed"},
        {"gained", "missed", "won"},
    ]
    together, solver, model = report.results
    assert (len(together.rows), len(solver.rows), len(model.rows)) == (7, 7, 4)
    assert list(together.summary["failed"]) == ["failed"] and len(server.requests) == 5
    assert "Together less Solver alone: +14.3 points, with a paired 95% interval" in str(report)
    row = together.rows["gained"]
    assert [(e["probability"], e["right"]) for e in row["candidates"]] == [(0.4, 0), (0.3, 1)]
    assert (row["model"]["candidate"], row["model"]["right"]) == (1, True)
