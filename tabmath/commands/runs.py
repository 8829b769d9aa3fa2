"""From flags to a run's problems and folder, and from its results to a report."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tabmath import caches, data
from tabmath.commands.flags import Flags
from tabmath.problems import Problem
from tabmath.reports import breakdown, page
from tabmath.training.run_folder import RunFolder


def load_split(values: Flags, flag: str) -> list[Problem]:
    """The problems of --train_split or --test_split."""
    split = getattr(values, flag) or getattr(data.DATASETS[values.dataset], flag)
    setattr(values, flag, split)
    return data.load(values.dataset, split, values.data_root, values.cache_dir)


def load_test_problems(values: Flags) -> list[Problem]:
    problems = load_split(values, "test_split")
    if values.test_number != -1 and not 0 < values.test_number <= len(problems):
        raise ValueError(
            f"--test_number must be -1 or from 1 to {len(problems):,}, the size of "
            f"{values.test_split}, not {values.test_number}."
        )
    return problems if values.test_number == -1 else problems[: values.test_number]


def fingerprint(problems: Sequence[Problem]) -> str:
    return caches.digest([problem.to_record() for problem in problems])[:16]


def folder_for(values: Flags, command: str, **inputs: str) -> RunFolder:
    """`inputs` identify the data and models, whose contents can change under the same flags."""
    settings = {"command": command, **values.settings(), **inputs}
    values.label = values.label or f"{command}-{caches.digest(settings)[:8]}"
    return RunFolder(Path(values.ckpt_root) / values.label, settings, values.as_flagfile())


def report(
    folder: RunFolder,
    title: str,
    notes: Sequence[str],
    runs: breakdown.Runs,
    metrics: Sequence[dict[str, Any]] = (),
) -> None:
    """Writes the page and prints the summary."""
    path = folder.write("report.html", page.render(title, notes, runs, folder.flagfile, metrics))
    print("", title, breakdown.as_text(breakdown.table(runs)), *notes, f"Report: {path}", sep="\n")
