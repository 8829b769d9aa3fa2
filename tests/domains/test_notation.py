"""The syntax of programs, against Python's own reading of it."""

import time
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabmath import Problem, lbf
from tabmath.domains import notation
from tabmath.domains.notation import Call, Name
from tabmath.promptpg import programs

NUMBERS = st.decimals(-99, 99, places=2).map(Fraction)
PLAIN = Problem("Ann has 12 pens and gives 5 away. How many are left?")


def branches(symbols):
    return lambda nodes: st.builds(Call, st.sampled_from(symbols), st.tuples(nodes, nodes))


@given(
    st.recursive(
        st.one_of(NUMBERS, st.text(max_size=8), st.just(Name("all"))),
        branches(["+", "-", "*", "/", "//", "**", "and", "or", "sum"]),
        max_leaves=12,
    )
)
def test_what_is_printed_is_parsed_back(node):
    assert notation.parse(notation.to_text(node)) == node


@given(st.recursive(NUMBERS, branches(["+", "-", "*", "/"]), max_leaves=8))
def test_arithmetic_has_the_value_that_python_gives_it(node):
    text = notation.to_text(node)
    found = programs.run(PLAIN, text, repair=False).value
    if found is not None:
        assert float(found) == pytest.approx(eval(text), rel=1e-6, abs=1e-6)


@pytest.mark.parametrize(
    "reply",
    [
        "12 - 5",
        "`12 - 5`",
        "Sure! Here it is:\n```python\n12 - 5\n```\nThat gives 7.",
        "```\nleft = 12 − 5  # pens\n```",
        "Answer: $12 - $5 = 8.",
        "print(12 - 5)",
        "(12 - 5",
        "12 - 5))",
        "<think>12 + 5?</think>12 - 5",
        "12 - 5\n\nQuestion: What is 2 * 3?\nAnswer: 2 * 3",
        "7",
        "left = (\n    12 -\n    5\n)",
        "1,007 - 1,000",
        "14 × 50%",
    ],
)
def test_a_program_is_found_in_a_reply_as_models_write_them(reply):
    assert programs.run(PLAIN, reply).answer == "7"


def test_numbers_are_exact_and_each_step_is_shown():
    ran = programs.run(PLAIN, "(0.1 + 0.2) / 0.9")
    assert (ran.answer, ran.steps) == ("1/3", ("0.1 + 0.2: 0.3", "0.3 / 0.9: 1/3"))


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I cannot tell.",
        "12 / (5 - 5)",
        "a = 12\nb = 5\na - b",
        "__import__('pathlib').Path('{folder}/ran').touch()",
        "open('{folder}/ran', 'w')",
        "[x for x in range(10**9)]",
        "(lambda: 1)()",
        "'a' * 10**10",
        "9**9**9**9",
        "1e999999999",
        "1e-999999999",
        "1j",
        "\0",
        "\ud800",
        "-" * 900 + "1",
        "(" * 400 + "1",
        "1+" * 400 + "1",
        "1+" * 40_000 + "1",
        "sum(" * 190 + '"Price"',
        " or ".join(['"Pen"'] * 100),
        '"' * 50_001,
        "`" * 50_001,
    ],
    ids=lambda reply: ascii(reply[:24]),
)
@pytest.mark.parametrize("table", [None, "Item | Price\nPen | 2"])
def test_anything_else_has_no_answer_and_says_why(reply, table, tmp_path):
    started = time.process_time()
    ran = programs.run(Problem(PLAIN.question, table=table), reply.format(folder=tmp_path))
    assert ran.answer is None and ran.steps and not (tmp_path / "ran").exists()
    assert time.process_time() - started < 30  # Without the limits, these would take hours.


def test_plain_problems_get_programs_from_their_answers(tmp_path):
    problems = [
        Problem("A book has 240 pages, and 35% are read. How many are left?", "156"),
        Problem("What colour is the sky?", "blue"),
        Problem("What is 2 and 3?", "5", program="3 + 2"),
    ]
    found = [each.program for each in lbf.with_programs(problems, cache_dir=tmp_path)]
    assert found[1:] == [None, "3 + 2"] and "0.35" in found[0]
    assert eval(found[0]) == pytest.approx(156)
