"""What the commands that prompt a language model share: its client, its cost and its results."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from tqdm.auto import tqdm

from tabmath import llm, promptpg
from tabmath.commands import runs
from tabmath.commands.choosing import Way
from tabmath.commands.flags import Flags
from tabmath.data import own
from tabmath.problems import Problem
from tabmath.promptpg import costs, prompts, scoring, strategies
from tabmath.promptpg.scoring import Attempt
from tabmath.reports import breakdown, case_study, page, results
from tabmath.training.run_folder import RunFolder


class Training(NamedTuple):
    metrics: Sequence[dict[str, Any]]
    spent: Mapping[str, int]


def check_server_flags(values: Flags) -> None:
    if values.api_key_env and not values.base_url:
        raise ValueError("With --api_key_env, name the server too, with --base_url and --engine.")
    if values.base_url and not values["engine"].present:
        raise ValueError("With --base_url, name the server's model with --engine.")


def open_client(values: Flags) -> llm.Client:
    return llm.Client(
        values.fill(llm.ModelSettings),
        api_key_env=values.api_key_env,
        cache_dir=values.cache_dir,
        concurrency=values.concurrency,
        timeout=values.timeout,
    )


def load_problems(values: Flags) -> tuple[list[Problem], list[Problem]]:
    """All that may be shown or trained on, and the test problems.

    Without solutions, examples show answers alone.
    """
    if not values.data_file:
        return runs.load_split(values, "train_split"), runs.load_test(values)
    if values.test_file:
        problems, test = own.read(values.data_file), runs.load_test(values)
    else:
        parts = runs.own_parts(values)
        problems, test = parts["train"], parts["valid"]
    if not any(problem.solution for problem in problems):
        values.default_to(prompt_format="TQ-A")
    return problems, test


def overlap(seen: Sequence[Problem], test: Sequence[Problem]) -> list[str]:
    known = set(map(strategies.identity, seen))
    shared = [problem for problem in test if strategies.identity(problem) in known]
    return [
        f"{len(shared):,} of the test problems, such as {problem.pid}, are among the examples or "
        "the training problems too. None is shown as its own example."
        for problem in shared[:1]
    ]


def check_likelihoods(values: Flags, problems: Sequence[Problem]) -> None:
    """Refuses now a model or a problem that can give no likelihood."""
    for problem in problems:
        ending = prompts.gold_reply(problem, values.prompt_format)
    values.fill(llm.ModelSettings).body(llm.Given("", ending))


def check_prompts(
    values: Flags, pools: Sequence[Sequence[Problem]], problems: Sequence[Problem]
) -> None:
    """Refuses now what would otherwise fail in the middle of the run."""
    for pool in pools if values.shot_number else ():
        if values.shot_number > len(pool):
            raise ValueError(f"Cannot show {values.shot_number} of {len(pool)} candidate examples.")
        prompts.check_examples(prompts.template(values.prompt_format), pool, 1)
    for problem in problems:
        prompts.problem_block(problem, values.prompt_format)


def template_of(values: Flags) -> prompts.Template:
    escape, is_chat = values.escape_line_breaks, values.fill(llm.ModelSettings).is_chat
    return prompts.template(values.prompt_format, not is_chat if escape is None else escape)


def print_cost(
    values: Flags, pool: Sequence[Problem], asked: Sequence[Problem], most: Sequence[Problem] = ()
) -> None:
    """For a run that likely makes a call for each item of `asked`, or at most of `most`."""
    model, template = values.fill(llm.ModelSettings), template_of(values)
    prompting = costs.Prompting(
        pool, values.shot_number, values.prompt_format, template, _thinks_first(values)
    )
    likely, bound = (
        costs.likely(prompting, asked, model),
        costs.bound(prompting, most or asked, model),
    )
    lines = [
        f"At most {bound}. That takes the longest examples, and a token for every byte.",
        f"Likely {likely}, if the model writes like the examples.",
    ]
    if roomier := model.for_reasoning:
        lines.append(
            f"A model that reasons gets up to {roomier.token_limit:,} tokens a reply, and its "
            "first calls are made twice. --max_tokens sets a limit."
        )
    first = template(pool[: values.shot_number], asked[0]) + scoring.THINK * _thinks_first(values)
    print(*lines, "One prompt:\n", first, sep="\n")


def _thinks_first(values: Flags) -> bool:
    return "zero_shot_cot" in values and values.zero_shot_cot


def call_first(
    values: Flags, client: llm.Client, problem: Problem, examples: Sequence[Problem]
) -> None:
    """Makes one of the run's own calls early, so that a bad server shows before any long work."""
    if values.base_url:
        (attempt,) = _attempt(values, client, [problem], [examples])
        if attempt.reply.error and not attempt.reply.error.startswith(llm.TOO_LONG):
            raise ValueError(f"The first call failed. {attempt.reply.error}")


def _attempt(
    values: Flags,
    client: llm.Client,
    problems: Sequence[Problem],
    examples: Sequence[Sequence[Problem]],
    on_reply: Callable[[int], Any] | None = None,
) -> list[Attempt]:
    if _thinks_first(values):
        return scoring.attempt_in_two_calls(client, problems, values.prompt_format, on_reply)
    return scoring.attempt(client, problems, examples, template_of(values), on_reply)


def title_of(selector: "promptpg.Selector") -> str:
    return "PromptPG" if "h" in selector.params else "Selector"


def score(
    values: Flags, client: llm.Client, ways: Mapping[str, Way], problems: Sequence[Problem]
) -> dict[str, list[Attempt]]:
    chosen, scored = {name: way.choose(problems) for name, way in ways.items()}, {}
    for name, examples in chosen.items():
        with tqdm(desc=f"Scoring {name}", total=len(problems), unit="problem") as bar:
            scored[name] = _attempt(values, client, problems, examples, bar.update)
        check_some_reply([attempt.reply for attempt in scored[name]])
    return scored


def check_some_reply(replies: Sequence[llm.Reply]) -> None:
    if all(reply.error for reply in replies):
        raise ValueError(f"Every call failed. {replies[0].error}")


def usage_note(client: llm.Client) -> str:
    usage = client.usage
    return (
        f"Calls made: {usage.calls:,} ({usage.prompt_tokens:,} tokens in, {usage.reply_tokens:,} "
        f"out). Replies reused: {usage.reused:,}. Failed: {usage.failed:,}."
    )


def finish(
    values: Flags,
    folder: RunFolder,
    client: llm.Client,
    scored: Mapping[str, Sequence[Attempt]],
    notes: Sequence[str],
    training: Training | None = None,
) -> None:
    """Writes the first of `scored` to results.json, any other beside it, and the report."""
    rows, notes = {}, [*notes]
    upper_bound = prompts.shows_gold_solution(values.prompt_format)
    refused = sorted({n for attempts in scored.values() for a in attempts for n in a.reply.refused})
    args = values.settings() | dict.fromkeys(refused)
    if refused:
        notes.append(f"The server refused {' and '.join(refused)}, and so used its own default.")
    if client.usage.truncated:
        notes.append(
            f"The server seems to have truncated {client.usage.truncated:,} prompts. "
            "Give the model a longer context, and then another --cache_dir."
        )
    for index, (name, attempts) in enumerate(scored.items()):
        rows[name] = {str(a.problem.pid): _row(values, a) for a in attempts if a.verdict}
        failed = {a.problem.pid: a.reply.error for a in attempts if a.reply.error}
        cut_off = sum(attempt.reply.cut_off for attempt in attempts)
        extra = {"name": name, "failed": failed, "cut_off": cut_off, "upper_bound": upper_bound}
        contents = results.summarize(rows[name], args, **extra)
        strategy = name.lower().replace(" ", "_")
        by_strategy = index and strategy in (values.strategy or ())
        file_name = f"results_{strategy}.json" if by_strategy else results.file_name(index + 1)
        folder.write_json(file_name, contents)
        if failed:
            notes.append(f"{name}: {len(failed)} failed calls are left out; a rerun retries them.")
        if cut_off:
            notes.append(f"{name}: {cut_off} replies were cut off at the limit (--max_tokens).")
        if empty := sum(not row["output"] for row in rows[name].values()):
            why = " A completion ends at its first line break; try --api=chat."
            notes.append(
                f"{name}: {empty} replies were empty.{why * (not client.settings.is_chat)}"
            )
    notes += breakdown.differences(rows)
    if upper_bound:
        notes.append(f"An upper bound: {values.prompt_format} shows each problem's own solution.")
    notes.append(usage_note(client))
    curves = None
    if training:
        notes.append(f"Training used {training.spent['calls']:,} calls.")
        measured = [line for line in training.metrics if line["replies"]]
        panels = {"Mean reward": ["reward"], "Policy entropy (nats)": ["entropy"]}
        curves = page.curves(measured, "calls", panels) if measured else None
    title = f"{values.engine} on {runs.test_title(values)}"
    study = case_study.details(rows, training.spent if training else None)
    runs.report(folder, "replies.html", title, breakdown.table(rows), notes, curves=curves, **study)


def _row(values: Flags, attempt: Attempt) -> results.Row:
    assert attempt.verdict
    return {
        "shot_pids": [example.pid for example in attempt.examples],
        "shot_questions": [example.question for example in attempt.examples],
        "prompt": attempt.prompt,
        "output": attempt.reply.text,
        "cut_off": attempt.reply.cut_off,
        "calls": 1 + _thinks_first(values),
        "prompt_tokens": attempt.reply.prompt_tokens,
        "reply_tokens": attempt.reply.reply_tokens,
        **results.shown_fields(attempt.problem),
        **results.verdict_fields(attempt.verdict, str(attempt.problem.answer)),
    }
