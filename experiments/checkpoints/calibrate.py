"""Fits the confidence of the TabMWP solver: calibrate.py DATA_ROOT.

Its own run tuned only on TabMWP's templates, which say little about people's questions.
"""

import sys
from pathlib import Path

from tabmath import data, lbf

FOLDER = Path(__file__).parent / "tabmwp"
HELD_OUT = [("wtq", "valid"), ("tatqa", "valid"), ("tabmwp", "dev1k")]

if __name__ == "__main__":
    problems = [each for name, split in HELD_OUT for each in data.load(name, split, sys.argv[1])]
    for path in sorted((FOLDER.parents[1] / "problems").glob("*tuning.jsonl")):
        problems += data.own.read(path, unanswered=True)
    solver = lbf.Solver.load(FOLDER)
    solver.value_weights = None
    lbf.calibrate(solver, problems)
    solver.save(FOLDER, half=True)
