import dataclasses
import json

import people_tables
import pytest

from tabmath import Problem, data
from tabmath.data import splits, tatqa, wtq


@pytest.fixture
def root(tmp_path):
    return people_tables.write(tmp_path / "sets")


def test_wtq_trains_on_what_the_tuning_part_leaves(root):
    parts = splits.Source("wtq", str(root)).train_tuning_and_test()
    assert [[problem.pid for problem in part] for part in parts] == [
        [f"nt-{number}" for number in range(8)],
        [f"nt-{number}" for number in range(8, 12)],
        [f"nu-{number}" for number in range(4)],
    ]
    with pytest.raises(ValueError, match="valid is held out"):
        splits.Source("wtq", str(root), train_split="valid").train_tuning_and_test()


def test_wtq_undoes_its_escapes(root):
    train, test = (data.load("wtq", split, root / "wtq") for split in ("train", "test"))
    assert train[0].rows[:3] == [
        ["Team", "Home town", "Wins"],
        ["Owls", "Ada ¦ Bay", "1,200"],
        ["Foxes", "C:\\new", "7"],
    ]
    assert [p.answer for p in test] == ["Owls", "Foxes | Bees", "3 teams", "Ada ¦ Bay"]
    assert (train[2].canonical_answer, test[2].canonical_answer) == (None, "3.0")
    assert (train, test) == (wtq.load(root, "train"), wtq.load(root, "test"))


def test_a_record_has_a_canonical_answer_only_if_the_problem_does():
    assert "canonical_answer" not in Problem("How many?", "3").to_record()
    problem = Problem("How many?", "3 teams", canonical_answer="3.0")
    assert Problem.from_record(problem.to_record()) == problem


def test_tatqa_holds_out_a_fifth_of_the_tables(root):
    train, tuning, test = splits.Source("tatqa", str(root)).train_tuning_and_test()
    assert (len(train), len(tuning), len(test)) == (8 * 4, 2 * 3, 2 * 2)
    assert not {p.table for p in train} & {p.table for p in tuning}
    assert [p.answer for p in train[2:4]] == ["(12) | (9)", "2"]
    assert [(p.answer, p.ans_type) for p in test[:2]] == [
        ("50", "tatqa_number"),
        ("41.67", "tatqa_percent"),
    ]
    assert test[0].rows == [
        ["", "2019", "2018"],
        ["Net sales", "$ 170", "$120"],
        ["Tax", "(12)", "(9)"],
    ]
    written = json.dumps([problem.to_record() for problem in train])
    assert "HIDDEN" not in written and "million" not in written


def test_both_are_downloaded_without_a_folder(root, served, monkeypatch):
    people_tables.write_tatqa(root / "published/dataset_raw")
    monkeypatch.setattr(wtq, "_WTQ", f"{served}/sets/wtq")
    monkeypatch.setattr(tatqa, "_TATQA", f"{served}/sets/published")
    assert data.load("wtq", "train") == wtq.load(root, "train")
    assert data.load("tatqa", "valid") == tatqa.load(root, "valid")


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("wtq/data/training.tsv", "", "has no column id"),
        ("wtq/data/training.tsv", f"{people_tables.HEADER}\nnt-0\twho?", "question 1: it needs 4"),
        ("wtq/data/training.tsv", f"{people_tables.HEADER}\n0\twho?\t../a.csv\tB", "a table such"),
        ("wtq/csv/200-csv/0.tsv", None, "There is no csv/200-csv/0.tsv"),
        ("tatqa/tatqa_dataset_dev.json", "[{", "is not valid JSON"),
        ("tatqa/tatqa_dataset_dev.json", '[{"table": []}]', "is not a list of tables"),
    ],
)
def test_a_faulty_file_is_named(root, name, contents, message):
    (root / name).unlink() if contents is None else (root / name).write_text(contents)
    with pytest.raises(ValueError, match=message):
        data.load(name.split("/")[0], "train", root)


def test_more_sets_and_files_follow_the_main_set(root):
    asked = {"question": "Who is captain?", "table": "Team | Wins\nOwls | 3", "choices": "Al|Jo"}
    records = [asked, asked | {"answer": None}, asked | {"answer": "Jo"}]
    (file := root / "more.jsonl").write_text("\n".join(map(json.dumps, records)))
    source = splits.Source("wtq", str(root))
    own_train, own_tuning, _ = source.train_tuning_and_test()
    train, tuning = splits.More(("tatqa",), (str(file),)).added(source, own_train, own_tuning)
    assert train == own_train + tatqa.load(root, "train")
    assert tuning[:-3] == own_tuning + tatqa.load(root, "valid")
    assert [problem.answer for problem in tuning[-3:]] == [None, None, "Jo"]

    with pytest.raises(ValueError, match="It has no answer"):
        data.own.read(file)
    for more, message in [
        (splits.More(("wtq",)), "is the --dataset already"),
        (splits.More(("tatqaa",)), "not 'tatqaa'"),
        (splits.More(None, (str(file),)), "is the --test_file"),
    ]:
        with pytest.raises(ValueError, match=message):
            more.added(dataclasses.replace(source, test_file=str(file)), [], [])


def test_the_published_files_give_the_published_sizes(shared):
    sizes = [len(wtq.load(shared / "data", split)) for split in ("train", "valid", "test")]
    assert sizes == [11_321, 2_831, 4_344]
