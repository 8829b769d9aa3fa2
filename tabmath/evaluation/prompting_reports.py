"""The reports of runs that prompt a language model."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tabmath import llm
from tabmath.evaluation import comparison, strategies
from tabmath.evaluation.comparison import Report, Result
from tabmath.promptpg import own_rewards
from tabmath.reports import likelihoods, page
from tabmath.training import metrics

_PANELS = {"Mean reward": ["reward"], "Policy entropy (nats)": ["entropy"]}


def of_accuracy(
    client: llm.Client,
    scored: Sequence[Result],
    notes: Sequence[str],
    spent: Mapping[str, int] | None = None,
    trained_in: Path | None = None,
) -> Report:
    """With the learning curves of the run in `trained_in`. A strategy's file is named after it."""
    files = {strategies.title(n): f"results_{n}.json" for n in (*strategies.NAMES, "manual")}
    for result in scored[1:]:
        result.file_name = files.get(result.name)
    if reward := scored[0].summary.get("reward"):
        judge = "your own reward" if reward == own_rewards.OWN else f"the reward {reward}"
        notes = [f"Scored by {judge}. A reply that earns 1 or more counts as right.", *notes]
    report = comparison.compare(scored, notes, spent)
    report.notes += call_notes(client, scored)
    steps = [line for line in metrics.read(trained_in) if line["replies"]] if trained_in else []
    report.details["curves"] = page.curves(steps, "calls", _PANELS) if steps else None
    return report


def of_likelihoods(
    client: llm.Client, found: dict[str, dict[str, float]], notes: Sequence[str]
) -> Report:
    """From `score_likelihoods`."""
    notes = [*notes, *likelihoods.differences(found), *call_notes(client)]
    return Report(likelihoods.table(found), notes, details={"measure": "Likelihood"})


def call_notes(client: llm.Client, scored: Sequence[Result] = ()) -> list[str]:
    """What a client's calls cost, and how they differed from what was asked."""
    usage, notes = client.usage, []
    if refused := sorted({name for result in scored for name in result.args}):
        notes.append(f"The server refused {' and '.join(refused)}, and so used its own default.")
    if usage.truncated:
        notes.append(
            f"The server seems to have truncated {usage.truncated:,} prompts. "
            "Give the model a longer context, and then another --cache_dir."
        )
    if any(result.summary["upper_bound"] for result in scored):
        notes.append("An upper bound: the prompt format shows each problem's own solution.")
    return [
        *notes,
        f"Calls made: {usage.calls:,} ({usage.prompt_tokens:,} tokens in, {usage.reply_tokens:,} "
        f"out). Replies reused: {usage.reused:,}. Failed: {usage.failed:,}.",
    ]
