"""Keeps a summary of a run here, without the data set's text: keep.py RUN_FOLDER NAME.

A third argument also ships the run's solver, in 16 bits, under that name in ../checkpoints.
"""

import json
import sys
from pathlib import Path

from tabmath import lbf

LOCAL_FLAGS = ("--cache_dir", "--ckpt_root", "--data_root", "--label")
LEFT_OUT = ("format", "args", "results", "faults")


def summary(path):
    """A result file's totals, and a digit for each verdict, in the split's order."""
    contents = json.loads(path.read_bytes())
    verdicts = "".join(str(int(row["true_false"])) for row in contents["results"].values())
    return {name: contents[name] for name in contents if name not in LEFT_OUT} | {
        "verdicts": verdicts
    }


def write_summaries(run, kept):
    paths = sorted(run.glob("results*.json"))
    lines = [json.dumps({"file": path.name, **summary(path)}) + "\n" for path in paths]
    if lines:
        (kept / "summary.jsonl").write_text("".join(lines))


if __name__ == "__main__":
    run, kept = Path(sys.argv[1]), Path(__file__).parent / sys.argv[2]
    kept.mkdir(parents=True, exist_ok=True)
    lines = (run / "flags.cfg").read_text().splitlines(keepends=True)
    flags = "".join(line for line in lines if not line.startswith(LOCAL_FLAGS))
    (kept / "flags.cfg").write_text(flags.replace(f"{run.parent}/", "runs/"))
    for name in sys.argv[3:]:
        shipped = Path(__file__).parents[1] / "checkpoints" / name
        lbf.Solver.load(run).save(shipped, half=True, compact=True)
        (shipped / "flags.cfg").write_bytes((kept / "flags.cfg").read_bytes())
    for path in [*run.glob("metrics.jsonl"), *run.glob("sweep.csv"), *run.glob("accuracy.svg")]:
        (kept / path.name).write_bytes(path.read_bytes())
    write_summaries(run, kept)
