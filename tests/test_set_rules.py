"""The verdicts for WikiTableQuestions are those of its authors' evaluator and tagged files."""

from fractions import Fraction

import pytest

from tabmath import Problem, answers
from tabmath.reports import results


def problem(answer, ans_type="wtq", canonical=None):
    return Problem("Which?", answer, ans_type=ans_type, canonical_answer=canonical)


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        ("17 sites", ["17", "17.0", "17 Sites"], ["17 places", "18"]),
        ("12,467", ["12467", "12,467"], ["12.467", "12_467"]),
        ("12467", ["12467.0000001"], ["12,467", "12467.00001"]),
        ("1st", ["1", "1st (sf)"], ["first"]),
        ("3rd place", ["3rd place"], ["3"]),
        ("$40,000", ["40000"], ["40,000"]),
        ("57.6%", ["57.6", "288/5"], ["0.576"]),
        ("2", ["2.", "2[1]"], ["4/2", "2/1", "two", "nan", "inf"]),
        ("2008", ["2008-xx-xx"], ["2008-01-xx", "2008-09"]),
        ("21 December 1790", ["1790-12-21"], ["December 21, 1790", "xx-12-21", "1790"]),
        ("Nov. 14", ["xx-11-14", "xxxx-11-14"], ["1990-11-14"]),
        ("Café Noir", ['"cafe  NOIR"', "Cafe Noir (live)[3]†", "Cafe Noir."], ["Cafe Noir(x)"]),
        ("1990–91", ["1990-91"], ["1990 - 91", "1990"]),
        ("[a]", ["[a] [b]"], ["", "[b]"]),
        ("a | b", ["B|A", "a|b|a"], ["a", "a|a", "a|b|c", "a, b"]),
        ("1 | 1.0", ["1", "1|1"], ["1|2"]),
    ],
)
def test_wtq(answer, right, wrong):
    rule = answers.rule_for(problem(answer))
    assert [given for given in right + wrong if rule.accepts(given.split("|"))] == right


def test_wtq_goes_by_its_own_canonical_answer_where_there_is_one():
    assert answers.rule_for(problem("Stage 3", canonical="3.0")).accepts(["3"])
    assert not answers.rule_for(problem("3 teams", canonical="3 teams")).accepts(["3"])


@pytest.mark.parametrize(
    ("answer", "kind", "right", "wrong"),
    [
        ("33.33", "number", ["100/3", "33.34", "$33.33"], ["33.35", "1/3", "33.33|33.33", "x"]),
        ("33.33", "percent", ["100/3", "1/3", "33.33%"], ["0.33", "0.3333%", "-1/3"]),
        ("-1212", "number", ["(1,212)", "$ (1,212)", "−1212"], ["1212", "-1212000"]),
        ("$1.2 million", "spans", ["1.2", "6/5", "$ 1.20"], ["1200000", "1.21"]),
        ("(12) | 2019", "spans", ["2019|-12"], ["12|2019", "2019"]),
        ("$672 | $672", "spans", ["672|672"], ["672"]),
        ("the United States", "spans", ["United States:"], ["United"]),
    ],
)
def test_tatqa(answer, kind, right, wrong):
    rule = answers.rule_for(problem(answer, f"tatqa_{kind}"))
    assert [given for given in right + wrong if rule.accepts(given.split("|"))] == right


@pytest.mark.parametrize("ans_type", ["wtq", "tatqa_number", "tatqa_percent", "tatqa_spans"])
def test_the_quick_test_passes_every_number_that_is_right(ans_type):
    rule = answers.rule_for(problem("12.5", ans_type))
    values = [Fraction(n, 1600) for n in range(21_000) if rule.accepts([str(Fraction(n, 1600))])]
    assert values and rule.size == 1
    assert all(any(abs(v - near) <= rule.tolerance for near in rule.numbers) for v in values)


def test_other_problems_have_no_rule():
    assert not answers.rule_for(problem("3", "integer_number"))
    assert not answers.rule_for(problem(None))


@pytest.mark.parametrize(
    ("asked", "right", "wrong"),
    [
        (
            problem("Foxes | Elm, Ohio"),
            ["elm, ohio | foxes", "The answer is Foxes and Elm, Ohio.", "- Foxes\n- Elm, Ohio"],
            ["The answer is Foxes.", "The answer is Foxes | Elm, Ohio | Owls.", ""],
        ),
        (
            problem("John A. Hall"),
            ["He came first. So the answer is John A. Hall.", "John A. Hall"],
            ["The answer is not John A. Hall.", "A wrong answer is John A. Hall."],
        ),
        (
            problem("2 years"),
            ["The answer is 2.", "1992 - 1990 = 2", "It lasted two years."],
            ["4-2", "The answer is 2 or 3.", "The answer is 2. No, the answer is 3.", "2 | 3"],
        ),
        (
            problem("25", "tatqa_percent"),
            ["The answer is 25.00%.", "The answer is 0.25.", r"So it rose by \boxed{25\%}."],
            ["The answer is 0.25%.", "The answer is (25).", "The answer is 25.02."],
        ),
    ],
)
def test_replies(asked, right, wrong):
    assert [reply for reply in right + wrong if answers.judge_reply(asked, reply).correct] == right


def test_a_reply_that_was_cut_off_gives_no_answer():
    assert answers.judge_reply(problem("2"), "The answer is 2", cut_off=True) == (None, False)


def test_recorded_rows_are_judged_again_by_the_rule():
    stage, teams = problem("Stage 3", canonical="3.0"), problem("Foxes | Bees")
    ran = answers.judge_result(teams, "Bees, Foxes", ("Bees", "Foxes"))
    rows = {
        "reply": results.problem_fields(stage) | {"output": "3", "true_false": False},
        "program": results.problem_fields(teams)
        | results.verdict_fields(ran, teams.answer)
        | {"output": "", "program": "..."},
    }
    assert all(row["true_false"] for row in results.judged_again(rows).values())
