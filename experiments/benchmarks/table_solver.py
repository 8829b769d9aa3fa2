"""The shipped table solver's speed, and how often it is sure of a question with no answer."""

import json
import sys
import tempfile
from pathlib import Path

import measuring
from absl import app, flags

from tabmath import Problem, data, lbf
from tabmath.data import own
from tabmath.training import process

EXPERIMENTS = Path(__file__).parents[1]
CKPT = flags.DEFINE_string("ckpt", str(EXPERIMENTS / "checkpoints/tabmwp"), "The solver.")
DATA_ROOT = flags.DEFINE_string("data_root", None, "A folder that holds TabMWP.")


def batch_rate(problems):
    """From raw text to answers with their steps, by a solver that has met none of the words."""
    solver = lbf.Solver.load(CKPT.value)
    return len(problems) / measuring.seconds(solver.solve_many, problems)


def command_seconds(rows):
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "table.csv")
        lines = (f"Item {row},{row % 7}.50,{row * 37 % 101}" for row in range(rows))
        table.write_text("\n".join(["Name,Price,Sold", *lines]))
        command = [
            sys.executable,
            EXPERIMENTS / "solve.py",
            f"--ckpt={CKPT.value}",
            f"--table={table}",
        ]
        command.append("--question=What is the mean price of those that sold over 50?")
        return sorted(measuring.process_seconds(command) for _ in range(6))[
            2
        ]  # The first compiles.


def main(_):
    process.keep_compiled_steps()
    sets = {
        "TabMWP dev1k": data.load("tabmwp", "dev1k", DATA_ROOT.value),
        "fresh tuning problems": own.read(EXPERIMENTS / "problems/more_tuning.jsonl"),
    }
    for name, problems in sets.items():
        first, warm = batch_rate(problems), batch_rate(problems)
        print(f"{name}: {warm:.0f} problems/s; {first:.0f} in the first call of a process")
    for rows in (10, 2000):
        print(f"A warm solve command, {rows:,} rows: {command_seconds(rows):.1f} s")
    solver = lbf.Solver.load(CKPT.value)
    for path in sorted(EXPERIMENTS.glob("problems/unanswerable_*.jsonl")):
        problems = [
            Problem.from_record(json.loads(line)) for line in path.read_bytes().splitlines()
        ]
        sure = sum(solutions[0].confident for solutions in solver.solve_many(problems))
        print(f"{path.name}: high confidence for {sure} of {len(problems)}")


if __name__ == "__main__":
    app.run(main)
