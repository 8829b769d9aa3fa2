"""The `tabmath` command, and what every command does around its own `main`."""

import errno
import importlib
import logging
import os
import re
import sqlite3
import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from absl import flags

from tabmath.commands.flags import Flags
from tabmath.training import hosts, run_folder

COMMANDS = {
    "train-promptpg": "Train an example selector, then score it.",
    "train-lbf": "Train a tree solver, then score it.",
    "train-seq2seq": "Fine-tune a T5 or a BART, then score it.",
    "evaluate": "Score trained or pretrained models, strategies or result files.",
    "solve": "Answer a question, or a file of them, with a tree solver.",
    "sweep": "Run a grid of settings and seeds; tabulate and plot it.",
    "stats": "Describe a data set.",
}
_HELP = ("-h", "-help", "--help")
_FREE_TEXT = ("question", "system_prompt", "extra_body")
_FULL_DISK = (
    "\nThe last checkpoint and the stored replies are kept. "
    "Make room, and the same command resumes from them."
)


def main() -> None:
    command, *arguments = sys.argv[1:] or ["--help"]
    listing = "\n".join(f"  {name:16}{job}" for name, job in COMMANDS.items())
    usage = f"Usage: tabmath COMMAND [--flag=value ...] [--flagfile=FILE] [--help]\n\n{listing}"
    if command in _HELP:
        print(usage)
    elif command.replace("_", "-") in COMMANDS:
        run(command, arguments, owns_process=True)
    else:
        sys.exit(f"Error: there is no command {command!r}.\n\n{usage}")


def _check_comments(values: Flags) -> None:
    """absl takes a comment as part of a value. Any flag may end up in a run's flagfile."""
    for name in values:
        if name not in _FREE_TEXT and " #" in str(values[name].value):
            raise ValueError(f'--{name} may not hold " #". A comment needs a line of its own.')


def _check_code(values: Flags, arguments: Sequence[str]) -> None:
    """A stored run may be a stranger's, so its flagfile may not name code to run."""
    typed = "\n".join(arguments)
    paths = re.findall(r"(?m)^--?flagfile[=\n](.*)", typed)
    of_runs = [f"--flagfile={path}" for path in paths if Path(path).name == run_folder.FLAGFILE]
    stored = "\n".join(values.read_flags_from_files(of_runs))
    final = "\n".join(values.read_flags_from_files(list(arguments))) if stored else ""
    rewards = re.findall(r"(?m)^--?reward[=\n](.*)", final)[-1:]
    for named in rewards + re.findall(r"(?m)^--?grid[=\n]-*reward=(.*)", final):
        if ".py:" in named and named in stored and named not in typed:
            raise ValueError(
                f"A stored run's flagfile may not run code. If you trust {named}, name it on the "
                "command line too, with --reward."
            )


def _is_out_of_room(error: Exception) -> bool:
    in_cache = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
    return in_cache or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def _fail(message: str) -> NoReturn:
    if hosts.joined():
        print(message, file=sys.stderr, flush=True)
        os._exit(1)  # An orderly exit would wait for the other hosts, while they wait for this one.
    sys.exit(message)


def module_of(command: str) -> ModuleType:
    return importlib.import_module(f"tabmath.commands.{command.replace('-', '_')}")


def parse(module: ModuleType, arguments: Sequence[str]) -> Flags:
    """A command's flags."""
    values = module.define_flags()
    if extra := values(["tabmath", *arguments])[1:]:
        raise ValueError(f"Unexpected argument {extra[0]!r}; flags look like --name=value.")
    _check_comments(values)
    return values


def run(command: str, arguments: Sequence[str] | None = None, owns_process: bool = False) -> None:
    """Runs a command, and turns what a user can put right into a message and a non-zero exit.

    Without `arguments` it takes the process's own, and so owns the process.
    """
    owns_process = owns_process or arguments is None
    arguments = sys.argv[1:] if arguments is None else arguments
    module = module_of(command)
    values = module.define_flags()
    if any(argument in _HELP for argument in arguments):
        print(f"{module.__doc__}\n\nFlags, which --flagfile=FILE may also give, one a line:")
        print(values.get_help(include_special_flags=False).replace("\ntabmath:\n", "", 1))
        return

    # transformers announces on import that PyTorch is missing, which tabmath does not need.
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    logging.basicConfig(format="%(message)s")
    try:
        _check_code(values, arguments)
        if command == "sweep":  # It passes on the flags that are not its own.
            module.main(values, values([command, *arguments], known_only=True)[1:])
        else:
            values = parse(module, arguments)
            if owns_process and command == "solve":
                module.set_up_process(values)
            module.main(values)
    except (flags.Error, ValueError, OSError, sqlite3.Error) as error:
        _fail(f"Error: {error}{_FULL_DISK if _is_out_of_room(error) else ''}")
    except KeyboardInterrupt:
        print("\nInterrupted. The same command resumes from here.", file=sys.stderr)
        sys.exit(130)
