"""Each trainer on several devices and hosts, with a full disk, and with a damaged checkpoint."""

import json
import shutil
import socket
import subprocess
from pathlib import Path

import numpy as np
import pytest
import small_runs
from command_line import error_of
from fake_server import FakeServer
from jax.flatten_util import ravel_pytree

from tabmath.commands import cli
from tabmath.training import checkpoints, metrics
from tabmath.training.checkpointer import LATEST, PREVIOUS

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def model():
    with FakeServer() as server:
        server.respond = small_runs.respond
        yield server


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trainers")
    small_runs.write_inputs(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        yield folder


@pytest.fixture(scope="module", params=small_runs.FLAGS)
def command(request, home, model):
    """Its run on one device is in runs/whole."""
    shutil.rmtree("runs", ignore_errors=True)
    cli.run(request.param, small_runs.flags(request.param, model.url, "--label=whole"))
    return request.param


def unfinished(source, target):
    """A copy of a run, as it was at its last checkpoint but one."""
    folder = Path(shutil.copytree(source, target))
    (folder / PREVIOUS).replace(folder / LATEST)
    (folder / "results.json").unlink()
    return folder


def weights(path):
    tree, _ = checkpoints.load(path)
    return ravel_pytree(tree.get("state", tree)["params"])[0]


def assert_same_training(folder, rounding=0.0):
    """Weights may differ by a little of what the last interval changed them by."""
    whole, _ = folders = Path("runs/whole"), Path(folder)
    apart, moved = (
        np.linalg.norm(weights(whole / LATEST) - weights(other))
        for other in (Path(folder, LATEST), whole / PREVIOUS)
    )
    assert moved > 0 and apart <= 20 * rounding * moved
    expected, found = ([line["loss"] for line in metrics.read(each)] for each in folders)
    assert found == pytest.approx(expected, rel=rounding)
    expected, found = (json.loads((each / "results.json").read_bytes())["acc"] for each in folders)
    assert found == expected


def test_eight_devices_train_as_one_and_one_resumes_their_run(command, model):
    small_runs.finish(small_runs.start(command, model.url, "--label=eight", devices=8))
    assert_same_training("runs/eight", 1e-3)
    moved = unfinished("runs/eight", "runs/moved")
    cli.run(command, small_runs.flags(command, model.url, "--label=moved"))
    assert_same_training(moved, 1e-3)


def on_two_hosts(command, model, *more, **options):
    with socket.create_server(("127.0.0.1", 0)) as free:
        flags = [f"--coordinator_address=127.0.0.1:{free.getsockname()[1]}", "--num_processes=2"]
    flags += ["--process_id={}", "--ckpt_root=runs/host{}", "--cache_dir=runs/host{}/cache", *more]
    return [
        small_runs.start(command, model.url, *(flag.format(n) for flag in flags), **options)
        for n in range(2)
    ]


def test_two_hosts_with_no_shared_disk_resume_one_devices_run(command, model):
    first = unfinished("runs/whole", "runs/host0/run")
    model.requests.clear()
    small_runs.finish(*on_two_hosts(command, model, "--label=run"))
    assert_same_training(first, 1e-3)
    assert "process_id" not in (first / "flags.cfg").read_text()
    prompts = [request.prompt for request in model.requests]
    if command == "train-promptpg":
        assert len(set(prompts)) > 0.9 * len(prompts)  # The hosts share out the calls.


def test_hosts_with_different_jobs_both_stop(home, model):
    hosts = on_two_hosts(
        "train-promptpg", model, "--label=odd", "--seed={}", stderr=subprocess.PIPE
    )
    errors = [host.communicate(timeout=200)[1] for host in hosts]
    assert all(host.returncode for host in hosts) and b"different settings" in b"".join(errors)


def test_a_cut_off_checkpoint_costs_one_interval(command, model, caplog):
    folder = Path(shutil.copytree("runs/whole", "runs/cut"))
    flags = small_runs.flags(command, model.url, "--label=cut")
    (folder / LATEST).write_bytes((folder / LATEST).read_bytes()[:-100])
    cli.run(command, flags)
    assert "resuming from the checkpoint before it" in caplog.text
    assert_same_training(folder)

    (folder / PREVIOUS).unlink()
    (folder / LATEST).write_bytes(b"")
    assert "Delete it" in error_of(command, *flags)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_costs_one_interval(command, model):
    folder = unfinished("runs/whole", "runs/full")
    before, flags = (folder / LATEST).read_bytes(), small_runs.flags(command, model.url)
    (folder / f".{LATEST}.partial").symlink_to("/dev/full")
    message = error_of(command, *flags, "--label=full")
    assert "No space left" in message and LATEST in message and "same command resumes" in message
    assert (folder / LATEST).read_bytes() == before
    cli.run(command, [*flags, "--label=full"])
    assert_same_training(folder)


def test_two_runs_at_once_share_one_cache(home, model):
    command, shared = "train-promptpg", "--cache_dir=together"
    small_runs.finish(*(small_runs.start(command, model.url, shared, f"--label={n}") for n in "ab"))
    model.requests.clear()
    cli.run(command, small_runs.flags(command, model.url, shared, "--label=c"))
    assert not model.requests
    assert len({Path("runs", name, "selector.safetensors").read_bytes() for name in "abc"}) == 1
