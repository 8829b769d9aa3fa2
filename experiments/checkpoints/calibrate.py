"""Fits a shipped solver's confidence afresh: calibrate.py NAME DATA_ROOT [FOLDER].

NAME is that of a folder here. FOLDER holds another solver that was trained like it.
Run it after a change to the signs, or to how questions or tables are read.
"""

import math
import sys
from pathlib import Path

from tabmath import Problem, data, lbf
from tabmath.data import splits
from tabmath.domains import calibration
from tabmath.formats import SOLVER_FILE
from tabmath.training import checkpoints

PROBLEMS = Path(__file__).parents[1] / "problems"
# Each part, and how many of its problems. TabMWP's own should count for as much as any other.
HELD_OUT = {
    "tables": {("wtq", "valid"): None, ("tatqa", "valid"): None},
    "tabmwp": {("wtq", "valid"): 1000, ("tatqa", "valid"): None, ("tabmwp", "dev1k"): None},
}
# The rules for financial statements were written with TAT-QA's held-out tables in view, so those
# flatter them. On a statement, the odds of being right are halved. That is a judgement, not a fit.
FOR_UNSEEN_STATEMENTS = math.log(2)
# The sets whose tuning parts are used, and a file of further problems.
PLAIN = {"english": (["svamp", "gsm8k"], "english"), "math23k": (["math23k"], "chinese")}
MOST_TUNING = {"gsm8k": 150}  # Or else its long problems would outnumber all others.


def of_tables(name: str, data_root: str) -> list[Problem]:
    parts = HELD_OUT[name].items()
    problems = [each for part, most in parts for each in data.load(*part, data_root)[:most]]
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
    if (kind := name.removesuffix("_small")) in PLAIN:
        lbf.calibrate(solver, *of_plain(kind, data_root))
    else:
        lbf.calibrate(solver, of_tables(name, data_root))
        solver.value_weights[calibration.sure_with("statement")] -= FOR_UNSEEN_STATEMENTS
        solver.value_weights[calibration.slip_with("statement")] += FOR_UNSEEN_STATEMENTS
    # The network stays as it was stored, in however few bits.
    arrays, stored = checkpoints.load(path := Path(folder, SOLVER_FILE))
    checkpoints.save(path, arrays, stored | {"value_weights": solver.value_weights})
