"""A sweep's grid, and gathering its runs into one report."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from tabmath.evaluation.comparison import Report
from tabmath.reports import page, results, sheets, sweeps
from tabmath.training.run_folder import RunFolder

_OWN_TO_EACH_RUN = ("seed", "label", "ckpt_root")


def read_grid(lines: Sequence[str]) -> dict[str, list[str]]:
    """Each flag's values, from lines such as lr=0.1,0.2."""
    grid: dict[str, list[str]] = {}
    for line in lines:
        name, _, listed = line.lstrip("-").partition("=")
        if not listed:
            raise ValueError(f"--grid takes a flag and its values, as in lr=0.1,0.2, not {line!r}.")
        if name in _OWN_TO_EACH_RUN:
            raise ValueError(f"The sweep sets each run's --{name}. For seeds, give --seeds.")
        grid[name] = list(dict.fromkeys(value.strip() for value in listed.split(",")))
    return grid


def describe(axes: Iterable[str], point: Sequence[str], seed: str) -> str:
    return "_".join([*map("=".join, zip(axes, point, strict=True)), f"seed={seed}"])


def report(
    folder: RunFolder, axes: Sequence[str], runs: Mapping[tuple[tuple[str, ...], str], Path]
) -> Report:
    """`runs` are folders, by their values on the axes and their seed. Writes the table and plot."""
    found: sweeps.Found = {}
    engines: dict[str, None] = {}
    has_reward = False
    for (point, seed), run in runs.items():
        for path in sorted(run.glob("results*.json")):
            contents = results.read(path)
            name = contents.get("name", path.stem)
            found.setdefault((name, point), {})[seed] = contents["results"]
            has_reward |= "reward" in contents
            if "upper_bound" in contents:  # Only a language model's results have it.
                engines[contents["args"]["engine"]] = None
    table, picture = sweeps.table(axes, found), sweeps.plot(axes, found)
    folder.write("sweep.csv", sheets.as_csv(table))
    folder.write("accuracy.svg", picture)
    notes = [f"Asked: {'; '.join(engines)}."] if engines else []
    notes += ["Accuracy here is 100 times the mean reward."] * has_reward
    return Report(table, notes, template="sweep.html", details={"plot": page.address(picture)})
