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
ASKED = {
    "english": ["--question=Ann has 12 pens and loses 5. How many are left?"],
    "math23k": ["--question=一本书有240页，已经看了35%，还剩多少页？"],
    "tabmwp": ["--question=What do 3 pens cost?", "--table=prices.csv"],
}


def solve(checkout, name, folder):
    """With that checkout's code and solver, and with bytecode kept, as an installed package has."""
    environment = os.environ | {"PYTHONPATH": str(checkout), "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, checkout / "experiments/solve.py", *ASKED[name]]
    command += [f"--ckpt={checkout}/experiments/checkpoints/{name}", f"--cache_dir={checkout.name}"]
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)


def main(_):
    checkouts = Path(__file__).resolve().parents[2], Path(BEFORE.value).resolve()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "prices.csv").write_text("Item,Price\nPen,$1.20\nMop,$12.25\nTape,$2\n")
        for name in ASKED:
            cold, *rounds = (
                [measuring.seconds(solve, checkout, name, folder) for checkout in checkouts]
                for _ in range(REPEATS.value + 1)
            )
            now, before = map(min, zip(*rounds, strict=True))
            print(
                f"{name}: {now:.2f} s against {before:.2f} s, {before / now:.1f} times as fast; "
                f"cold, {cold[0]:.1f} s against {cold[1]:.1f} s"
            )


if __name__ == "__main__":
    app.run(main)
