"""A sweep's accuracies: their means and deviations over seeds, as a table and as a plot."""

import math
import statistics
from collections.abc import Mapping, Sequence

from tabmath.reports import breakdown, page
from tabmath.reports.results import Row, percent, score

type BySeed = dict[str, Mapping[str, Row]]
type Found = dict[tuple[str, tuple[str, ...]], BySeed]  # By a result's name and the grid's values.


def table(axes: Sequence[str], found: Found) -> list[list[str]]:
    lines = [["", *axes, "Mean", "Deviation", "Seeds", "Difference", "95% from", "to"]]
    leaders: dict[tuple[str, ...], BySeed] = {}
    for (name, point), runs in found.items():
        first = next(iter(found.values()))
        reference = leaders.get(point[:1], first)
        leaders.setdefault(point[:1], runs)
        mean, deviation = _accuracy(runs)
        figures = [f"{mean:.2f}", f"{deviation:.2f}" if len(runs) > 1 else "", str(len(runs))]
        change = None if runs is reference else difference(runs, reference)
        lines.append([name, *point, *figures, *([f"{x:+.2f}" for x in change or ()] or [""] * 3)])
    return lines


def difference(ours: BySeed, theirs: BySeed) -> tuple[float, float, float] | None:
    """In points, with its 95% interval. None if the runs have no two problems in common."""
    seeds = [seed for seed in ours if seed in theirs]
    shared = [set(breakdown.shared_ids(ours[seed], theirs[seed])) for seed in seeds]
    pids = sorted(set.intersection(*shared)) if shared else []
    if len(pids) < 2:
        return None
    changes = [
        [100 * (score(ours[seed][pid]) - score(theirs[seed][pid])) for pid in pids]
        for seed in seeds
    ]
    by_seed = [statistics.fmean(line) for line in changes]
    by_problem = [statistics.fmean(column) for column in zip(*changes, strict=True)]
    margin = math.hypot(*(breakdown.margin(x) for x in (by_seed, by_problem) if len(x) > 1))
    mean = statistics.fmean(by_seed)
    most = math.inf if breakdown.is_graded(ours) or breakdown.is_graded(theirs) else 100
    return mean, max(mean - margin, -most), min(mean + margin, most)


def plot(axes: Sequence[str], found: Found) -> str:
    """SVG of the mean and deviation along the first axis, with a line for each other setting."""
    from matplotlib.figure import Figure

    ticks = list(dict.fromkeys(point[:1] for _, point in found))
    series: dict[str, list[tuple[float, ...]]] = {}
    for (name, point), runs in found.items():
        label = ", ".join([name, *map("=".join, zip(axes[1:], point[1:], strict=True))])
        series.setdefault(label, []).append((ticks.index(point[:1]), *_accuracy(runs)))
    figure = Figure(figsize=(6, 3.4), layout="constrained")
    panel = figure.subplots()
    columns = (zip(*points, strict=True) for points in series.values())
    bars = [panel.errorbar(x, y, spread, fmt="o-", capsize=3) for x, y, spread in columns]
    panel.set_xticks(range(len(ticks)), ["".join(tick) for tick in ticks], parse_math=False)
    panel.set(xlabel="".join(axes[:1]), ylabel="Accuracy (%)")
    panel.spines[["top", "right"]].set_visible(False)
    for text in panel.legend(bars, series, frameon=False).get_texts():
        text.set_parse_math(False)
    return page.svg(figure)


def _accuracy(runs: BySeed) -> tuple[float, float]:
    each = [percent(rows) for rows in runs.values()]
    return statistics.fmean(each), statistics.stdev(each) if len(each) > 1 else 0.0
