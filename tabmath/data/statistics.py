"""The figures by which the TabMWP paper describes its data set."""

from collections.abc import Iterable, Sequence

from tabmath.problems import Problem


def describe(problems: Sequence[Problem]) -> dict[str, str]:
    """Words are split at white space. A table's cells and rows include its header."""
    tables = [rows for problem in problems if (rows := problem.rows)]
    texts = {
        name: [text for problem in problems if (text := getattr(problem, name))]
        for name in ("question", "answer", "solution")
    }
    different_tables = {(p.table_title, p.table) for p in problems if p.table}
    counts = {
        "Problems": len(problems),
        "Free-text problems": sum(not problem.choices for problem in problems),
        "Multiple-choice problems": sum(bool(problem.choices) for problem in problems),
        **{f"Different {name}s": len(set(values)) for name, values in texts.items()},
        "Different tables": len(different_tables),
        "Different tables with a title": sum(bool(title) for title, _ in different_tables),
    }
    sizes = {
        "Cells in a table": (len(rows) * len(rows[0]) for rows in tables),
        "Rows in a table": map(len, tables),
        "Columns in a table": (len(rows[0]) for rows in tables),
        **{f"Words per {name}": [len(t.split()) for t in values] for name, values in texts.items()},
    }
    return {name: f"{count:,}" for name, count in counts.items()} | {
        f"{name} (mean/max)": _mean_and_max(values) for name, values in sizes.items()
    }


def _mean_and_max(values: Iterable[int]) -> str:
    values = list(values)
    return f"{sum(values) / len(values):.1f}/{max(values)}" if values else "-"
