"""Adding an operator's record is all that it takes."""

import dataclasses
from pathlib import Path

import pytest
import table_trees

from tabmath import Problem, lbf
from tabmath.domains.tables import operators, search
from tabmath.domains.tables.domain import Tables
from tabmath.lbf import buffer


@pytest.fixture(autouse=True)
def remainder(monkeypatch):
    record = dataclasses.replace(
        operators.OPERATORS["/"],
        name="remainder",
        function=lambda a, b: a._replace(value=a.value % b.value) if b.value else None,
        wording="what is left of {} after groups of {}",
        search=(operators.Step.PAIR,),
    )
    monkeypatch.setitem(operators.OPERATORS, record.name, record)


def test_it_is_searched_run_worded_and_decoded():
    example = table_trees.read("Pens are boxed by 7. How many that were sold are left?", answer="2")
    tree, _ = search.simplest_trees(example)[0]
    solution = example.solution(tree, 1)
    assert (solution.answer, solution.expression) == (
        "2",
        "what is left of (Sold for Pen) after groups of 7",
    )
    assert Tables().network(words=9).signatures[tree[0]] == (operators.NUMBER,) * 3


@pytest.mark.slow
def test_a_stored_solver_keeps_its_own_operators():
    solver = lbf.Solver.load(Path(__file__).parents[3] / "experiments/checkpoints/tabmwp")
    assert (
        solver.solve(Problem("How many mops were sold?", table=table_trees.SHOP))[0].answer == "3"
    )


def test_the_buffer_holds_tokens_past_a_byte():
    assert buffer.seeded(buffer.empty(1, 1, 3), [[(200, 300, 301)]]).trees.tolist() == [
        [[200, 300, 301]]
    ]
