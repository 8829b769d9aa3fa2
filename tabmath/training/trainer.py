"""The loop that every trainer runs: epochs, checkpoints, resuming and progress."""

import abc
import contextlib
import dataclasses
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import jax

from tabmath import progress
from tabmath.progress import Bar
from tabmath.training import metrics, migration
from tabmath.training.checkpointer import Checkpointer
from tabmath.training.tracking import OnStep

_POSITION_KEYS = ("step", "epoch", "place")  # What a checkpoint calls `Position`'s fields.


@dataclasses.dataclass
class Position:
    step: int = 0
    epoch: int = 0  # How many have ended.
    batch_in_epoch: int = 0  # How many batches of this epoch are done.


class Trainer[Progress](abc.ABC):
    """A subclass builds its state and `progress`, a dataclass, and then calls `start` and `run`.

    A step's key is `key` folded with the step's number, and an epoch's batches depend only on its
    number. So a checkpoint needs no random state, and a resumed run repeats an unbroken one.
    """

    seconds_between_checkpoints: ClassVar[float]
    timed: ClassVar[bool] = True  # Whether checkpoints hold the time taken.

    key: jax.Array
    progress: Progress

    def __init__(self, folder: Path, run: str, epochs: int) -> None:
        """`run` is a digest of all that decides the run's course."""
        self.folder, self.epochs, self.position = folder, epochs, Position()
        self.checkpointer = Checkpointer(folder, run, self.seconds_between_checkpoints, self.timed)
        self._on_step: OnStep | None = None
        self._reported_step = 0  # It lags behind `position` while a step is in flight.

    @abc.abstractmethod
    def batches(self, epoch: int) -> Sequence[Any]: ...

    @abc.abstractmethod
    def progress_bar(self) -> contextlib.AbstractContextManager[Bar]:
        """For the epoch that is about to start or resume."""

    @abc.abstractmethod
    def take_step(self, batch: Any, key: jax.Array, bar: Bar) -> None:
        """`position` counts this step already."""

    @abc.abstractmethod
    def end_epoch(self, bar: Bar) -> None:
        """`position` counts this epoch already."""

    @abc.abstractmethod
    def arrays(self) -> Any:
        """The tree that a checkpoint holds."""

    @abc.abstractmethod
    def restore(self, arrays: Any, metadata: dict[str, Any]) -> None:
        """From a checkpoint's `arrays` and `metadata`."""

    def metadata(self) -> dict[str, Any]:
        """What else a checkpoint holds."""
        return {}

    def finish_steps(self, bar: Bar) -> None:  # noqa: B027 (most trainers have none in flight)
        """Waits for any steps that are still running on the device."""

    @property
    def stopped(self) -> bool:
        """Whether training ends before its last epoch."""
        return False

    def start(self) -> None:
        """Resumes from the folder's checkpoint, or else writes the first."""
        if self.checkpointer.resumes:
            arrays, metadata = self.checkpointer.load(self.arrays())
            stored = migration.with_position(metadata["progress"], len(self.batches(0)))
            self.position = Position(*(stored.pop(name) for name in _POSITION_KEYS))
            self.progress = type(self.progress)(**stored)
            self.restore(arrays, metadata)
        else:
            self.save()
        metrics.rewind(self.folder, self.position.step)

    def run(self, on_step: OnStep | None = None) -> None:
        position = self.position
        self._on_step, self._reported_step = on_step, position.step
        while position.epoch < self.epochs and not self.stopped:
            batches = self.batches(position.epoch)
            with self.progress_bar() as bar:
                while position.batch_in_epoch < len(batches) and not self.stopped:
                    batch = batches[position.batch_in_epoch]
                    key = jax.random.fold_in(self.key, position.step)
                    position.step += 1
                    position.batch_in_epoch += 1
                    self.take_step(batch, key, bar)
                    if self.checkpointer.due and position.batch_in_epoch < len(batches):
                        self.finish_steps(bar)
                        self.save()
                self.finish_steps(bar)
                if not self.stopped:
                    position.epoch, position.batch_in_epoch = position.epoch + 1, 0
                    self.end_epoch(bar)
            # A large network's checkpoint can take as long as a small set's epoch.
            is_last = position.epoch == self.epochs or self.stopped
            if is_last or self.checkpointer.due or not self.checkpointer.is_slow:
                self.save()

    def save(self) -> None:
        position = dict(zip(_POSITION_KEYS, dataclasses.astuple(self.position), strict=True))
        self.checkpointer.save(self.arrays(), position | vars(self.progress), **self.metadata())

    def epoch_bar(self, problems: int, done: float) -> Bar:
        title = f"Epoch {self.position.epoch + 1}/{self.epochs}"
        return progress.bar(desc=title, total=problems, initial=int(done), unit="problem")

    def report_step(self, measured: Mapping[str, Any]) -> None:
        """Call it once for each step, in order, when its scalars are known."""
        self._reported_step += 1
        self._report(measured)

    def _report(self, measured: Mapping[str, Any], prefix: str = "") -> None:
        if self._on_step:
            scalars = {prefix + name: float(value) for name, value in measured.items()}
            self._on_step(self._reported_step, scalars)

    def record_epoch(self, measured: dict[str, Any]) -> None:
        where = {"step": self.position.step, "epoch": self.position.epoch}
        metrics.append(self.folder, where | {"seconds": self.checkpointer.seconds} | measured)
        self._report(measured, "epoch/")


def check_finite(loss: float, learning_rate: float) -> None:
    if not math.isfinite(loss):
        raise ValueError(f"The loss is {loss}; try an lr below {learning_rate}.")
