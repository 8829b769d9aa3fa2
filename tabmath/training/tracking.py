"""Following a run as it trains: a callback for its scalars, and one that feeds TensorBoard."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self

type OnStep = Callable[[int, dict[str, float]], Any]  # Takes a step's number, and its scalars.

FOLDER_NAME = "tensorboard"
_SECONDS_BETWEEN_WRITES = 10


class TensorBoard:
    """An `on_step` that writes scalars to `<folder>/tensorboard`. Use it in a `with` block."""

    def __init__(self, folder: str | Path) -> None:
        self._path = Path(folder).expanduser() / FOLDER_NAME
        self._writer: Any = None

    def __call__(self, step: int, scalars: Mapping[str, float]) -> None:
        if self._writer is None:
            import tensorboardX  # Slow to import.

            # TensorBoard then drops what a killed run wrote after its checkpoint.
            self._writer = tensorboardX.SummaryWriter(
                str(self._path), purge_step=step, flush_secs=_SECONDS_BETWEEN_WRITES
            )
        for name, value in scalars.items():
            self._writer.add_scalar(name, value, step)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._writer is not None:
            self._writer.close()
            self._writer = None
