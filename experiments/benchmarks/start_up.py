"""The whole `solve` command, warm, on one small problem, beside another checkout's.

git worktree add ../before COMMIT
python experiments/benchmarks/start_up.py --before=../before
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import measuring
from absl import app, flags

BEFORE = flags.DEFINE_string("before", None, "The other checkout.", required=True)
REPEATS = flags.DEFINE_integer("repeats", 3, "Runs of each; the best counts.", lower_bound=1)
ENGLISH = ["--question=Ann has 12 pens and loses 5. How many are left?"]
CHINESE = ["--question=一本书有240页，已经看了35%，还剩多少页？"]
TABLE = ["--question=What do 3 pens cost?", "--table=prices.csv"]
# For each solver of the first release: what it is asked, and today's solvers for that.
ASKED = {
    "english": (ENGLISH, ["english", "english_small"]),
    "math23k": (CHINESE, ["math23k", "math23k_small"]),
    "tabmwp": (TABLE, ["tabmwp", "tables"]),
}


def solve(checkout, solver, asked, folder):
    """With that checkout's code, and with bytecode kept, as an installed package has."""
    environment = os.environ | {"PYTHONPATH": str(checkout), "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, checkout / "experiments/solve.py", *asked]
    command += [
        f"--ckpt={solver}",
        f"--cache_dir={checkout.name}-{solver.parents[2].name}-{solver.name}",
    ]
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)


def main(_):
    now, before = Path(__file__).resolve().parents[2], Path(BEFORE.value).resolve()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "prices.csv").write_text("Item,Price\nPen,$1.20\nMop,$12.25\nTape,$2\n")
        for former, (asked, names) in ASKED.items():
            theirs = before / "experiments/checkpoints" / former
            runs = {f"{former}, before": (before, theirs), "the same file now": (now, theirs)}
            runs |= {name: (now, now / "experiments/checkpoints" / name) for name in names}
            cold, *rounds = (
                [measuring.seconds(solve, *run, asked, folder) for run in runs.values()]
                for _ in range(REPEATS.value + 1)
            )
            warm = [*map(min, zip(*rounds, strict=True))]
            for name, first, best in zip(runs, cold, warm, strict=True):
                print(f"{name}: {best:.2f} s, ratio {warm[0] / best:.1f}; cold, {first:.1f} s")


if __name__ == "__main__":
    app.run(main)
