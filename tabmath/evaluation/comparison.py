"""Results, and setting them side by side."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tabmath.problems import Problem
from tabmath.reports import breakdown, case_study, page, results
from tabmath.training.run_folder import RunFolder


@dataclasses.dataclass
class Result:
    """How one selector, solver or model did."""

    name: str
    rows: dict[str, results.Row] = dataclasses.field(repr=False)  # By each problem's id.
    summary: dict[str, Any] = dataclasses.field(default_factory=dict)  # More for its file.
    notes: list[str] = dataclasses.field(default_factory=list)
    args: dict[str, Any] = dataclasses.field(default_factory=dict)  # In place of the run's own.
    file_name: str | None = None  # By default, one that goes by its place in a report.
    details: Any = dataclasses.field(default=None, repr=False)  # For a report's pictures.

    @property
    def accuracy(self) -> float:
        """In percent. With a reward in place of the scorer, 100 times its mean."""
        return results.percent(self.rows)

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of `accuracy`."""
        scores = [*map(results.score, self.rows.values())]
        if not breakdown.is_graded({self.name: self.rows}):
            return breakdown.interval(int(sum(scores)), len(scores))
        _, low, high = breakdown.mean_with_interval(scores)
        return 100 * low, 100 * high


@dataclasses.dataclass
class Report:
    """A table with notes, which prints as text, and the page that goes with it."""

    table: list[list[str]]
    notes: list[str]
    results: Sequence[Result] = ()
    template: str = "page.html"
    details: dict[str, Any] = dataclasses.field(default_factory=dict, repr=False)  # For the page.

    def __str__(self) -> str:
        return "\n".join([breakdown.as_text(self.table), *self.notes])

    def _repr_html_(self) -> str:
        measure = self.details.get("measure")
        return page.render("summary.html", table=self.table, notes=self.notes, measure=measure)

    def __getitem__(self, name: str) -> Result:
        by_name = {result.name: result for result in self.results}
        if name not in by_name:
            raise KeyError(f"There is no result {name!r}, only {', '.join(by_name)}.")
        return by_name[name]

    @property
    def differences(self) -> list[breakdown.Difference]:
        """The first result less each other one, with a paired 95% interval."""
        rows = {result.name: result.rows for result in self.results}
        return breakdown.paired(rows) if rows else []

    def records(self) -> list[dict[str, Any]]:
        """One for each result and problem, as `pandas.DataFrame` takes them."""
        return [
            {"name": result.name, "id": pid, **row}
            for result in self.results
            for pid, row in result.rows.items()
        ]

    def html(self, title: str, flags: str = "") -> str:
        summary = {"title": title, "table": self.table, "notes": self.notes, "flags": flags}
        return page.render(self.template, **summary, **self.details)

    def write(self, folder: RunFolder, title: str, args: Mapping[str, Any]) -> Path:
        """Writes each result's file, and the page, whose path it returns."""
        for number, result in enumerate(self.results, 1):
            contents = results.summarize(result.rows, {**args, **result.args}, **result.summary)
            folder.write_json(result.file_name or results.file_name(number), contents)
        return folder.write("report.html", self.html(title, folder.flagfile))


def compare(
    scored: Sequence[Result], notes: Sequence[str] = (), spent: Mapping[str, int] | None = None
) -> Report:
    """Sets results side by side.

    Args:
        scored: Results with distinct names, from any of the `score_` functions.
        notes: Lines to put first.
        spent: A selector's `spent`, to show beside the cost of scoring.

    Returns:
        The accuracy of each with its interval, the first's paired difference from each other one,
        and the case study.
    """
    rows = {result.name: result.rows for result in scored}
    if not scored or len(rows) < len(scored):
        raise ValueError("Comparing needs at least one result, and a different name for each.")
    notes = [*notes, *(note for result in scored for note in result.notes)]
    notes += breakdown.differences(rows)
    details = case_study.details(rows, spent)
    return Report(breakdown.table(rows), notes, scored, "replies.html", details)


def ids(problems: Sequence[Problem]) -> list[str]:
    """Each one's `pid`; or, unless all have their own, its number from 1."""
    if not problems:
        raise ValueError("There are no problems to score.")
    pids = [problem.pid for problem in problems]
    has_own = None not in pids and len(set(pids)) == len(pids)
    return [str(pid if has_own else number) for number, pid in enumerate(pids, 1)]
