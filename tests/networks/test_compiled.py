import functools
import sqlite3

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from tabmath import lbf
from tabmath.networks import compiled
from tabmath.networks.gts import Gts

X = np.arange(6, dtype=np.float32).reshape(2, 3)


@pytest.fixture
def scaled():
    """It counts the times that it is traced."""

    @functools.partial(jax.jit, static_argnums=0)
    def function(factor, parts):
        function.traces += 1
        return factor * parts["x"], parts["x"].sum()

    function.traces = 0
    return function


def in_a_new_run(folder, function, *arguments):
    function.clear_cache()
    with compiled.kept_in(folder):
        return compiled.call(function, *arguments)


def test_a_later_run_does_not_trace(scaled, tmp_path):
    for x in (X, X + 1):
        product, total = in_a_new_run(tmp_path, scaled, 2, {"x": x})
        assert (product == 2 * x).all() and total == x.sum()
    assert scaled.traces == 1


def test_whatever_changes_the_program_changes_its_key(scaled, tmp_path, monkeypatch):
    for factor, x in [(2, X), (3, X), (2, X.T), (2, X.astype(np.int32)), (2.5, X.astype(np.int32))]:
        product, _ = in_a_new_run(tmp_path, scaled, factor, {"x": x})
        assert product.dtype == (factor * jnp.asarray(x)).dtype and (product == factor * x).all()
    with jax.default_matmul_precision("highest"):
        in_a_new_run(tmp_path, scaled, 2, {"x": X})
    monkeypatch.setattr(compiled, "_sources", lambda: "another release")
    in_a_new_run(tmp_path, scaled, 2, {"x": X})
    assert scaled.traces == 7


def test_networks_that_differ_in_any_field_have_their_own_programs(tmp_path):
    layers = jax.jit(lambda model, x: model.layers * x, static_argnums=0)
    for count in (1, 2):
        assert (in_a_new_run(tmp_path, layers, Gts(5, 1, layers=count), X)[0] == count * X).all()


@pytest.mark.parametrize("fault", ["no database", "a newer format", "no folder"])
def test_a_cache_that_cannot_be_used_costs_no_answer(scaled, tmp_path, caplog, fault):
    path = tmp_path / "programs.sqlite"
    if fault == "a newer format":
        (database := sqlite3.connect(path)).execute("PRAGMA user_version = 999")
        database.close()
    else:
        path.write_text("Something else. " * 20)
    folder = path if fault == "no folder" else tmp_path
    assert (in_a_new_run(folder, scaled, 2, {"x": X})[0] == 2 * X).all()
    assert "is not kept" in caplog.text


def test_a_solver_gives_the_same_answers_from_kept_programs(tmp_path):
    solver, question = (
        lbf.Solver.load("english_small"),
        "Ann has 12 pens and loses 5. How many are left?",
    )
    expected = solver.solve(question)
    for _ in range(2):
        with compiled.kept_in(tmp_path):
            assert solver.solve(question) == expected
