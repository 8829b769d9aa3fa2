"""Kills each trainer at random moments, and checks that it ends with an unbroken run's weights.

The runs are the tests' small ones, with more epochs. Needs PyTorch, and `PYTHONPATH=tests`.
"""

import random
import subprocess
import tempfile
import time
from pathlib import Path

import small_runs
from absl import app, flags
from fake_server import FakeServer

from tabmath.training import checkpointer, checkpoints

KILLS = flags.DEFINE_integer("kills", 20, "For each trainer.")
COMMANDS = flags.DEFINE_list("commands", list(small_runs.FLAGS), "The trainers.")
EPOCHS = {"train-promptpg": 400, "train-lbf": 200, "train-seq2seq": 200}


def trial(command, folder, url, draw):
    def start(label):
        more = [f"--epochs={EPOCHS[command]}", f"--label={command}-{label}"]
        more += [f"--cache_dir={label}"] * (command == "train-promptpg")  # So it pays for its own.
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return small_runs.start(command, url, *more, folder=folder, **quiet)

    def stored(label):
        return folder / "runs" / f"{command}-{label}"

    def wait_for_progress(process, label):
        path, began = stored(label) / "metrics.jsonl", time.monotonic()
        size = path.stat().st_size if path.exists() else 0
        while process.poll() is None and (not path.exists() or path.stat().st_size <= size):
            time.sleep(0.005)
        return time.monotonic() - began

    whole = start("whole")
    wait_for_progress(whole, "whole")
    began = time.time()
    small_runs.finish(whole)
    training = (stored("whole") / checkpointer.LATEST).stat().st_mtime - began

    steps, starting = [], None
    for kill in range(KILLS.value):
        process = start("killed")
        if kill % 4 == 3:  # While it starts up and resumes.
            time.sleep(draw.uniform(0, starting))
        else:
            starting = wait_for_progress(process, "killed")
            time.sleep(draw.uniform(0, training / KILLS.value))
        process.kill()
        if process.wait() == 0:
            raise SystemExit(f"{command} ended before kill {kill + 1}; give it more epochs.")
        steps.append(len((stored("killed") / "metrics.jsonl").read_bytes().splitlines()))
    small_runs.finish(start("killed"))
    ends = (
        checkpoints.load(stored(label) / checkpointer.LATEST)[0] for label in ("whole", "killed")
    )
    same = len(set(map(checkpoints.digest, ends))) == 1
    print(
        f"{command}: killed at lines {steps} of its metrics; the same weights: {same}", flush=True
    )
    return same


def main(_):
    with tempfile.TemporaryDirectory() as folder, FakeServer() as server:
        server.respond, draw = small_runs.respond, random.Random(0)
        small_runs.write_inputs(Path(folder))
        same = [trial(command, Path(folder), server.url, draw) for command in COMMANDS.value]
    return 0 if all(same) else 1


if __name__ == "__main__":
    app.run(main)
