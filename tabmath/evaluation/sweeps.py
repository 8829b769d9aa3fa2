"""Gathering the runs of a sweep into one report."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tabmath.evaluation.comparison import Report
from tabmath.reports import page, results, sweeps
from tabmath.training.run_folder import RunFolder


def report(
    folder: RunFolder, axes: Sequence[str], runs: Mapping[tuple[tuple[str, ...], str], Path]
) -> Report:
    """`runs` are folders, by their values on the axes and their seed. Writes the table and plot."""
    found: sweeps.Found = {}
    engines: dict[str, None] = {}
    for (point, seed), run in runs.items():
        for path in sorted(run.glob("results*.json")):
            contents = results.read(path)
            name = contents.get("name", path.stem)
            found.setdefault((name, point), {})[seed] = contents["results"]
            if "upper_bound" in contents:  # Only a language model's results have it.
                engines[contents["args"]["engine"]] = None
    table, picture = sweeps.table(axes, found), sweeps.plot(axes, found)
    folder.write("sweep.csv", sweeps.as_csv(table))
    folder.write("accuracy.svg", picture)
    notes = [f"Asked: {'; '.join(engines)}."] if engines else []
    return Report(table, notes, template="sweep.html", details={"plot": page.address(picture)})
