"""A reward that the user chooses: a built-in one, a function, or a function in a file."""

import functools
import math
import re
import sys
import traceback
import types
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from tabmath import caches
from tabmath.problems import Problem
from tabmath.promptpg import judges

type Reward = Callable[[Problem, str], float]  # For a problem and its reply; more is better.

SCORER = ("answer", "likelihood")  # With these, the scorer judges the test problems.
OWN = "own"  # All that a selector records of a function.
_IN_FILE = re.compile(r"(?P<path>.+\.py):(?P<function>\w+)")


def names_code(name: str | None) -> bool:
    return bool(_IN_FILE.fullmatch(name or ""))


def check_name(name: str) -> None:
    known = (*SCORER, *judges.BUILT_IN)
    if name not in known and not names_code(name):
        raise ValueError(
            f"reward must be one of {', '.join(known)}, or a function as in mine.py:reward, "
            f"not {name!r}."
        )


def resolved(reward: Reward | str | None) -> Reward | None:
    """None stands for the scorer. A name such as mine.py:reward runs that file."""
    if not isinstance(reward, str):
        return reward
    check_name(reward)
    if named := _IN_FILE.fullmatch(reward):
        return _loaded(_path(reward), _path(reward).read_bytes(), named["function"])
    return judges.BUILT_IN.get(reward)


def name_of(reward: Reward | None) -> str | None:
    names = (name for name, built_in in judges.BUILT_IN.items() if built_in is reward)
    return next(names, OWN) if reward else None


def file_digest(name: str) -> str:
    return caches.digest(_path(name).read_bytes().hex())[:16]


def check_answers(reward: Reward | None, problems: Iterable[Problem]) -> None:
    """Refuses now an answer that a built-in reward cannot judge by."""
    if reward and name_of(reward) != OWN:
        for problem in problems:
            reward(problem, "")


def earned(reward: Reward, problem: Problem, reply: str) -> float:
    value: Any = reward(problem, reply)
    if not (hasattr(value, "__float__") and math.isfinite(value)):
        raise ValueError(f"{problem.name}: the reward must be a finite number, not {value!r}.")
    return float(value)


def _path(name: str) -> Path:
    return Path(name.rpartition(":")[0]).expanduser().resolve()


@functools.cache
def _loaded(path: Path, source: bytes, name: str) -> Reward:
    module = types.ModuleType(f"tabmath_reward_{path.stem}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    sys.path.append(str(path.parent))  # Like a script, it may import its neighbours.
    try:
        exec(compile(source, path, "exec"), vars(module))
    except Exception as error:
        raise ValueError(f"The reward cannot be loaded. {_fault(path, error)}") from error
    function: Any = getattr(module, name, None)
    if not callable(function):
        raise ValueError(f"{path} has no function {name}(problem, reply).")

    def reward(problem: Problem, reply: str) -> float:
        try:
            return function(problem, reply)
        except Exception as error:
            raise ValueError(
                f"{problem.name}: {name}(problem, reply) failed on the reply {reply!r:.200}. "
                f"{_fault(path, error)}"
            ) from error

    return reward


def _fault(path: Path, error: Exception) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
    return f"{path.name}{''.join(lines[-1:])}: {type(error).__name__}: {error}"
