"""Runs on tables that format 1 left unfinished. See fixtures/write_unfinished_tables.py."""

import dataclasses
import shutil
from pathlib import Path

import numpy as np
import pytest
from table_trees import names

from tabmath import data, lbf
from tabmath.commands import cli
from tabmath.domains.tables import synthetic
from tabmath.lbf import carrying, loop
from tabmath.training import checkpointer, checkpoints, metrics

FIXTURES = Path(__file__).parents[1] / "fixtures"
FLAGS = ["--data_file=tables.jsonl", "--embedding_size=8", "--hidden_size=16", "--min_count=1"]
FLAGS += ["--synthetic_number=40", "--batch_size=14", "--epochs=3", "--cache_dir=cache"]
RUN = Path("runs/tables")


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """Puts the run in place as it stood in that epoch."""
    monkeypatch.chdir(tmp_path)
    shutil.unpack_archive(FIXTURES / "format1.zip")
    shutil.unpack_archive(FIXTURES / "format1_unfinished_tables.zip")
    return lambda epoch: Path(f"in_epoch_{epoch}").rename(RUN)


def take_over(start=None, problems=None, **changes):
    solver = lbf.Solver.load(RUN if (RUN / "solver.safetensors").exists() else "in_epoch_2")
    settings = lbf.TrainSettings(**solver.settings | changes)
    problems = problems or data.files.hold_out(data.own.read("tables.jsonl"))["train"]
    return carrying.take_over(RUN, problems, settings, start)


def weights(params):
    return np.asarray(params["params"]["leaf"]["kernel"])


@pytest.mark.slow
def test_it_goes_on_from_its_weights_and_can_be_stopped_again(stored, monkeypatch):
    stored(2)
    first, (arrays, metadata) = metrics.read(RUN), checkpoints.load(RUN / checkpointer.LATEST)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(loop._Trainer, "take_step", lambda *_: 1 / 0)
        cli.run("train-lbf", [*FLAGS, "--label=tables"])
    now, stands = checkpoints.load(RUN / checkpointer.LATEST)
    assert all((weights(now[name]) == weights(arrays[name])).all() for name in ("params", "best"))
    assert stands["progress"]["step"] == metadata["progress"]["step"]
    assert stands["progress"]["epoch"] == 1 and stands["progress"]["place"] > 0
    assert np.isfinite(now["buffer"]["scores"]).any(1).sum() > 40

    cli.run("train-lbf", [*FLAGS, "--label=tables"])
    lines = metrics.read(RUN)
    assert lines[:1] == first and [line["epoch"] for line in lines] == [1, 2, 3]
    assert lines[2]["loss"] < lines[0]["loss"] and (RUN / "report.html").exists()
    cli.run("train-lbf", [*FLAGS, "--label=tables"])
    assert metrics.read(RUN) == lines


def test_its_checkpoint_is_kept_and_gives_the_same_start_again(stored):
    stored(2)
    contents = (RUN / checkpointer.LATEST).read_bytes()
    first, again = take_over(), take_over()
    assert (RUN / carrying.EARLIER).read_bytes() == contents
    assert first[2:] == again[2:] and first.epoch == 1
    assert (weights(first.best_params) == weights(lbf.Solver.load(RUN).params)).all()
    assert (weights(first.best_params) != weights(first.solver.params)).any()


def test_in_its_first_epoch_it_starts_again_and_says_so(stored, caplog):
    stored(1)
    assert take_over() is None and "first epoch again" in caplog.text
    assert (RUN / carrying.EARLIER).exists() and not (RUN / checkpointer.LATEST).exists()


def test_unless_the_solver_that_it_began_from_gives_the_vocabulary(stored):
    stored(1)
    arrays, _ = checkpoints.load(RUN / checkpointer.LATEST)
    carried = take_over(start=lbf.Solver.load("in_epoch_2"))
    assert (carried.step, carried.epoch) == (3, 0)
    assert (weights(carried.solver.params) == weights(arrays["params"])).all()


def test_another_run_leaves_it_alone(stored):
    stored(2)
    with pytest.raises(ValueError, match="hidden_size"):
        take_over(hidden_size=32)
    with pytest.raises(ValueError, match="other problems"):
        take_over(problems=[dataclasses.replace(data.own.read("tables.jsonl")[0], question="Who?")])
    assert (RUN / checkpointer.LATEST).exists() and not (RUN / carrying.EARLIER).exists()


def test_synthetic_trees_are_put_into_its_tokens(stored):
    domain, made = lbf.Solver.load("in_epoch_2").domain, synthetic.generate(60)
    trees = {id(each.problem): names(each, each.gold_tree) for each in made}
    adopted = domain.adopted(made)
    assert 30 < len(adopted) < len(made)
    assert all(names(each, each.gold_tree) == trees[id(each.problem)] for each in adopted)
