"""What a user waits for, in turn with another checkout and on the same solver files.

git worktree add ../before COMMIT
python experiments/benchmarks/beside_release.py --before=../before --data_root=DIR
"""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import measuring
import numpy as np
import workloads
from absl import app, flags

from tabmath import data

BEFORE = flags.DEFINE_string("before", None, "The other checkout.", required=True)
PARTS = flags.DEFINE_list("parts", "solve,solve_many,train-lbf", "Which to run.")
DATA_ROOT = flags.DEFINE_string("data_root", None, "For solve_many: a folder that holds TabMWP.")
REPEATS = flags.DEFINE_integer("repeats", 3, "Of each solve; the best counts.", lower_bound=1)
ENGLISH = ["--question=Ann has 12 pens and loses 5. How many are left?"]
CHINESE = ["--question=一本书有240页，已经看了35%，还剩多少页？"]
TABLE = ["--question=What do 3 pens cost?", "--table=prices.csv"]
# For each solver of the first release: what it is asked, and today's solvers for that.
ASKED = {
    "english": (ENGLISH, ["english", "english_small"]),
    "math23k": (CHINESE, ["math23k", "math23k_small"]),
    "tabmwp": (TABLE, ["tabmwp", "tables"]),
}
NOW = Path(__file__).resolve().parents[2]
IN_A_CALL, FIRST_CALLS, CALLS = 200, 2, 8  # The first ones compile, and are not timed.
# For each line of problems, it prints the seconds that they take and how many it gets right.
SOLVING = """
import json, sys, time
from tabmath import Problem, lbf
solver = lbf.Solver.load(sys.argv[1])
for line in sys.stdin:
    problems = [Problem.from_record(record) for record in json.loads(line)]
    start = time.perf_counter()
    found = solver.solve_many(problems)
    seconds = time.perf_counter() - start
    right = sum(bool(each) and each[0].answer == p.answer for each, p in zip(found, problems))
    print(seconds, right, flush=True)
"""


def of_checkout(checkout, folder):
    """For a process with that checkout's code, and with bytecode kept as an installed one is."""
    environment = os.environ | {"PYTHONPATH": str(checkout), "PYTHONDONTWRITEBYTECODE": ""}
    return {"cwd": folder, "env": environment}


def run(checkout, solver, command, arguments, folder):
    script = checkout / f"experiments/{command}.py"
    cache = "-".join([command, checkout.name, solver.parents[2].name, solver.name])
    line = [sys.executable, script, *arguments, f"--ckpt={solver}", f"--cache_dir={cache}"]
    subprocess.run(line, check=True, capture_output=True, **of_checkout(checkout, folder))


def time_solve(before, folder):
    """The whole command on one small problem."""
    Path(folder, "prices.csv").write_text("Item,Price\nPen,$1.20\nMop,$12.25\nTape,$2\n")
    for former, (asked, names) in ASKED.items():
        theirs = before / "experiments/checkpoints" / former
        runs = {f"{former}, before": (before, theirs), "the same file now": (NOW, theirs)}
        runs |= {name: (NOW, workloads.CHECKPOINTS / name) for name in names}
        cold, *rounds = (
            [measuring.seconds(run, *each, "solve", asked, folder) for each in runs.values()]
            for _ in range(REPEATS.value + 1)
        )
        warm = [*map(min, zip(*rounds, strict=True))]
        for name, first, best in zip(runs, cold, warm, strict=True):
            print(f"{name}: {best:.2f} s, ratio {warm[0] / best:.1f}; cold, {first:.1f} s")


def time_solve_many(before, folder):
    """On TabMWP's training problems, each of which is met once."""
    problems = data.load("tabmwp", "train_answers", DATA_ROOT.value)
    command = [sys.executable, "-c", SOLVING, before / "experiments/checkpoints/tabmwp"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}

    def call(process, number):
        part = problems[number * IN_A_CALL :][:IN_A_CALL]
        print(json.dumps([each.to_record() for each in part]), file=process.stdin, flush=True)
        return [*map(float, process.stdout.readline().split())]

    with contextlib.ExitStack() as stack:
        processes = [
            stack.enter_context(subprocess.Popen(command, **pipes, **of_checkout(each, folder)))
            for each in (before, NOW)
        ]
        calls = [[call(each, n) for each in processes] for n in range(FIRST_CALLS + CALLS)]
    count, totals = CALLS * IN_A_CALL, np.sum(calls[FIRST_CALLS:], axis=0)
    for name, (seconds, right) in zip(("before", "now"), totals, strict=True):
        print(f"solve_many, {name}: {count / seconds:.0f} a second; {right:.0f} of {count} right")


def time_training(before, folder):
    """The whole command, cold, on 120 synthetic problems."""
    workloads.write(Path(folder, "own.jsonl"), workloads.plain(120))
    solver = before / "experiments/checkpoints/english"
    for name, checkout in (("before", before), ("now", NOW)):
        given = ["--data_file=own.jsonl", f"--label={name}"]
        seconds = measuring.seconds(run, checkout, solver, "train_lbf", given, folder)
        print(f"train-lbf, {name}: {seconds:.0f} s")


def main(_):
    parts = {"solve": time_solve, "solve_many": time_solve_many, "train-lbf": time_training}
    with tempfile.TemporaryDirectory() as folder:
        for name in PARTS.value:
            parts[name](Path(BEFORE.value).resolve(), folder)


if __name__ == "__main__":
    app.run(main)
