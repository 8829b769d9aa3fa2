"""How many calls training may make. A resumed run may be given more."""

import dataclasses
import sys
from pathlib import Path
from typing import NamedTuple

from tabmath.promptpg.settings import DEFAULT_BUDGETS, TrainSettings
from tabmath.training import checkpointer, hosts, run_folder

UNLIMITED = sys.maxsize
_ADVICE = "To start a new run, give another --label."


class Budget(NamedTuple):
    calls: int
    # The `max_calls` that the run began with, which fixed how many problems it holds out.
    first_max_calls: int | None
    raised: bool = False

    def announcement(self, training: int, scoring: int) -> str:
        """What a run says before its first call, given the most calls of its two parts."""
        limit = (
            "" if self.calls == UNLIMITED else f", within a budget of {self.calls:,} (--max_calls)"
        )
        return f"Training makes at most {training:,} calls{limit}. Scoring makes {scoring:,} more."


def for_run(settings: TrainSettings, served: bool, folder: str | Path | None) -> Budget:
    """The budget of a new run, or of the one that is stored in `folder`."""
    default = DEFAULT_BUDGETS[settings.method] if served else UNLIMITED
    calls = default if settings.max_calls is None else settings.max_calls
    earlier = hosts.gather(_stored(Path(folder).expanduser(), settings) if folder else None)[0]
    if earlier is None:
        return Budget(calls, settings.max_calls)
    before, first_max_calls = earlier
    if settings.max_calls is None:
        return Budget(before, first_max_calls)
    at_first = dataclasses.replace(settings, max_calls=first_max_calls)
    if calls > before and settings.method != "paper" and not at_first.held_out_number(UNLIMITED):
        raise ValueError(
            f"The run in {folder} had too few calls to hold any problem out. {_ADVICE}"
        )
    if calls < before and before != UNLIMITED:
        raise ValueError(
            f"The run in {folder} has a budget of {before:,} calls, which --max_calls can only "
            f"raise. {_ADVICE}"
        )
    return Budget(calls, first_max_calls, raised=calls > before)


def _stored(folder: Path, settings: TrainSettings) -> tuple[int, int | None] | None:
    if (checkpoint := checkpointer.read_metadata(folder)) is None:
        return None
    if "budget" in checkpoint:
        return checkpoint["budget"]
    # Format 1 had no default budget, and named its own only among a command's settings.
    max_calls = run_folder.read_settings(folder).get("max_calls", settings.max_calls)
    return UNLIMITED if max_calls is None else max_calls, max_calls
