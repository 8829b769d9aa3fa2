import json

import pytest

from tabmath import Problem, limits
from tabmath.data import own, table_files, tabmwp
from tabmath.promptpg import prompts, style
from tabmath.reports import results
from tabmath.seq2seq import inputs


@pytest.mark.parametrize(
    ("name", "most"), [("question", 100_000), ("solution", 100_000), ("table", 1_000_000)]
)
def test_a_text_past_its_limit_is_refused_by_its_line(tmp_path, monkeypatch, name, most):
    monkeypatch.setattr(limits, "LARGE_TABLE_CHARACTERS", 1_000_000)
    records = [{"question": "?", "answer": "1", name: "x" * size} for size in (most, most + 1)]
    (tmp_path / "long.jsonl").write_text("\n".join(map(json.dumps, records)))
    with pytest.raises(ValueError, match=f"line 2: The {name} has .* the limit is {most:,}"):
        own.read(tmp_path / "long.jsonl")


def test_one_wide_row_cannot_swell_a_long_table():
    with pytest.raises(ValueError, match="cells; the limit is 1,000,000"):
        _ = Problem("?", table="|" * 200_000 + "\na" * 200_000).rows


@pytest.mark.parametrize(
    "read",
    [
        own.read,
        results.read,
        table_files.read,
        lambda path: tabmwp.files.find(path.parent, "", path.name),
    ],
)
def test_a_huge_file_is_refused_unread(tmp_path, read):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)  # Sparse, so it takes no room.
    with pytest.raises(ValueError, match="huge.json has 1,000,000,001 bytes"):
        read(tmp_path / "huge.json")


@pytest.mark.parametrize(
    "use",
    [
        lambda problem: problem.rows,
        lambda problem: problem.columns,
        Problem.image,
        prompts.problem_block,
        lambda problem: prompts.abridged(problem, bool),
        lambda problem: style.Style(template=lambda _, asked: asked.table).text([], problem),
        inputs.unifiedqa,
        inputs.tapex,
    ],
)
def test_only_the_solver_takes_a_large_table(use):
    problem = Problem("?", table="Pen | 1200\n" * 100_000)
    with pytest.raises(ValueError, match="1,100,000 characters; the limit is 1,000,000 for a"):
        use(problem)
