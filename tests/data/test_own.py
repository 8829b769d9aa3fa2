import dataclasses
import json
from fractions import Fraction

import pandas as pd
import pytest
from workbooks import workbook

from tabmath import Problem, answers, equations, lbf
from tabmath.data import everyday, own
from tabmath.problems import ROUNDED

CLEAN = [Problem("Add 1, 2 and 0.5.", "3.5", pid="1"), Problem("有3个，\n又来4个", "7", pid="2")]
RECORDS = [
    {"Question": CLEAN[0].question, "answer": 3.5},
    {"question": CLEAN[1].question, "answer": 7},
]
ROWS = '"Add 1, 2 and 0.5."{0}3.5\n"有3个，\n又来4个"{0}7\n'
CELLS = [[CLEAN[0].question, 3.5], [CLEAN[1].question, 7]]


def read(tmp_path, name, contents):
    (tmp_path / name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return own.read(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "contents"),
    [
        ("a.csv", "question,answer\n" + ROWS.format(",")),
        ("a.CSV", "\ufeffMy problems\n\n Question ;ANSWER\n;\n" + ROWS.format(";") + "\n"),
        ("a.csv", "question;answer\n" + ROWS.format(";").replace("3.5", "3,5")),
        ("a.csv", ("question\tanswer\r\n" + ROWS.format("\t")).encode("utf-16")),
        ("a.jsonl", "\n".join(map(json.dumps, RECORDS)).encode("utf-16")),
        (
            "a.xlsx",
            workbook(Notes=[["Hello"]], Sums=[["Sums"], [], ["Question", "answer"], *CELLS]),
        ),
        ("a.tsv", "question\tanswer\n" + ROWS.format("\t")),
        ("a.jsonl", "\ufeff" + "\r\n\r\n".join(map(json.dumps, RECORDS))),
        (
            "a.json",
            json.dumps([each | {"grade": "K", "equation": float("nan")} for each in RECORDS]),
        ),
        (
            "a.json",
            json.dumps(
                {
                    "question": {"0": CLEAN[0].question, "1": CLEAN[1].question},
                    "answer": {"0": 3.5, "1": 7},
                }
            ),
        ),
        ("a.json", json.dumps(dict(enumerate(RECORDS, 1)))),
    ],
)
def test_every_way_to_save_gives_the_same_problems(tmp_path, name, contents):
    assert read(tmp_path, name, contents) == [
        dataclasses.replace(p, ques_type="free_text", ans_type=ROUNDED) for p in CLEAN
    ]


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("a.pdf", "", "must end in"),
        ("a.xlsx", "question,answer", "cannot be read as a workbook"),
        ("a.csv", 'question,answer,Table Data\nA,1,"x | 1"', "unknown column 'table data'"),
        ("a.csv", 'question,answer,stuff\nA,1,"x | 1\ny | 2"', "unknown column 'stuff'"),
        ("a.csv", "question,answer,Option A,Option B\nA,1,1,2", "'option a' and 'option b'"),
        ("a.jsonl", '{"question": "A", "answer": 1, "options": [1, 2]}', "named choices"),
        ("a.jsonl", '{"Body": "Ann has 3.", "Question": "A", "Answer": 1}', "'body'"),
        ("a.csv", "question;answer;choices\nTwice 3,5 kg;7;7|70", "line 2: 3,5 is ambiguous"),
        ("a.csv", 'question,answer\nA,"1,5"\n"Plot 2,5 and 1","(2.5, 1)"', "line 3: 2,5 is"),
        ("a.csv", "question,A,B,C,answer\nQ,x,y,z,B", "'a' and 'b' and 'c'.*named choices"),
        ("a.csv", "question,optionA,optionB,answer\nQ,x,y,B", "'optiona' and 'optionb'"),
        ("a.csv", "question,answer_a,answer_b,answer\nQ,x,y,B", "'answer a' and 'answer b'"),
        ("a.csv", 'question,choices,answer\nQ,"yes, no",yes', "line 2: Its only choice is"),
        ("a.csv", 'question,choices,answer\nQ,"yes, no",A', "line 2: Its only choice is"),
        ("a.csv", "question,choices,answer\nQ,['a' 'b'],a", "line 2: Its only choice is"),
        ("a.csv", "question,choices,answer\nQ,Oslo|Lima,C", "line 2: The answer 'C' is not one"),
        ("a.csv", "question,choices,answer\nQ,Oslo|Lima,1", "not one of the choices"),
        ("a.csv", "question,choices,answer\nQ,|Oslo|Lima|,B", "not one of the choices"),
        ("a.csv", "question,choices,answer\nQ,Plan B|Plan A,A", "not one of the choices"),
        ("a.csv", "question,choices,answer\nQ,A|C|D,B", "not one of the choices"),
        ("a.jsonl", '{"question": "Q", "answer": 3, "choices": [1, 2]}', "not one of the choices"),
        ("a.xlsx", workbook(S=[["question", "answer"], ["Q", "#DIV/0!"]]), "2: the answer is #DIV"),
        ("a.xlsx", workbook(S=[["question", "answer"], ["Q", "=1+1"]]), "2: nothing is in"),
        ("a.csv", "question,answer\n#N/A,1", "line 2: the question is #N/A"),
        ("a.csv", "question,answer\n", "no problems"),
        ("a.csv", "text,answer\n1,1\n", "no header"),
        ("a.csv", "question,answer,answer\n1,1,2\n", "more than one column named answer"),
        ("a.csv", "question,answer\nAdd 1,2 and 3,6\n", "line 2: it has more cells"),
        ("a.csv", "question,answer\n\nAdd 1 and 2,\n", "line 3: nothing is in the column answer"),
        ("a.csv", "question;answer\n1;0,5\n2;1,250\n", "line 3: 1,250 is ambiguous"),
        ("a.csv", "question;answer\n9 / 8;1,125\n2;2\n", "the answer 1,125 is ambiguous"),
        ("a.csv", 'question,answer\n1,"2\n3,4\n5,6\n', "line 2: a quote is not closed"),
        ("a.csv", 'question,answer\n"Tom has 3,3\nA 5" nail,5\nC,6', "line 2: a quote is not"),
        ("a.csv", 'question,answer\rA,"1\rB,2\rC,3', "line 2: a quote is not closed"),
        ("a.csv", "question,answer,\nHow many,1,200", "line 2: it has more cells"),
        ("a.csv", "question;answer\nA;1,5\nB;1,2,3", "line 2: 1,5 is ambiguous"),
        ("a.csv", "question;answer\nTwice 3,5 kg;7", "line 2: 3,5 is ambiguous"),
        ("a.csv", "question;answer\nHalf of 3,5;1,75\n", "line 2: 3,5 is ambiguous"),
        ("a.jsonl", '{"question": "1", "answer": NaN}', "It has no answer"),
        ("a.csv", "id,question,answer\n7,1,1\n7,2,2\n", "line 3: An earlier problem has the id"),
        (
            "a.csv",
            "question,answer\n一本书有240页，已经看了35%，还剩多少页？,3".encode("gbk"),
            "UTF-8",
        ),
        ("a.jsonl", '{"question": "1", "answer": 0}\n{', "line 2 is not valid JSON"),
        ("a.jsonl", '{"question": "1"}', "line 1: It has no answer"),
        ("a.jsonl", "[1]", "line 1: It must be an object"),
        ("a.json", '{"question": "1", "answer": 1}', "a list of problems"),
    ],
)
def test_refusals(tmp_path, name, contents, cause):
    with pytest.raises(ValueError, match=cause):
        read(tmp_path, name, contents)


@pytest.mark.parametrize(
    ("answer", "value"),
    [
        ("12 apples", "12"),
        ("12元", "12"),
        ("5,50 €", "5.5"),
        ("$1,200", "1200"),
        ("2 1/2 cups", "5/2"),
        ("25%", "1/4"),
        ("3 h 20 min", None),
        ("over 5", None),
        ("7-", None),
        ("5k", "5000"),
    ],
)
def test_an_answer_may_have_a_unit(tmp_path, answer, value):
    (problem,) = read(tmp_path, "a.csv", f"question;answer\n1;{answer}")
    assert lbf.Example.read(problem, []).answer == (value and Fraction(value))


def test_synthetic_problems_read_as_their_equations_say():
    for problem in everyday.generate(800):
        example = lbf.Example.read(problem, ("1", "100"))
        assert equations.value(example.expression(example.gold_tree)) == example.answer > 0


def test_a_pandas_frame_keeps_all_of_its_columns(tmp_path):
    record = {
        "id": "a",
        "question": "Who?",
        "answer": "Bo",
        "table": "Bo | 1",
        "choices": "Al | Bo",
    }
    pd.DataFrame([record]).to_json(tmp_path / "frame.json")
    (problem,) = own.read(tmp_path / "frame.json")
    assert (problem.pid, problem.table, problem.choices) == ("a", "Bo | 1", ("Al", "Bo"))


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ('question,answer\nA 55" TV,10\n"two\nlines",3', ["10", "3"]),
        ('question|answer|table\nA|1|"|x|y|\n|-|-|\n|1|2|"', ["1"]),
        ("question,answer\nA,1\n\ufeffQuestion,Answer\nB,2", ["1", "2"]),
        ("question;answer\nA;R$ 3,50\nB;$-3,5\nC;(3,4)", ["R$ 3.50", "$-3.5", "(3,4)"]),
        ("question;answer;choices\nA;1,5;1,5|2,5\nB;2,5", ["1,5", "2.5"]),
    ],
)
def test_only_amounts_lose_their_decimal_commas_and_no_row_is_lost(tmp_path, text, answers):
    assert [problem.answer for problem in read(tmp_path, "a.csv", text)] == answers


@pytest.mark.parametrize(
    ("choices", "answer", "right"),
    [
        ("Oslo|Lima", "B", "Lima"),
        ("Oslo|Lima", "(a)", "Oslo"),
        ("A) Oslo|B) Lima", "B", "B) Lima"),
        ("B|A", "A", "A"),
        ("['yes', 'no']", "no", "no"),
        ("('a|b', 'c')", "A", "a|b"),
        ("[0, 1]|[1, 2]", "[1,2]", "[1, 2]"),
        ("New York|Lima", "new  york", "New York"),
        ("$1,200|$5", "1200.0", "$1,200"),
        ("1/3|1/2", "0.333", "1/3"),
        ("2:10 PM|3:10 PM", "14:10", "2:10 PM"),
        ("#REF!|#NUM!", "#NUM!", "#NUM!"),
        ("[]", "3,5", "3.5"),
    ],
)
def test_the_option_that_the_answer_names_is_judged_right(tmp_path, choices, answer, right):
    (problem,) = read(tmp_path, "a.csv", f'question,choices,answer\nQ,"{choices}","{answer}"')
    assert answers.is_correct(f"The answer is {right}.", problem.answer, problem.choices)


def test_other_columns_are_named(tmp_path, caplog):
    (problem,) = read(
        tmp_path, "a.csv", ",question,answer,Table Title,Author,,grade\n0,A,1,T,Bo,x,3"
    )
    assert problem.table_title == "T" and "not using ['(column_6)', 'author']" in caplog.text


def test_gsm8ks_own_lines(tmp_path):
    line = {"question": "Twice 600?", "answer": "2 * 600 = <<2*600=1200>>1,200.\n#### 1,200"}
    (problem,) = read(tmp_path, "a.jsonl", json.dumps(line))
    assert (problem.answer, problem.solution) == ("1,200", "2 * 600 = 1,200.")


def test_the_shared_files(shared):
    problems = own.read(shared / "cases/files/unit_answers.csv")
    replies = ["12", "The answer is 14.", "5 h", "10 dollars"]
    assert all(answers.is_correct(r, p.answer) for r, p in zip(replies, problems, strict=True))
    with pytest.raises(ValueError, match="'options' and 'table data'"):
        own.read(shared / "cases/files/other_column_names.csv")
