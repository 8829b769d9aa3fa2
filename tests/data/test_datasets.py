import json
import re
from fractions import Fraction

import pytest
from PIL import Image

from tabmath import Problem, answers, data
from tabmath.data import sample, statistics, tabmwp


def write_split(folder, problems, split="dev"):
    folder.mkdir(exist_ok=True)
    path = folder / f"problems_{split}.json"
    path.write_text(json.dumps({problem.pid: problem.to_record() for problem in problems}))
    return path


def test_builder_keeps_every_problem_in_order(tmp_path, sample):
    write_split(tmp_path / "tabmwp", sample)
    assert data.load("tabmwp", "dev", tmp_path) == sample
    assert data.load("tabmwp", "dev", tmp_path / "tabmwp") == sample


def test_an_edited_file_is_read_again(tmp_path, sample):
    for problems in (sample[:3], sample[3:6]):
        write_split(tmp_path, problems)
        assert data.load("tabmwp", "dev", tmp_path) == problems


def test_own_images_are_used(tmp_path, sample):
    write_split(tmp_path, sample[:2])
    (tmp_path / "tables").mkdir()
    Image.new("RGB", (5, 4)).save(tmp_path / "tables" / f"{sample[0].pid}.png")
    own, drawn = (problem.image().size for problem in data.load("tabmwp", "dev", tmp_path))
    assert own == (5, 4) != drawn


def test_downloads_once(tmp_path, served, monkeypatch, sample):
    path = write_split(tmp_path, sample[:5])
    monkeypatch.setitem(tabmwp.URLS, "dev", f"{served}/{path.name}")
    assert data.load("tabmwp", "dev") == sample[:5]
    path.unlink()
    assert data.load("tabmwp", "dev") == sample[:5]


def test_failed_download_suggests_data_root(served, monkeypatch):
    monkeypatch.setitem(tabmwp.URLS, "dev", f"{served}/missing.json")
    with pytest.raises(ValueError, match="--data_root"):
        data.load("tabmwp", "dev")


def test_train_answers_is_rebuilt_from_its_source(shared, tmp_path, served, monkeypatch):
    (tmp_path / "train.jsonl").symlink_to(shared / "data/sources/tabmwp_train.jsonl")
    monkeypatch.setitem(tabmwp.URLS, "train_answers", f"{served}/train.jsonl")
    rebuilt = data.load("tabmwp", "train_answers")
    expected = tabmwp.read(shared / "data/tabmwp/problems_train_answers.json")
    assert len(rebuilt) > 10 and rebuilt == expected[: len(rebuilt)]


def test_real_split_comes_through_whole(shared):
    records = json.loads((shared / "data/tabmwp/problems_dev1k.json").read_bytes())
    problems = data.load("tabmwp", "dev1k", shared / "data")
    assert [problem.pid for problem in problems] == list(records)
    for problem in problems:
        record = records[problem.pid]
        assert (problem.table, problem.solution) == (record["table"], record["solution"])
        assert list(problem.columns.items()) == list(record["table_for_pd"].items())
        assert (len(problem.rows), len(problem.rows[0])) == (
            record["row_num"],
            record["column_num"],
        )


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (None, "no problems_dev.json"),
        ('{"1": ', "not valid JSON"),
        ("[]", "maps ids to problems"),
        ('{"7": {"question": "?"}}', "problem 7.*answer"),
        ('{"7": {"answer": "1"}}', "problem 7.*question"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, contents, cause):
    if contents:
        (tmp_path / "problems_dev.json").write_text(contents)
    with pytest.raises(ValueError, match=cause):
        data.load("tabmwp", "dev", tmp_path)


def test_sample_is_seeded_and_has_no_repeats():
    splits = sample.generate()
    assert splits == sample.generate() != sample.generate(1)
    problems = [problem for split in splits.values() for problem in split]
    assert len({(p.question, p.table) for p in problems}) == len(problems) == 700
    assert len({re.sub(r"[A-Z]\w+|\d+", "", p.solution)[:12] for p in problems}) >= 8


def test_sample_solutions_add_up(sample):
    for problem in sample:
        for terms, result in re.findall(r"(\d[\d. +×/-]*) = (-?[\d.]*\d)", problem.solution):
            terms = terms.split(". ")[-1].split()
            total = Fraction(terms[0])
            for sign, term in zip(terms[1::2], map(Fraction, terms[2::2]), strict=True):
                total = {
                    "+": total + term,
                    "-": total - term,
                    "×": total * term,
                    "/": total / term,
                }[sign]
            assert total == Fraction(result)
        if not problem.choices:
            assert answers.is_correct(problem.solution, problem.answer)


def test_statistics():
    table = "a | b\n1 | 2\n3 | 4"
    described = statistics.describe(
        [Problem("How many?", "1", table, "T"), Problem("Is it so big?", "no", "a", choices=["no"])]
    )
    assert (
        described["Multiple-choice problems"] == described["Different tables with a title"] == "1"
    )
    assert described["Cells in a table (mean/max)"] == "3.5/6"
    assert described["Words per question (mean/max)"] == "3.0/4"
    assert described["Words per solution (mean/max)"] == "-"


def test_gsm8k(shared):
    problems = data.load("gsm8k", "test", shared / "data")
    assert (len(problems), problems[0].answer, problems[0].pid) == (1319, "18", "test-1")
    assert not any("<<" in each.solution or "#" in each.answer for each in problems)
