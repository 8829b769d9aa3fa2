"""From flags to a run's folder, and from a stored run to flags."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tabmath import caches
from tabmath.commands.flags import Flags
from tabmath.data.splits import Source
from tabmath.reports import terminal
from tabmath.training import hosts, migration, run_folder, tracking
from tabmath.training.run_folder import RunFolder

if TYPE_CHECKING:
    from tabmath.evaluation import Report

_NAMING_PROBLEMS = ("dataset", "test_file", "data_file")


def set_up_jax(values: Flags) -> None:
    """Also joins any other hosts. It must come before JAX computes anything."""
    from tabmath.training import process  # It imports JAX, which some commands never need.

    process.set_up_jax(values.cache_dir)
    if values.names_hosts() and not getattr(values, "dry_run", False):
        hosts.join(values.coordinator_address, values.num_processes, values.process_id)


def labelled_folder(values: Flags) -> Path | None:
    """Without a label, a run's folder is not known until all its settings are."""
    return _folder(values) if values.label else None


def _folder(values: Flags) -> Path:
    return Path(values.ckpt_root).expanduser() / values.label


def stored_settings(values: Flags) -> dict[str, Any]:
    """Those of the run that has this label, if there is one. Every host gets the first's."""
    folder = labelled_folder(values)
    return hosts.gather(run_folder.read_settings(folder))[0] if folder else {}


def folder_for(values: Flags, command: str, source: Source, **inputs: Any) -> RunFolder:
    """`inputs` identify the data and models, whose contents can change under the same flags."""
    values.train_split, values.test_split = source.train_split, source.test_split
    settings = {"command": command, **values.settings(), **inputs}
    return open_folder(values, values, command, settings, None)


def open_folder(
    naming: Flags, values: Flags, kind: str, settings: dict[str, Any], flagfile: str | None
) -> RunFolder:
    """The folder that `naming` gives, for a run with `values`. With no label, settings name it."""
    if "api_key_env" in values:
        _check_variables(values)
    digest = caches.digest(migration.naming(settings, values.defaults(), values.gives))
    naming.label = naming.label or f"{kind}-{digest[:8]}"
    path, stored = _folder(naming), stored_settings(naming)
    former = [name for name in migration.FORMER_VALUES if name in values and name in stored]
    values.default_to(**{name: stored[name] for name in former})
    settings |= {name: values[name].value for name in former}
    return RunFolder(path, settings, naming.as_flagfile() + (flagfile or ""), values.defaults())


def _check_variables(values: Flags) -> None:
    """Before they are recorded, since people paste a secret in place of its variable's name."""
    from tabmath.llm import keys

    keys.read_headers(keys.header_variables(values.header_env))
    for name in ("api_key_env", "encoder_key_env"):
        if variable := getattr(values, name, None):
            keys.read_variable(variable, f"--{name}", "key")


def tracker(
    values: Flags, folder: RunFolder
) -> contextlib.AbstractContextManager[tracking.OnStep | None]:
    """Gives the `on_step` that the flags ask for."""
    return tracking.TensorBoard(folder.path) if values.tensorboard else contextlib.nullcontext()


def names_problems(values: Flags) -> bool:
    """Whether the user has said which problems to score."""
    return values.gives(*_NAMING_PROBLEMS, "test_split")


def inherit_flags(
    values: Flags, run: str, names: Sequence[str], file_flags: Sequence[str]
) -> dict[str, str]:
    """Gives the flags that the user left out the values of an earlier run. Returns all of those.

    `file_flags` are inherited only if the user names no problems.
    """
    earlier = run_folder.read_flags(Path(run).expanduser())
    if not values.gives(*_NAMING_PROBLEMS):
        names = [*names, "dataset", "data_root", "test_split", "test_number"]
    for name in [*names, *([] if names_problems(values) else file_flags)]:
        if name in earlier and not values.gives(name):
            values[name].parse(earlier[name])
    if "columns" in earlier and not values.gives("columns"):
        has_files = values.data_file or values.test_file
        values["columns"].parse(earlier["columns"] if has_files else [])
    return earlier


def finish(folder: RunFolder, title: str, report: "Report", args: dict[str, Any]) -> None:
    """Writes the results and the page, and prints the summary."""
    path = report.write(folder, title, args)
    terminal.show(f"\n{title}\n{report}\nReport: {path}")
