"""Fits a shipped solver's confidence afresh: calibrate.py NAME DATA_ROOT [FOLDER].

NAME is tables, tabmwp, english or math23k. FOLDER holds another solver that was trained like it.
Run it after a change to the signs, or to how questions or tables are read.
"""

import sys
from pathlib import Path

from tabmath import Problem, data, lbf
from tabmath.data import splits
from tabmath.formats import SOLVER_FILE
from tabmath.training import checkpoints

PROBLEMS = Path(__file__).parents[1] / "problems"
PEOPLES = [("wtq", "valid"), ("tatqa", "valid")]
HELD_OUT = {"tables": PEOPLES, "tabmwp": [*PEOPLES, ("tabmwp", "dev1k")]}
# The sets whose tuning parts are used, and a file of further problems.
PLAIN = {"english": (["svamp", "gsm8k"], "english"), "math23k": (["math23k"], "chinese")}
MOST_TUNING = {"gsm8k": 150}  # Or else its long problems would outnumber all others.


def of_tables(name: str, data_root: str) -> list[Problem]:
    problems = [each for part in HELD_OUT[name] for each in data.load(*part, data_root)]
    for path in sorted(PROBLEMS.glob("*tuning.jsonl")):
        problems += data.own.read(path, unanswered=True)
    return problems


def of_plain(name: str, data_root: str) -> tuple[list[Problem], list[Problem]]:
    """The held-out problems, and the training ones."""
    datasets, file = PLAIN[name]
    held_out, training = data.own.read(PROBLEMS / f"plain/{file}.jsonl", unanswered=True), []
    for dataset in datasets:
        train, tuning, _ = splits.Source(dataset, data_root).train_tuning_and_test()
        training += train
        held_out += tuning[: MOST_TUNING.get(dataset)]
    return held_out, training


if __name__ == "__main__":
    name, data_root, *other = sys.argv[1:]
    folder = other[0] if other else Path(__file__).parent / name
    solver = lbf.Solver.load(folder)
    solver.value_weights = None
    if name in PLAIN:
        lbf.calibrate(solver, *of_plain(name, data_root))
    else:
        lbf.calibrate(solver, of_tables(name, data_root))
    # The network stays as it was stored, in however few bits.
    arrays, stored = checkpoints.load(path := Path(folder, SOLVER_FILE))
    checkpoints.save(path, arrays, stored | {"value_weights": solver.value_weights})
