"""Accuracy by question type, answer type and grade, as in the PromptPG paper."""

import math
import statistics
from collections.abc import Container, Mapping, Sequence

from tabmath.reports.results import Row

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
_Z_95 = statistics.NormalDist().inv_cdf(0.975)

Runs = Mapping[str, Mapping[str, Row]]  # Rows by problem id, by the name of the run.


def in_group(row: Row, group: str) -> bool:
    field, values = GROUPS[group]
    return row.get(field) in values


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


def difference_text(
    name: str, other: str, *figures: float, unit: str = "points", digits: int = 1
) -> str:
    """`figures` are the difference and the ends of its interval."""
    mean, low, high = (f"{figure:+.{digits}f}" for figure in figures)
    noise = ", so within noise" if figures[1] <= 0 <= figures[2] else ""
    return (
        f"{name} less {other}: {mean} {unit}, with a paired 95% interval of {low} to {high}{noise}."
    )


def differences(runs: Runs) -> list[str]:
    """The first run against each other one, on the problems that both have."""
    (name, ours), *others = runs.items()
    lines = []
    for other, theirs in others:
        if changes := [
            ours[p]["true_false"] - theirs[p]["true_false"] for p in shared_ids(ours, theirs)
        ]:
            low, high = paired_interval(changes.count(1), changes.count(-1), len(changes))
            lines.append(difference_text(name, other, 100 * statistics.fmean(changes), low, high))
    return lines


def table(runs: Runs) -> list[list[str]]:
    """A header, then a line for each run."""
    lines = [["", *GROUPS, "All", "95% interval", "Problems"]]
    for name, rows in runs.items():
        cells = ["-" if value is None else f"{value:.2f}" for value in accuracies(rows).values()]
        lines.append([name, *cells, interval_text(rows), f"{len(rows):,}"])
    return lines


def as_text(lines: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
        for name, *cells in lines
    )
