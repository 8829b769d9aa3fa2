"""`report.html`: one page that needs no other file."""

import base64
import io
from collections.abc import Sequence
from typing import Any

import jinja2

from tabmath.reports import breakdown


def render(
    title: str,
    notes: Sequence[str],
    runs: breakdown.Runs,
    flags: str,
    metrics: Sequence[dict[str, Any]] = (),
) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("tabmath.reports", ""), autoescape=True, trim_blocks=True
    )
    header, *lines = breakdown.table(runs)
    measured = [line for line in metrics if line["replies"]]
    curves = _learning_curves(measured) if measured else None
    return environment.get_template("report.html").render(
        title=title, notes=notes, header=header, lines=lines, runs=runs, flags=flags, curves=curves
    )


def _learning_curves(metrics: Sequence[dict[str, Any]]) -> str:
    """An SVG picture, in base 64."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(9, 2.8), layout="constrained")
    labels = {"reward": "Mean reward (-1 to +1)", "entropy": "Policy entropy (nats)"}
    for axes, (name, label) in zip(figure.subplots(1, 2), labels.items(), strict=True):
        axes.plot([line["step"] for line in metrics], [line[name] for line in metrics], ".-")
        axes.set(xlabel="Step", title=label)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.spines[["top", "right"]].set_visible(False)
    picture = io.BytesIO()
    figure.savefig(picture, format="svg")
    return base64.b64encode(picture.getvalue()).decode()
