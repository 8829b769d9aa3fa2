"""Progress: a bar in a terminal or a notebook, and whole lines in a log."""

import sys
import time
from typing import Any

import tqdm.auto

SECONDS_BETWEEN_LINES = 30
_LINE = "{desc}: {n_fmt}/{total_fmt} [{elapsed}<{remaining}, {rate_fmt}{postfix}]"

type Bar = tqdm.tqdm


def is_watched() -> bool:
    """Whether standard error goes where a line can be drawn again."""
    return "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())


def bar(*args: Any, **options: Any) -> Bar:
    """Takes tqdm's arguments."""
    return (tqdm.auto.tqdm if is_watched() else _Lines)(*args, **options)


class _Lines(tqdm.tqdm):
    """Writes a line now and then, and one at the end."""

    def __init__(self, *args: Any, leave: bool = True, **options: Any) -> None:
        self._written_at, self._has_last_line = time.monotonic(), leave
        # tqdm's own last line comes with cursor movements.
        super().__init__(*args, **options, leave=False, bar_format=_LINE)

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        if msg is None and time.monotonic() - self._written_at >= SECONDS_BETWEEN_LINES:
            self._write_line()

    def close(self) -> None:
        if not self.disable and self._has_last_line and self.format_dict["elapsed"] >= self.delay:
            self._write_line()
        super().close()

    def _write_line(self) -> None:
        self._written_at = time.monotonic()
        print(self, file=self.fp, flush=True)
