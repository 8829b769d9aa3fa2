"""From flags to a run's problems and folder, and from its results to a report."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tabmath import caches, data
from tabmath.commands.flags import Flags
from tabmath.data import files, own
from tabmath.problems import Problem
from tabmath.reports import breakdown, page
from tabmath.training import hosts, migration, run_folder
from tabmath.training.run_folder import FLAGFILE, RunFolder


def load_split(values: Flags, flag: str) -> list[Problem]:
    """The problems of --train_split or --test_split."""
    dataset = data.DATASETS[values.dataset]
    split = dataset.part(
        getattr(values, flag) or getattr(dataset, flag), flag.removesuffix("_split")
    )
    setattr(values, flag, split)
    return data.load(values.dataset, split, values.data_root, values.cache_dir)


def own_parts(values: Flags) -> dict[str, list[Problem]]:
    """--data_file's problems, under train and valid."""
    parts = files.hold_out(own.read(values.data_file))
    if not parts["train"]:
        raise ValueError(f"{values.data_file} holds one problem, and another must be held out.")
    return parts


def load_test(values: Flags) -> list[Problem]:
    """--test_file, or else the held-out part of --data_file, or else --test_split."""
    if values.test_file:
        return own.read(values.test_file)
    return own_parts(values)["valid"] if values.data_file else load_split(values, "test_split")


def test_title(values: Flags) -> str:
    if values.test_file:
        return Path(values.test_file).name
    if values.data_file:
        return f"the held-out part of {Path(values.data_file).name}"
    return f"{data.DATASETS[values.dataset].title}, {values.test_split}"


def first(values: Flags, part: str, problems: list[Problem]) -> list[Problem]:
    number = getattr(values, f"{part}_number")
    if number != -1 and not 0 < number <= len(problems):
        raise ValueError(
            f"--{part}_number must be -1 or from 1 to {len(problems):,}, the size of "
            f"{getattr(values, f'{part}_split', None) or f'the {part} part'}, not {number}."
        )
    return problems if number == -1 else problems[:number]


def fingerprint(problems: Sequence[Problem]) -> str:
    return caches.digest([problem.to_record() for problem in problems])[:16]


def set_up_jax(values: Flags) -> None:
    """Also joins any other hosts. It must come before JAX computes anything."""
    from tabmath.training import process  # It imports JAX, which some commands never need.

    process.keep_freed_memory()
    process.keep_compiled_steps(values.cache_dir)
    if values.names_hosts() and not getattr(values, "dry_run", False):
        hosts.join(values.coordinator_address, values.num_processes, values.process_id)


def folder_for(values: Flags, command: str, **inputs: Any) -> RunFolder:
    """`inputs` identify the data and models, whose contents can change under the same flags."""
    settings = {"command": command, **values.settings(), **inputs}
    path = place(values, command, settings, values.defaults())
    settings |= keep_former_values(values, path)
    return RunFolder(path, settings, values.as_flagfile(), values.defaults())


def place(values: Flags, kind: str, settings: dict[str, Any], defaults: dict[str, Any]) -> Path:
    """Without --label, the same settings give the same name in every release."""
    digest = caches.digest(migration.identity(settings, defaults))
    values.label = values.label or f"{kind}-{digest[:8]}"
    return Path(values.ckpt_root) / values.label


def keep_former_values(values: Flags, path: Path) -> dict[str, Any]:
    """Gives the flags whose defaults have changed the values of the run in `path`, if any."""
    stored = hosts.gather(run_folder.read_settings(path.expanduser()))[0]
    names = [name for name in migration.FORMER_VALUES if name in values and name in stored]
    values.default_to(**{name: stored[name] for name in names})
    return {name: values[name].value for name in names}


def names_problems(values: Flags) -> bool:
    """Whether the user has said which problems to score."""
    return any(values[name].present for name in ("dataset", "test_split", "test_file", "data_file"))


def inherit_flags(
    values: Flags, run: str, names: Sequence[str], file_flags: Sequence[str]
) -> dict[str, str]:
    """Gives the flags that the user left out the values of an earlier run. Returns all of those.

    `file_flags` are inherited only if the user names no problems.
    """
    flagfile = Path(run).expanduser() / FLAGFILE
    lines = flagfile.read_text().splitlines() if flagfile.exists() else []
    earlier = dict(line.removeprefix("--").split("=", 1) for line in lines if "=" in line)
    if not any(values[name].present for name in ("dataset", "test_file", "data_file")):
        names = [*names, "dataset", "data_root", "test_split", "test_number"]
    for name in [*names, *([] if names_problems(values) else file_flags)]:
        if name in earlier and not values[name].present:
            values[name].parse(earlier[name])
    return earlier


def inherit_scoring_flags(values: Flags, run: str, names: Sequence[str]) -> None:
    """As `inherit_flags`, and refuses to score the run on what it trained on."""
    own = values.data_file and not values.test_file
    trained = inherit_flags(values, run, names, ("data_file", "test_file"))
    if own and "test_file" in trained and values.data_file == trained.get("data_file"):
        raise ValueError(f"{run} was trained on all of {values.data_file}; give --test_file.")
    scored = values.dataset, values.test_split
    if scored == (trained.get("dataset"), trained.get("train_split", "")):
        raise ValueError(f"{run} was trained on {values.test_split}; score another split.")


def report(
    folder: RunFolder,
    template: str,
    title: str,
    table: list[list[str]],
    notes: Sequence[str],
    **details: Any,
) -> None:
    """Writes the page and prints the summary."""
    summary = {"title": title, "table": table, "notes": notes, "flags": folder.flagfile}
    path = folder.write("report.html", page.render(template, **summary, **details))
    print("", title, breakdown.as_text(table), *notes, f"Report: {path}", sep="\n")
