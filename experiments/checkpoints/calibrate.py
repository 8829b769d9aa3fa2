"""Fits a shipped table solver's confidence afresh: calibrate.py tables|tabmwp DATA_ROOT.

Run it after a change to the signs, or to how tables are read.
"""

import sys
from pathlib import Path

from tabmath import data, lbf

PEOPLES = [("wtq", "valid"), ("tatqa", "valid")]
HELD_OUT = {"tables": PEOPLES, "tabmwp": [*PEOPLES, ("tabmwp", "dev1k")]}

if __name__ == "__main__":
    name, data_root = sys.argv[1:]
    folder = Path(__file__).parent / name
    problems = [each for part in HELD_OUT[name] for each in data.load(*part, data_root)]
    for path in sorted((folder.parents[1] / "problems").glob("*tuning.jsonl")):
        problems += data.own.read(path, unanswered=True)
    solver = lbf.Solver.load(folder)
    solver.value_weights = None
    lbf.calibrate(solver, problems)
    solver.save(folder, half=True)
