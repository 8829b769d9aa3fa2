"""A run's latest checkpoint, with the one before it in case the latest is cut off."""

import contextlib
import logging
import time
from pathlib import Path
from typing import Any

import jax

from tabmath.training import checkpoints, hosts

LATEST, PREVIOUS = "checkpoint.safetensors", "checkpoint.previous.safetensors"
_SLOW_SECONDS = 1.0
_NOT_REPEATABLE = (
    "A GPU adds numbers in no fixed order, so a repeated or resumed run may not end with the very "
    "same weights."
)

_log = logging.getLogger(__name__)


def read_metadata(folder: Path) -> dict[str, Any] | None:
    """What the checkpoint that a run would resume from holds beside its arrays, if there is one."""
    for path in (folder / LATEST, folder / PREVIOUS):
        unreadable = contextlib.suppress(checkpoints.Damaged, FileNotFoundError)
        with unreadable, checkpoints.opened(path) as (_, metadata):
            return metadata
    return None


class Checkpointer:
    """Saves and loads the checkpoints of one run. Every host must make one.

    `run` is a digest of all that decides the run's course, and `interval` is in seconds.
    Unless it is `timed`, a resumed run's checkpoints are an unbroken one's, byte for byte.
    """

    def __init__(self, folder: Path, run: str, interval: float, timed: bool = True) -> None:
        if len(set(hosts.gather(run))) > 1:
            raise ValueError("The hosts have different settings, problems or models.")
        if jax.default_backend() == "gpu":
            _log.warning(_NOT_REPEATABLE)
        self._latest, self._previous = folder / LATEST, folder / PREVIOUS
        self._run, self._interval, self._timed = run, interval, timed
        self._started = self._saved_at = time.monotonic()
        self.is_slow = False  # Whether the last one took long to write.
        self.resumes = self._latest.exists() or self._previous.exists()
        if self.resumes:
            self._fall_back_if_damaged()
        folder.mkdir(parents=True, exist_ok=True)

    @property
    def due(self) -> bool:
        return time.monotonic() - self._saved_at > self._interval

    @property
    def seconds(self) -> float:
        """How long the run has taken, with the time before it was resumed."""
        return round(time.monotonic() - self._started, 1)

    def save(self, tree: Any, progress: dict[str, Any], **more: Any) -> None:
        clock = {"seconds": self.seconds} if self._timed else {}
        metadata = {"run": self._run, "progress": progress | clock, **more}
        began = time.monotonic()
        checkpoints.save(self._latest, tree, metadata, self._previous)
        self._saved_at = time.monotonic()
        self.is_slow = self._saved_at - began > _SLOW_SECONDS

    def load(self, like: Any) -> tuple[Any, dict[str, Any]]:
        """The tree, and the other arguments of `save` by name."""
        tree, stored = checkpoints.load(self._latest, like)
        self._started -= stored["progress"].pop("seconds", 0)
        return tree, stored

    def _fall_back_if_damaged(self) -> None:
        try:
            self._check_owner(self._latest)
        except (checkpoints.Damaged, FileNotFoundError) as error:
            if not self._previous.exists():
                raise ValueError(f"{error}\nDelete it to train again from the start.") from error
            self._check_owner(self._previous)
            _log.warning(
                "%s is cut off or missing; resuming from the checkpoint before it.", self._latest
            )
            self._previous.replace(self._latest)

    def _check_owner(self, path: Path) -> None:
        with checkpoints.opened(path) as (_, metadata):
            if metadata["run"] != self._run:
                raise ValueError(f"{path} is from a run with other settings, problems or models.")
