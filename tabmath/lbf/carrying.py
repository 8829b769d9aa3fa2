"""Carries over a run whose release read its problems differently, so that it can go on.

Its buffer's trees no longer name the same leaves, so they are searched for anew. It keeps its
weights, its best epoch, and its place in the schedule. Its checkpoint stays in the folder, and
each later resume starts from that in the same way.
"""

import contextlib
import dataclasses
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tabmath.lbf import initialization
from tabmath.lbf.decoding import Params
from tabmath.lbf.settings import TrainSettings
from tabmath.lbf.solver import Solver
from tabmath.problems import Problem, fingerprints
from tabmath.training import checkpointer, checkpoints, metrics, migration

EARLIER = "checkpoint.earlier.safetensors"

_log = logging.getLogger(__name__)


class Carried(NamedTuple):
    solver: Solver  # With the latest weights.
    best_params: Params
    step: int
    epoch: int  # How many have ended.
    totals: dict[str, float]  # Over this epoch.

    def batches_done(self, batches: int, problems: int) -> int:
        """Of an epoch that now has so many of each. One is left, with which the epoch ends."""
        return min(int(self.totals.get("problems", 0)) * batches // problems, batches - 1)


def take_over(
    folder: Path, problems: Sequence[Problem], settings: TrainSettings, start: Solver | None
) -> Carried | None:
    """None for any other run, and for one that has to begin its first epoch again."""
    if not (path := _earlier_checkpoint(folder, settings.domain_type.name)):
        return None
    carried = _read(path, start)
    if carried:
        initialization.check(settings, carried.solver)
        if carried.epoch and not carried.solver.trained_on.issuperset(fingerprints(problems)):
            raise ValueError(f"{path} is from a run with other problems.")
    if path.name != EARLIER:
        for name in {checkpointer.LATEST, checkpointer.PREVIOUS} - {path.name}:
            (folder / name).unlink(missing_ok=True)
        path.replace(folder / EARLIER)
        course = "goes on from its weights" if carried else "begins its first epoch again"
        _log.warning("An earlier release read this run's problems differently. It %s.", course)
    return carried


def _earlier_checkpoint(folder: Path, domain: str) -> Path | None:
    for name in (EARLIER, checkpointer.LATEST, checkpointer.PREVIOUS):
        with contextlib.suppress(checkpoints.Damaged, FileNotFoundError):
            version, arrays = checkpoints.outline(folder / name)
            return folder / name if migration.was_read_otherwise(domain, version, arrays) else None
    return None


def _read(path: Path, start: Solver | None) -> Carried | None:
    """Only a solver's file has the vocabulary, and a run writes one when an epoch ends."""
    arrays, metadata = checkpoints.load(path)
    step, totals = metadata["progress"]["step"], metadata["progress"]["totals"]
    has_epochs = metadata["progress"]["best_accuracy"] >= 0
    if not (solver := Solver.load(path.parent) if has_epochs else start):
        return None
    epoch = sum(line["step"] <= step for line in metrics.read(path.parent)) if has_epochs else 0
    weights = start.value_weights if start else None
    solver = dataclasses.replace(solver, params=arrays["params"], value_weights=weights)
    return Carried(solver, arrays["best"], step, epoch, totals)
