"""From flags to a run's problems and folder, and from its results to a report."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tabmath import caches, data
from tabmath.commands.flags import Flags
from tabmath.problems import Problem
from tabmath.reports import breakdown, page
from tabmath.training.run_folder import FLAGFILE, RunFolder


def load_split(values: Flags, flag: str) -> list[Problem]:
    """The problems of --train_split or --test_split."""
    dataset = data.DATASETS[values.dataset]
    split = dataset.part(
        getattr(values, flag) or getattr(dataset, flag), flag.removesuffix("_split")
    )
    setattr(values, flag, split)
    return data.load(values.dataset, split, values.data_root, values.cache_dir)


def load_first(values: Flags, part: str) -> list[Problem]:
    """The first --test_number problems of --test_split, or the same for train."""
    return first(values, part, load_split(values, f"{part}_split"))


def first(values: Flags, part: str, problems: list[Problem]) -> list[Problem]:
    number = getattr(values, f"{part}_number")
    if number != -1 and not 0 < number <= len(problems):
        raise ValueError(
            f"--{part}_number must be -1 or from 1 to {len(problems):,}, the size of "
            f"{getattr(values, f'{part}_split') or f'the {part} part'}, not {number}."
        )
    return problems if number == -1 else problems[:number]


def fingerprint(problems: Sequence[Problem]) -> str:
    return caches.digest([problem.to_record() for problem in problems])[:16]


def folder_for(values: Flags, command: str, **inputs: str) -> RunFolder:
    """`inputs` identify the data and models, whose contents can change under the same flags."""
    settings = {"command": command, **values.settings(), **inputs}
    values.label = values.label or f"{command}-{caches.digest(settings)[:8]}"
    return RunFolder(Path(values.ckpt_root) / values.label, settings, values.as_flagfile())


def inherit_flags(values: Flags, run: str, names: Sequence[str]) -> dict[str, str]:
    """Gives the flags that the user left out the values of an earlier run. Returns all of those."""
    flagfile = Path(run).expanduser() / FLAGFILE
    lines = flagfile.read_text().splitlines() if flagfile.exists() else []
    earlier = dict(line.removeprefix("--").split("=", 1) for line in lines if "=" in line)
    if not values["dataset"].present:
        names = [*names, "dataset", "data_root", "test_split", "test_number"]
    for name in names:
        if name in earlier and not values[name].present:
            values[name].parse(earlier[name])
    return earlier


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
