"""`solve` on a large CSV and Parquet file, beside a pandas script that does the same sum.

python experiments/benchmarks/large_tables.py --rows=1000000
"""

import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
import time
from decimal import Decimal
from pathlib import Path

from absl import app, flags

ROWS = flags.DEFINE_integer("rows", 1_000_000, "Below the header.", lower_bound=1)
REPEATS = flags.DEFINE_integer("repeats", 3, "Runs of each; the best counts.", lower_bound=1)
CKPT = flags.DEFINE_string("ckpt", "experiments/checkpoints/tables", "The solver.")
QUESTION = "What is the total price?"
PANDAS = "import sys, pandas; print(f\"{pandas.read_%s(sys.argv[1])['price'].sum():.2f}\")"


def write(folder, rows):
    """The same seeded sales as sales.csv and sales.parquet. Gives the exact sum of the prices."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.csv
    import pyarrow.parquet

    random = np.random.default_rng(0)

    def any_of(names):
        return pa.array(names.split()).take(random.integers(len(names.split()), size=rows))

    cents = random.integers(50, 100_000, rows)
    table = pa.table(
        {
            "id": np.arange(1, rows + 1),
            "date": np.datetime64("2020-01-01") + random.integers(1826, size=rows),
            "region": any_of("North South East West"),
            "product": any_of("Pen Mop Tape Lamp Chair Desk Kettle Towel"),
            "units": random.integers(1, 100, rows),
            "price": cents / 100,
        }
    )
    pyarrow.parquet.write_table(table, folder / "sales.parquet")
    table = table.set_column(5, "price", table["price"].cast(pa.decimal128(9, 2)))
    with (folder / "sales.csv").open("wb") as file:
        file.write(",".join(table.column_names).encode() + b"\n")
        options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
        pyarrow.csv.write_csv(table, file, options)
    return Decimal(int(cents.sum())) / 100


def run(command, expected):
    """A process's seconds and peak megabytes. It must print the expected sum."""
    start = time.perf_counter()
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # An installed package has bytecode.
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    first = re.search(r"\d[\d,]*(\.\d+)?", output)
    if status or not first or Decimal(first[0].replace(",", "")) != expected:
        sys.exit(f"Expected {expected} from {command}, which printed:\n{output}")
    return seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def main(_):
    with tempfile.TemporaryDirectory() as name:
        # Elsewhere, since a child's peak memory starts from its parent's.
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            expected = pool.apply(write, (Path(name), ROWS.value))
        print(f"{ROWS.value:,} rows, whose prices add up to {expected:,}")
        for kind in ("csv", "parquet"):
            path = Path(name) / f"sales.{kind}"
            solve = [sys.executable, "experiments/solve.py", f"--ckpt={CKPT.value}"]
            solve += [f"--table={path}", f"--question={QUESTION}"]
            commands = solve, [sys.executable, "-c", PANDAS % kind, path]
            # The first round fills the caches.
            rounds = [[run(each, expected) for each in commands] for _ in range(REPEATS.value + 1)]
            ours, theirs = map(min, zip(*rounds[1:], strict=True))
            print(
                f"{kind}, {path.stat().st_size / 1e6:,.0f} MB: "
                f"solve {ours[0]:.2f} s and {ours[1]:,.0f} MB, "
                f"pandas {theirs[0]:.2f} s and {theirs[1]:,.0f} MB, "
                f"{ours[0] / theirs[0]:.1f} times as long"
            )


if __name__ == "__main__":
    app.run(main)
