import datetime
import json
import types

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from own_tasks import COLUMNS, ORDERS, TICKETS

from tabmath import Problem
from tabmath.data import own, splits

FRAME = pd.DataFrame(TICKETS[:3])
WRITERS = {
    "a.csv": FRAME.to_csv,
    "b.csv": lambda path: FRAME.to_csv(path, sep=";", index=False, encoding="utf-16"),
    "a.xlsx": FRAME.to_excel,
    "a.parquet": FRAME.set_axis([7, 3, 5]).to_parquet,
    "a.json": FRAME.to_json,
    "a.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
}
HELD = {
    "pandas": FRAME.replace("", np.nan),
    "indexed": FRAME.convert_dtypes().replace("", pd.NA).set_index("Ticket ID"),
    "arrow": pa.table(FRAME),
    "list": TICKETS[:3],
    "columns": FRAME.to_dict("list"),
}


@pytest.mark.parametrize("form", [*WRITERS, *HELD])
def test_every_container_gives_the_same_problems(form, tmp_path):
    if form in WRITERS:
        WRITERS[form](tmp_path / form)
    found = own.read(HELD.get(form, tmp_path / form), COLUMNS)
    assert [(p.pid, p.question, p.answer, str(p.extra["priority"])) for p in found[:2]] == [
        ("T0", "The invoice of day 0 is wrong, {really}.", "billing", "0"),
        ("T1", "About my parcel\nThe parcel of day 1 is wrong, {really}.", "shipping", "1"),
    ]
    assert [set(p.extra) for p in found] == [{"subject", "body", "priority"}] * 3


def test_a_hugging_face_label_is_read_by_its_name():
    class Dataset:
        column_names = ["text", "label"]
        features = {"text": object(), "label": types.SimpleNamespace(names=["bad", "good"])}

        def with_format(self, _):
            return iter([{"text": "Fine.", "label": 1}])

    assert own.read(Dataset(), {"question": "text", "answer": "label"})[0].answer == "good"


def test_structured_cells_stay_structured():
    row = {"input": "Q", "output": True, "on": datetime.date(2024, 3, 5), "tags": np.arange(2)}
    first, second = own.read([row, {"input": "R", "output": ["a", "b"]}])
    assert (first.answer, first.extra) == ("true", {"on": "2024-03-05", "tags": [0, 1]})
    assert (second.answer, second.extra) == ("a | b", {"on": None, "tags": None})
    order = own.read(ORDERS, "question=text,answer=fields")[0]
    assert json.loads(order.answer) == ORDERS[0]["fields"]
    assert Problem.from_record(first.to_record(with_extra=True)).extra == first.extra


def test_a_dictionarys_table_may_be_a_frame():
    frame = pd.DataFrame({"Day": ["Monday"], "Sold": [12]})
    for table in (frame, pa.table(frame)):
        assert own.as_problem({"question": "Q", "table": table}).table == "Day | Sold\nMonday | 12"


def test_named_columns_win_over_the_usual_names():
    row = {"question": "Q", "answer": "Hi", "queue": "it", "solution": "Reboot", "context": "C"}
    (problem,) = own.read([row], "answer=queue,solution=")
    assert (problem.answer, problem.solution) == ("it", None)
    assert problem.extra == {"answer": "Hi", "solution": "Reboot", "context": "C"}
    with pytest.raises(ValueError, match="'context'. Say which columns to use with --columns"):
        own.read([row])


def test_other_columns_leave_a_stored_runs_digest_alone():
    row = {"question": "Q", "answer": "1"}
    assert splits.digest(own.read([row | {"author": "Bo"}])) == splits.digest(own.read([row]))


def test_a_comma_is_in_no_doubt_where_the_answers_are_labels(tmp_path):
    (tmp_path / "a.csv").write_text("question;answer\nRefund 3,50 please;billing")
    assert own.read(tmp_path / "a.csv")[0].question == "Refund 3,50 please"


@pytest.mark.parametrize(
    ("form", "columns", "cause"),
    [
        ("b.csv", None, "columns question, answer, but has Ticket ID, subject, body.*--columns="),
        ("a.xlsx", "question=text,answer=queue", "columns text, queue, but has Ticket ID"),
        ("a.parquet", "question=body,answer=team", "columns body, team, but has Ticket ID"),
        ("b.csv", "question=subject,answer=queue", "line 2: nothing is in the column subject"),
        ("list", "body=question", "no field 'body'"),
        ("list", "question=subject,body", "Join several columns with"),
        ("list", "question=body,question=subject", "each field once"),
        ("list", "answer=", "must name the answer's column"),
    ],
)
def test_a_wrong_column_is_explained(form, columns, cause, tmp_path):
    if form in WRITERS:
        WRITERS[form](tmp_path / form)
    with pytest.raises(ValueError, match=cause):
        own.read(HELD.get(form, tmp_path / form), columns)


def test_what_holds_no_problems_is_refused(tmp_path):
    (tmp_path / "a.parquet").write_text("question,answer")
    causes = ["cannot be read as a Parquet", "if those are splits", "in a list, a frame"]
    for given, cause in zip([tmp_path / "a.parquet", {"train": FRAME}, 7], causes, strict=True):
        with pytest.raises(ValueError, match=cause):
            own.read(given)
