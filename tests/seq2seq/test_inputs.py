import pytest

from tabmath import Problem, seq2seq
from tabmath.seq2seq import inputs


def test_each_models_text():
    table = "Day | Sold\nMonday | 12\nFriday | 7"
    problem = Problem("Which?", None, table, "Pens", ["Monday", "Friday"], unit="days")
    asked = "Which? (Unit: days) (A) Monday (B) Friday"
    assert (
        inputs.unifiedqa(problem) == rf"Pens \n Day | Sold \n Monday | 12 \n Friday | 7 \n {asked}"
    )
    assert inputs.tapex(problem) == (
        f"{asked.lower()} col : day | sold row 1 : monday | 12 row 2 : friday | 7"
    )
    assert inputs.unifiedqa(Problem("Why?")) == "Why?" and inputs.tapex(Problem("Why?")) == "why?"


@pytest.mark.parametrize("name", ["unifiedqa", "tapex"])
def test_tables_are_cut_by_whole_rows_and_questions_never(tiny_seq2seq, name):
    model, write = seq2seq.Model.pretrained(tiny_seq2seq[name]), getattr(inputs, name)
    lines = ["Day | Sold", *(f"Monday | {n}" for n in range(900))]
    problem = Problem("How many were sold on the last day?", table="\n".join(lines))
    for limit in (3, 60, 61, 200):
        (given,) = model.read([problem], limit)
        kept = 900 + (name == "unifiedqa") - given.rows_cut
        assert given.text == write(problem, kept) and "last day?" in given.text
        assert len(given.tokens) <= limit or not kept
        assert len(model.tokenizer.encode(write(problem, kept + 1))) > limit
    with pytest.raises(ValueError, match="even without its table"):
        model.read([Problem("Why? " * 600)])
