"""The beams are simulated. All that follows decoding is real."""

import math
import random
from fractions import Fraction

import pytest

from tabmath import Problem, domains, evaluation, lbf, llm
from tabmath.domains.vocabulary import Vocabulary
from tabmath.lbf import accuracy

DOMAIN = domains.named("arithmetic")(["1"])
PLUS, MINUS, TIMES, OVER, ONE, FIRST, SECOND = 0, 1, 2, 3, 5, 6, 7
SUM, TURNED, GAP = (PLUS, FIRST, SECOND), (PLUS, SECOND, FIRST), (MINUS, FIRST, SECOND)
RATIO, BY_ZERO = (OVER, FIRST, SECOND), (OVER, FIRST, MINUS, ONE, ONE)
QUESTION = "Ann has 10 figs and gets 3 figs. How many figs does she have?"
# As release 25abf9c stored them.
FORMER = {"negative": -1, "whole": math.log(4), "two decimals": 0, "simple fraction": 0, "other": 0}


def solver_with(beam, weights=None, known=(QUESTION,)):
    vocabulary = Vocabulary.count([DOMAIN.read(Problem(text)) for text in known], 1)
    solver = lbf.Solver(None, None, vocabulary, ("1",), value_weights=weights, domain=DOMAIN)
    solver._decoded = lambda examples, beam_size: enumerate(
        [example.solution(*each) for each in beam] for example in examples
    )
    return solver


def test_trees_of_one_value_pool_their_probability():
    solver = solver_with([(BY_ZERO, 0.3), (GAP, 0.25), (SUM, 0.2), (TURNED, 0.1)], {})
    (beam,) = solver.search([solver.read(QUESTION)])
    assert [each.tree for each in beam] == [SUM, TURNED, GAP, BY_ZERO]
    first, second = solver.solve(QUESTION)
    assert (first.answer, second.answer) == ("13", "7") and first.probability > second.probability


def test_former_weights_rank_as_they_did():
    best, other = solver_with([(RATIO, 0.7), (GAP, 0.2)], FORMER).solve(QUESTION)
    assert (best.shown, other.shown) == ("7", "10/3 (about 3.33)")


def test_with_no_weights_the_beam_keeps_its_order_and_nothing_is_left_out_of_a_score():
    solver = solver_with([(GAP, 0.4), (SUM, 0.3), (TURNED, 0.2)])
    assert [each.answer for each in solver.solve(QUESTION)] == ["7", "13", "13"]
    foreign = Problem("Marie a 10 pommes et en reçoit 3. Combien en a-t-elle ?", "13")
    scores = accuracy.accuracies(accuracy.attempt(solver, [foreign]), beam_size=3)
    assert scores == pytest.approx({"acc@1": 0, "acc@3": 200 / 3})
    assert solver.solve(foreign)[0].answer is None


@pytest.mark.parametrize("weights", [None, {}, FORMER])
def test_a_solver_that_was_not_calibrated_is_never_sure(weights):
    solver = solver_with([(SUM, 1.0)], weights)
    best = solver.solve(QUESTION)[0]
    assert best.answer == "13" and best.steps == ("10 + 3: 13",)
    assert not best.confident and "not been measured" in best.reasons[0]
    note = evaluation.score_solver(solver, [Problem(QUESTION, "13")]).notes[0]
    assert "0 answers have high confidence" in note


@pytest.mark.parametrize("weights", [None, FORMER])
def test_a_beam_with_no_value_gives_no_answer(weights):
    (only,) = solver_with([(BY_ZERO, 0.9)], weights).solve(QUESTION)
    assert only.answer is None and only.reasons and not only.refused


def test_a_refusal_leaves_the_other_questions_their_answers():
    asked = ["How many figs?", QUESTION, "У Анны 5 яблок и 7 груш. Сколько?", "Ann has 5 figs."]
    found = [each[0] for each in solver_with([(SUM, 1.0)], FORMER).solve_many(asked)]
    assert [each.answer for each in found] == [None, "13", None, None]
    assert all(each.refused == bool(each.reasons and not each.answer) for each in found)


def test_a_model_is_not_asked_what_the_solver_refuses(server):
    with llm.Client(llm.ModelSettings("m", server.url)) as client:
        outcome = evaluation.Asker(solver_with([], FORMER), client).solve("How many figs?")
    assert str(outcome) == "Answer: none\nThe question holds no number." and not server.requests


def simulated(count, seed):
    """The network is as sure of every sum. Where it leaves a number out, 40% are right."""
    draw = random.Random(seed)
    for _ in range(count):
        a, b, c = draw.sample(range(2, 999), 3)
        if draw.random() < 0.5:
            yield Problem(f"Ann has {a} figs and gets {b} figs. How many figs?", a + b)
        else:
            answer = a + b + c * (draw.random() > 0.4)
            yield Problem(f"Ann has {a} figs and gets {b} figs and {c}. How many figs?", answer)


def test_calibrating_measures_the_chance_of_being_right():
    solver = solver_with([(SUM, 0.99), (GAP, 0.005)], FORMER)
    lbf.calibrate(solver, [*simulated(600, 0)])
    sure = solver.solve("Ann has 8 figs and gets 5 figs. How many figs?")[0]
    guess = solver.solve("Ann has 8 figs and gets 5 figs and 2. How many figs?")[0]
    assert sure.confident and not sure.reasons
    assert guess.probability == pytest.approx(0.4, abs=0.07)
    assert guess.reasons == ("The steps do not use 2.",)


def test_copies_of_training_problems_and_a_few_new_ones_make_no_solver_sure():
    copies, one = [*simulated(200, 0)], Problem(QUESTION, "13")
    for problems, training in ((copies, [*simulated(9, 1)]), ([one], [])):
        solver = solver_with([(SUM, 1.0)])
        attempts = lbf.calibrate(solver, problems, training)
        assert [each.problem for each in attempts] == problems
        assert not any(each[0].confident for each in solver.solve_many(problems))


def test_a_solver_whose_problems_never_ask_goes_on_answering_them():
    problems = [Problem(f"Ann has {n} figs and gets 3 figs.", n + 3) for n in range(4, 14)]
    solver = solver_with([(SUM, 1.0)], FORMER)
    assert solver.solve(problems[0])[0].refused
    assert all(each.right() for each in lbf.calibrate(solver, problems))
    assert solver.solve(problems[0])[0].value == Fraction(7)
    assert solver.solve("Marie a 10 pommes et en reçoit 3. Combien ?")[0].refused
