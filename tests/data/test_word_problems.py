import json
import zipfile

import pytest
import word_problems

from tabmath import data, equations
from tabmath.data import builders, files, math23k, svamp

CSV = """Question,Numbers,Equation,Answer
"Ann has number0 pens , and loses number1 of number0 .",12.0 -0.5,- number0 * number1 2.0,13.0
"""


def ids(problems):
    return [int(problem.pid) for problem in problems]


def test_folds_divide_the_set(tmp_path):
    problems = word_problems.generate(53)
    root = word_problems.write_math23k(tmp_path / "math23k", problems).parent
    tests = [data.load("math23k", fold, root) for fold in files.FOLDS]
    assert sum(tests, []) == problems and list(map(len, tests)) == [10, 10, 10, 10, 13]
    parts = [data.load("math23k", f"fold1_{part}", root) for part in files.PARTS]
    assert sorted(ids(sum(parts, []))) == ids(problems) and len(parts[1]) == 5


def test_the_builder_serves_tensorflow_datasets_own_readers(tmp_path):
    problems = word_problems.generate(20)
    sources = math23k.find(word_problems.write_math23k(tmp_path / "set", problems), "fold0")
    builder = builders.Math23k(config="fold0", data_dir=tmp_path / "prepared", sources=sources)
    builder.download_and_prepare()
    questions = [example["question"].decode() for example in builder.as_data_source("test")]
    assert questions == [problem.question for problem in problems[:4]]


def test_the_standard_split_is_rebuilt_from_its_downloads(shared, tmp_path, served, monkeypatch):
    problems = math23k.read(shared / "data/math23k/Math_23K.zip")
    lists = json.loads((shared / "data/math23k/standard_split.json").read_bytes())
    wanted = {*lists["valid"][:50], *lists["test"][:50]}
    few = word_problems.write_math23k(
        tmp_path, [p for p in problems if p.pid in wanted] + problems[:2]
    )
    with zipfile.ZipFile(tmp_path / "Math_23K.zip", "w") as archive:
        archive.write(few / "Math_23K.json", "Math_23K.json")
    (tmp_path / "data").symlink_to(tmp_path)
    (tmp_path / "math23k").mkdir()
    (tmp_path / "math23k/data").symlink_to(shared / "data/sources")
    monkeypatch.setattr(math23k, "_MWPGEN", served)
    monkeypatch.setattr(math23k, "_GRAPH2TREE", served)
    for part in ("valid", "test"):
        found = {problem.pid for problem in data.load("math23k", f"standard_{part}")}
        assert found and found == set(lists[part][: len(found)])


def test_real_math23k(shared):
    paths = math23k.find(shared / "data", "standard")
    fold, standard = (math23k.read_division(paths, name) for name in ("fold1", "standard"))
    assert ids(fold["test"]) == list(range(4633, 9265))
    assert [len(fold[part]) for part in files.PARTS] == [17530, 1000, 4632]
    assert [len(standard[part]) for part in files.PARTS] == [21162, 1000, 1000]


@pytest.mark.parametrize(
    ("dataset", "split", "count"),
    [("mawps", "fold0", 384), ("asdiv", "fold4", 266), ("svamp", "standard", 1000)],
)
def test_real_english_sets(shared, dataset, split, count):
    problems = data.load(dataset, split, shared / "data")
    values = [equations.value(equations.parse(problem.equation)) for problem in problems]
    right = [abs(v - float(p.answer)) < 0.01 for v, p in zip(values, problems, strict=True)]
    assert len(problems) == count and sum(right) > 0.98 * count


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        "Title\n \n" + CSV.replace(",", ";").replace(" ; ", " , "),
        "\ufeff" + CSV.lower().replace("ann", "Ann"),
        CSV.replace("\n", "\r\n,,,\r\n\r\n"),
    ],
)
def test_slots_are_filled(tmp_path, text):
    (tmp_path / "dev.csv").write_bytes(text.encode())
    (problem,) = svamp.read(tmp_path / "dev.csv", "dev")
    assert problem.question == "Ann has 12 pens , and loses -0.5 of 12 ."
    assert problem.equation == "12 - (-0.5) * 2"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CSV.replace("Answer", "Sum"), "columns"),
        (CSV + "Total,,,13\n", "line 3"),
        (CSV.replace(" -0.5", ""), "line 2"),
        (CSV[:-20], "line 2"),
    ],
)
def test_a_damaged_csv_file_is_refused(tmp_path, text, cause):
    (tmp_path / "dev.csv").write_text(text)
    with pytest.raises(ValueError, match=cause):
        svamp.read(tmp_path / "dev.csv", "dev")


@pytest.mark.parametrize("equation", ["+ 1 2 3", "+ 1", "1 + 2"])
def test_an_equation_that_is_no_prefix_tree_is_kept_as_text(tmp_path, equation):
    (tmp_path / "dev.csv").write_text(CSV.replace("- number0 * number1 2.0", equation))
    assert svamp.read(tmp_path / "dev.csv", "dev")[0].equation == equation


def test_one_set_is_not_taken_for_another(shared):
    folder = shared / "data/svamp/cv_asdiv-a"
    assert svamp.find("asdiv", folder, "fold0")["dev"] == folder / "fold0/dev.csv"
    with pytest.raises(ValueError, match="cv_mawps"):
        svamp.find("mawps", folder, "fold0")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"id": "1"}', "object 1"),
        ('{"id": ', "JSON"),
        ('{"id": "7", "original_text": "1", "ans": "1"}' * 2, "id 7"),
    ],
)
def test_a_damaged_math23k_is_refused(tmp_path, text, cause):
    (tmp_path / "Math_23K.json").write_text(text)
    with pytest.raises(ValueError, match=cause):
        data.load("math23k", "fold1", tmp_path)
