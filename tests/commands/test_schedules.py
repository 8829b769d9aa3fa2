import json

import pytest

from tabmath import lbf
from tabmath.commands import cli, train_lbf


@pytest.fixture(scope="module")
def start():
    return lbf.Solver.load("math23k_small")


def schedule(size, start, *arguments):
    found = train_lbf._schedule(cli.parse(train_lbf, arguments), size, start)
    return found["epochs"], found["batch_size"]


@pytest.mark.parametrize(
    ("size", "from_nothing", "from_a_solver"),
    [(108, (60, 64), (16, 16)), (2000, (32, 64), (16, 32)), (20_000, (16, 64), (16, 64))],
)
def test_a_small_set_gets_more_steps(start, size, from_nothing, from_a_solver):
    assert (schedule(size, None), schedule(size, start)) == (from_nothing, from_a_solver)


def test_a_given_batch_size_is_made_up_for_with_epochs(start):
    assert schedule(108, start, "--batch_size=64") == (60, 64)


def test_a_run_that_has_begun_keeps_its_schedule(start, tmp_path):
    stored = {"format": 1, "settings": {"epochs": 60, "batch_size": 64}}
    (tmp_path / "run.json").write_text(json.dumps(stored))
    (tmp_path / "metrics.jsonl").touch()
    naming = f"--ckpt_root={tmp_path.parent}", f"--label={tmp_path.name}"
    assert schedule(108, start, *naming) == (60, 64)
