"""Properties of the parsers of replies, tables and equations. test_numerals has the numbers."""

import csv
import operator
from fractions import Fraction

from hypothesis import assume, given
from hypothesis import strategies as st

from tabmath import Problem, answers, equations
from tabmath.data import csv_files, own
from tabmath.tables import cells, grid

words = st.from_regex(r"[A-Z][a-zé]{1,6}( [a-z]{1,6})?", fullmatch=True)
amounts = st.decimals(-(10**7), 10**7, places=2)
OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


@given(
    amounts,
    st.lists(amounts, max_size=4),
    st.sampled_from(["The answer is {}.", "**Answer: {}**", "So \\boxed{{{}}}", "#### {}"]),
)
def test_the_stated_answer_counts_and_not_the_working(answer, working, layout):
    reply = "".join(f"Then we have {step}. " for step in working) + "\n" + layout.format(answer)
    assert answers.is_correct(reply, str(answer))
    assert not any(answers.is_correct(reply, str(step)) for step in working if step != answer)


@given(st.permutations(["Ben", "Anna", "both", "Bella", "neither"]), st.integers(0, 4))
def test_an_option_is_read_by_its_letter_or_its_text(choices, place):
    for said in (f"({'ABCDE'[place]})", choices[place], choices[place].upper()):
        assert answers.judge(f"The answer is {said}.", "Ben", choices).prediction == choices[place]


@given(
    st.lists(st.tuples(words, amounts, st.integers(0, 10**6)), min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_a_table_reads_back_as_csv_wrote_it(tmp_path_factory, body, separator, encoding, quoting):
    rows = [["Item", "Price", "Sold"], *([str(cell) for cell in row] for row in body)]
    path = tmp_path_factory.getbasetemp() / "table.csv"
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator, quoting=quoting).writerows(rows)
    assert csv_files.read_table(path) == Problem("?", table=rows).rows == rows


@given(
    st.text(st.sampled_from('ab 12,;"|\t\n=é'), min_size=1).map(str.strip), st.sampled_from(",;\t")
)
def test_any_question_reads_back_as_csv_wrote_it(tmp_path_factory, question, separator):
    assume(question and not question[0] == question[-1] == separator)  # Or it may be ditto marks.
    path = tmp_path_factory.getbasetemp() / "problems.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([["question", "answer"], [question, "7"]])
    assert [(each.question, each.answer) for each in own.read(path)] == [(question, "7")]


@given(amounts, st.sampled_from(["{}", "{:,}", "${:,}", "{} kg", "${}/lb"]))
def test_a_cell_has_its_value(amount, layout):
    text = "-" * (amount < 0) + layout.format(abs(amount))
    assert cells.parse(text).value == Fraction(amount)


_PIECES = [*"|||\n\n 0123.,:/$%-()", "Total", "Stem", "Leaf", "P.M.", "May", "min", "kg", "n/a"]


@given(st.lists(st.sampled_from(_PIECES), max_size=40).map("".join))
def test_any_table_is_read_or_refused(text):
    try:
        read = grid.read(text)
    except ValueError as error:
        assert "table" in str(error)
    else:
        assert len(read.headers) == len(read.columns) > 0


def _join(parts):
    (left, a), sign, (right, b), brackets = parts
    value = None if None in (a, b) or (sign, b) == ("/", 0) else OPERATIONS[sign](a, b)
    return f"{brackets[0]}{left}{sign}{right}{brackets[1]}", value


_numbers = st.decimals(0, 99, places=1).map(lambda number: (str(number), Fraction(number)))
_joined = st.recursive(
    _numbers | _numbers.map(lambda pair: (f"{pair[0]}%", pair[1] / 100)),
    lambda parts: st.tuples(
        parts, st.sampled_from("+-*/"), parts, st.sampled_from(["()", "[]"])
    ).map(_join),
    max_leaves=5,
)


@given(_joined)
def test_an_equation_has_the_value_of_its_parts(written):
    text, value = written
    assert equations.value(equations.parse(f"x={text}")) == value


@given(st.text("0123456789.,+-*/^()[]%x= e_", max_size=25))
def test_any_equation_is_read_or_refused(text):
    try:
        expression = equations.parse(text)
    except ValueError as error:
        assert "expression" in str(error)
    else:
        assert isinstance(equations.value(expression), Fraction | None)
