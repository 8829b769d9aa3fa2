import json
from pathlib import Path

import numpy as np
import pytest
from command_line import error_of

from tabmath import seq2seq
from tabmath.commands import cli
from tabmath.seq2seq import loop, steps
from tabmath.seq2seq.batches import Batches
from tabmath.training import metrics


def test_an_epoch_has_each_problem_once_in_batches_of_about_the_size():
    rng = np.random.default_rng(0)
    sources = [[n] * int(rng.gamma(4, 25) + 20) for n in range(1, 2001)]
    batches = Batches(sources, [[7] * rng.integers(2, 9) for _ in sources], 0, 32, parts=2)
    laid = [batches.lay_out(rows) for rows in batches.plan(rng)]
    tokens = np.stack([batch.source.tokens for batch in laid])
    assert np.bincount(tokens.ravel())[1:].tolist() == list(map(len, sources))
    assert 30 < 2000 / len(laid) < 35 and np.mean(tokens > 0) > 0.88
    small = Batches(sources, [[7]] * 2000, 0, 8, parts=8)
    assert {sum(map(len, rows)) for rows in small.plan(rng)} == {8}


@pytest.fixture
def flags(tiny_seq2seq, tmp_path, monkeypatch):
    """For questions whose answer is their last word."""
    monkeypatch.chdir(tmp_path)
    days = ["Monday", "Friday"]
    for name, numbers in (("pool", range(100)), ("test", range(100, 120))):
        rows = [f"Is day {n} {days[n % 2]},{days[n % 2]}" for n in numbers]
        Path(f"{name}.csv").write_text("\n".join(["question,answer", *rows]))
    files = ["--data_file=pool.csv", "--test_file=test.csv", "--max_tokens=8"]
    small = ["--epochs=14", "--batch_size=16", "--lr=0.02", "--seed=0"]
    return [f"--model_config={tiny_seq2seq['unifiedqa']}", *files, *small]


def results_of(label):
    return json.loads(Path("runs", label, "results.json").read_text())


@pytest.mark.slow
def test_fine_tuning_learns_and_resumes_exactly(flags, monkeypatch):
    cli.run("evaluate", [*flags[:4], "--label=before"])
    cli.run("train_seq2seq", [*flags, "--label=whole"])
    cli.run("evaluate", ["--ckpt=runs/whole", "--label=after"])
    cli.run("evaluate", ["--flagfile=runs/before/flags.cfg", "--label=again"])
    assert results_of("again")["results"] == results_of("before")["results"]
    assert "training problems too" in error_of(
        "evaluate", "--ckpt=runs/whole", "--test_file=pool.csv"
    )
    assert results_of("before")["acc"] < 20 and results_of("whole")["acc"] > 90
    assert results_of("after")["results"] == results_of("whole")["results"]

    step, taken = steps.train_step, []

    def interrupted(*arguments):
        taken.append(1)
        if len(taken) in (3, 40):
            raise KeyboardInterrupt
        return step(*arguments)

    monkeypatch.setattr(steps, "train_step", interrupted)
    for seconds in (0, 999):
        monkeypatch.setattr(loop._Trainer, "seconds_between_checkpoints", seconds)
        assert error_of("train_seq2seq", *flags, "--label=broken") == 130
    cli.run("train_seq2seq", [*flags, "--label=broken"])
    whole, broken = (Path("runs", name) for name in ("whole", "broken"))
    assert (whole / "seq2seq.safetensors").read_bytes() == (
        broken / "seq2seq.safetensors"
    ).read_bytes()
    assert [m["loss"] for m in metrics.read(whole)] == [m["loss"] for m in metrics.read(broken)]
    assert "lr: was 0.02" in error_of("train_seq2seq", *flags, "--label=whole", "--lr=0.1")
    assert seq2seq.Model.load(whole).answer([]) == []


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ("--test_file=pool.csv", "training problems too"),
        ("--accumulation_steps=17", "no 17 parts"),
        ("--epochs=0", "epochs"),
        ("--valid_number=999", "valid_number"),
        ("--max_tokens=9999", "max_tokens"),
    ],
)
def test_mistakes_are_named_before_any_work(flags, wrong, cause):
    assert cause in error_of("train_seq2seq", *flags, wrong) and not Path("runs").exists()


def test_another_architecture_is_refused(flags, tiny_bert):
    assert "'t5' or 'bart'" in error_of("train_seq2seq", *flags, f"--model_config={tiny_bert}")
