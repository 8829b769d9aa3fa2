"""Accuracy by question type, answer type and grade, as in the PromptPG paper."""

import math
import statistics
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from tabmath.reports.results import Row, score

GROUPS: dict[str, tuple[str, Container[object]]] = {
    "FREE": ("ques_type", ["free_text"]),
    "MC": ("ques_type", ["multi_choice"]),
    "INT": ("ans_type", ["integer_number"]),
    "DEC": ("ans_type", ["decimal_number"]),
    "EXTR": ("ans_type", ["extractive_text"]),
    "BOOL": ("ans_type", ["boolean_text"]),
    "OTH": ("ans_type", ["other_text"]),
    "1-6": ("grade", range(1, 7)),
    "7-8": ("grade", range(7, 9)),
}
_QUESTION_TYPES = ("FREE", "MC")
_Z_95 = statistics.NormalDist().inv_cdf(0.975)

Runs = Mapping[str, Mapping[str, Row]]  # Rows by problem id, by the name of the run.


class Difference(NamedTuple):
    """One run less another on the same problems, in points of accuracy or else in reward."""

    name: str
    other: str
    mean: float
    low: float  # The ends of the paired 95% interval.
    high: float


def in_group(row: Row, group: str) -> bool:
    field, values = GROUPS[group]
    return row.get(field) in values


def groups_of(runs: Runs) -> list[str]:
    """Those worth showing. Problems that lack TabMWP's labels have at most the question types."""
    rows = [row for run in runs.values() for row in run.values()]
    found = [name for name in GROUPS if any(in_group(row, name) for row in rows)]
    if set(found) - set(_QUESTION_TYPES):
        return list(GROUPS)
    return found if found[1:] else []


def is_graded(runs: Runs) -> bool:
    """Whether some reward is other than 0 and 1, so that their mean is no accuracy."""
    return any(score(row) not in (0, 1) for rows in runs.values() for row in rows.values())


def accuracies(rows: Mapping[str, Row]) -> dict[str, float | None]:
    """In percent; None for a group with no problems."""
    verdicts = {
        name: [row["true_false"] for row in rows.values() if in_group(row, name)] for name in GROUPS
    }
    verdicts["All"] = [row["true_false"] for row in rows.values()]
    return {name: 100 * sum(v) / len(v) if v else None for name, v in verdicts.items()}


def interval(correct: int, count: int) -> tuple[float, float]:
    """Wilson's 95% interval, in percent."""
    middle = correct + _Z_95**2 / 2
    spread = _Z_95 * math.sqrt(correct * (count - correct) / count + _Z_95**2 / 4)
    scale = 100 / (count + _Z_95**2)
    return max((middle - spread) * scale, 0), min((middle + spread) * scale, 100)


def interval_text(rows: Mapping[str, Row]) -> str:
    low, high = interval(sum(row["true_false"] for row in rows.values()), len(rows))
    return f"{low:.1f} to {high:.1f}"


def paired_interval(gained: int, lost: int, count: int) -> tuple[float, float]:
    """Agresti and Min's 95% interval, in points, for a difference on the same problems."""
    gained_share, lost_share = (gained + 0.5) / (count + 2), (lost + 0.5) / (count + 2)
    middle = gained_share - lost_share
    spread = _Z_95 * math.sqrt((gained_share + lost_share - middle**2) / (count + 2))
    return max(100 * (middle - spread), -100), min(100 * (middle + spread), 100)


def shared_ids(ours: Mapping[str, Row], theirs: Mapping[str, Row]) -> list[str]:
    """Those that both have. None if they are from different files, whose ids merely coincide."""
    shared = [pid for pid in ours if pid in theirs]
    alike = all(ours[pid].get("answer") == theirs[pid].get("answer") for pid in shared)
    return shared if alike else []


def margin(values: Sequence[float]) -> float:
    """Half the width of Student's 95% interval for their mean."""
    from scipy import special

    error = statistics.stdev(values) / math.sqrt(len(values))
    return float(special.stdtrit(len(values) - 1, 0.975)) * error


def mean_with_interval(values: Sequence[float]) -> tuple[float, float, float]:
    """Student's, which for one value has no ends."""
    mean, half = statistics.fmean(values), margin(values) if values[1:] else math.inf
    return mean, mean - half, mean + half


def difference_text(
    name: str, other: str, *figures: float, unit: str = "points", digits: int = 1
) -> str:
    """`figures` are the difference and the ends of its interval."""
    mean, low, high = (f"{figure:+.{digits}f}" for figure in figures)
    noise = ", so within noise" if figures[1] <= 0 <= figures[2] else ""
    return (
        f"{name} less {other}: {mean} {unit}, with a paired 95% interval of {low} to {high}{noise}."
    )


def paired(runs: Runs) -> list[Difference]:
    """The first run against each other one, on the problems that both have."""
    (name, ours), *others = runs.items()
    found, graded = [], is_graded(runs)
    for other, theirs in others:
        changes = [score(ours[p]) - score(theirs[p]) for p in shared_ids(ours, theirs)]
        if changes and graded:
            found.append(Difference(name, other, *mean_with_interval(changes)))
        elif changes:
            ends = paired_interval(changes.count(1), changes.count(-1), len(changes))
            found.append(Difference(name, other, 100 * statistics.fmean(changes), *ends))
    return found


def differences(runs: Runs) -> list[str]:
    """The same, in words."""
    if is_graded(runs):
        return [difference_text(*each, unit="in reward", digits=3) for each in paired(runs)]
    return [difference_text(*each) for each in paired(runs)]


def table(runs: Runs) -> list[list[str]]:
    """A header, then a line for each run."""
    if is_graded(runs):
        return _table_of_rewards(runs)
    names = [*groups_of(runs), "All"]
    lines = [["", *names, "95% interval", "Problems"]]
    for name, rows in runs.items():
        values = map(accuracies(rows).__getitem__, names)
        cells = ["-" if value is None else f"{value:.2f}" for value in values]
        lines.append([name, *cells, interval_text(rows), f"{len(rows):,}"])
    return lines


def _table_of_rewards(runs: Runs) -> list[list[str]]:
    lines = [["", "Mean reward", "95% interval", "Problems"]]
    for name, rows in runs.items():
        mean, low, high = mean_with_interval([*map(score, rows.values())])
        lines.append([name, f"{mean:.3f}", f"{low:.3f} to {high:.3f}", f"{len(rows):,}"])
    return lines


def as_text(lines: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
        for name, *cells in lines
    )
