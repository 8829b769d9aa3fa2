"""Scoring and comparing from Python, with no command."""

import pytest
from fake_server import say

from tabmath import Problem, evaluation, llm

POOL = [Problem(f"Twice {n}?", str(2 * n), solution="Double it.") for n in range(5)]
TEST = [Problem(f"Twice {n}?", str(2 * n)) for n in range(10, 30)]  # With no ids.


def test_strategies_are_scored_and_compared(server):
    def respond(request):  # A simulated model that is right only after an example.
        number = int(request.body["messages"][-1]["content"].split()[-1].removesuffix("?"))
        return say(f"The answer is {2 * number if 'Double' in request.prompt else 0}.")

    server.respond = respond
    ways = {
        "Two": evaluation.strategy("random", POOL),
        "None": evaluation.strategy("random", POOL, 0),
    }
    with llm.Client(llm.ModelSettings("simulated", server.url)) as client:
        scored = evaluation.score_selectors(ways, TEST, client)
    assert [(result.accuracy, len(result.rows)) for result in scored] == [(100, 20), (0, 20)]
    report = evaluation.compare([*scored, evaluation.score_guess(TEST)])
    assert "Two less None: +100.0 points" in str(report) and "Twice 12?" in report.html("Sums")


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="no problems"):
        evaluation.score_guess([])
    with pytest.raises(ValueError, match="different name"):
        evaluation.compare([evaluation.score_guess(TEST)] * 2)
    with pytest.raises(ValueError, match="needs an encoder"):
        evaluation.strategy("nearest", POOL)
