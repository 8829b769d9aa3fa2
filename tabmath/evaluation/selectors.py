"""Scoring a language model, with examples that selectors and strategies choose."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tabmath import answers, llm, progress
from tabmath.data import own
from tabmath.evaluation import comparison
from tabmath.evaluation.comparison import Result
from tabmath.evaluation.strategies import ZERO_SHOT, Selects
from tabmath.problems import Problem
from tabmath.promptpg import attempts, own_rewards, prompts, strategies, templates
from tabmath.promptpg.attempts import Attempt
from tabmath.promptpg.style import Style
from tabmath.reports import results
from tabmath.settings import DEFAULT_SEED


def score_selectors(
    selectors: Mapping[str, Selects],
    problems: own.Problems,
    client: llm.Client,
    prompt_format: str = "TQ-SA",
    template: templates.AnyTemplate | None = None,
    think_first: bool = False,
    **asking: Any,
) -> list[Result]:
    """Asks a model each problem, after the examples that each selector picks for it.

    Args:
        selectors: `Selector`s and strategies, by name.
        problems: With their answers.
        client: The language model.
        prompt_format: Of every prompt, so that the results can be compared.
        template: As for `promptpg.train`, in place of the format.
        think_first: Zero-shot chain of thought, in two calls and with no examples.
        asking: `system_prompt`, `reward`, `chat_turns` and `escape_line_breaks`, as for
            `promptpg.train`; and `fixing`, as in its settings.

    Returns:
        A result for each selector. A call that failed is left out of it, and listed in its summary.
    """
    problems = own.read(problems, templated=bool(template))
    pids, scored = comparison.ids(problems), []
    style = Style.for_model(client.settings, prompt_format, template, **asking)
    if think_first and (style.system_prompt or style.reward):
        raise ValueError("Zero-shot chain of thought takes no system prompt or reward.")
    own_rewards.check_answers(style.reward, problems)
    # All choose before the first call, so that a mistake in one costs nothing.
    examples = [shown for each in selectors.values() for shown in each.select_many(problems)]
    # They are asked together, so that none waits for another's last and longest replies.
    with progress.bar(desc="Scoring", total=len(examples), unit="problem") as bar:
        asked = [*problems] * len(selectors)
        everyone = _attempt(client, asked, examples, style, think_first, bar.update)
    for place, name in enumerate(selectors):
        found = everyone[place * len(problems) :][: len(problems)]
        _check_some_reply([attempt.reply for attempt in found])
        is_chat = client.settings.is_chat or (style.chat_turns and not think_first)
        result = _result(name, dict(zip(pids, found, strict=True)), is_chat, 1 + think_first)
        result.summary["upper_bound"] = prompts.shows_gold_solution(prompt_format)
        if style.reward:
            result.summary["reward"] = own_rewards.name_of(style.reward)
        scored.append(result)
    return scored


def try_server(
    selector: Selects,
    problem: Problem,
    client: llm.Client,
    think_first: bool = False,
    **asking: Any,
) -> None:
    """Makes one of `score_selectors`' calls early, so that a bad server shows before long work."""
    if client.settings.base_url:
        examples, style = (
            selector.select_many([problem]),
            Style.for_model(client.settings, **asking),
        )
        (attempt,) = _attempt(client, [problem], examples, style, think_first)
        if attempt.reply.error and not attempt.reply.error.startswith(llm.TOO_LONG):
            raise ValueError(f"The first call failed. {attempt.reply.error}")


def score_likelihoods(
    selectors: Mapping[str, Selects],
    problems: Sequence[Problem],
    client: llm.Client,
    prompt_format: str = "TQ-SA",
    **asking: Any,
) -> dict[str, dict[str, float]]:
    """The mean log-probability of each gold reply's tokens, by selector and problem id.

    The arguments are as for `score_selectors`, and the model must give likelihoods.
    """
    problems = own.read(problems)
    found, pids = {}, comparison.ids(problems)
    style = Style.for_model(client.settings, prompt_format, **asking)
    for name, selector in selectors.items():
        examples = selector.select_many(problems)
        with progress.bar(desc=f"Scoring {name}", total=len(problems), unit="problem") as bar:
            replies = attempts.likelihoods(client, problems, examples, style, bar.update)
        _check_some_reply(replies)
        values = zip(pids, (reply.log_likelihood for reply in replies), strict=True)
        found[name] = {pid: value for pid, value in values if value is not None}
    return found


def score_guess(problems: own.Problems, seed: int = DEFAULT_SEED) -> Result:
    """The paper's heuristic, which calls no model: any option, or any number of the problem."""
    problems, rows = own.read(problems), {}
    for pid, problem in zip(comparison.ids(problems), problems, strict=True):
        reply, answer = f"The answer is {strategies.guess(problem, seed)}.", str(problem.answer)
        verdict = results.verdict_fields(answers.judge_reply(problem, reply), answer)
        rows[pid] = {"output": reply, **results.shown_fields(problem), **verdict}
    return Result("Guess", rows, {"name": "Guess"})


def check_prompts(
    selectors: Sequence[Selects], problems: Sequence[Problem], style: Style, shot_number: int
) -> None:
    """Refuses now what would otherwise fail in the middle of a run."""
    for pool in (each.pool for each in selectors if shot_number and each is not ZERO_SHOT):
        if shot_number > len(pool):
            raise ValueError(f"Cannot show {shot_number} of {len(pool)} candidate examples.")
        prompts.check_examples(style.text, pool, 1)
    for problem in problems:
        style.text([], problem)
    own_rewards.check_answers(style.reward, problems)


def check_likelihoods(
    model: llm.ModelSettings, problems: Sequence[Problem], prompt_format: str
) -> None:
    """Refuses now a model or a problem that can give no likelihood."""
    for problem in problems:
        model.body(llm.Given("", prompts.gold_reply(problem, prompt_format)))


def pool_notes(
    selectors: Mapping[str, Selects], test: Sequence[Problem], asked: Sequence[Problem] = ()
) -> list[str]:
    """Any overlap with the test; and the pools' sizes, which matter more than most choosing."""
    seen = [*asked, *(example for selector in selectors.values() for example in selector.pool)]
    known, notes = set(map(strategies.identity, seen)), []
    if shared := [problem for problem in test if strategies.identity(problem) in known]:
        notes.append(
            f"{len(shared):,} of the test problems, such as {shared[0].pid}, are among the "
            "examples or the training problems too. None is shown as its own example."
        )
    if sizes := [f"{len(each.pool):,} for {name}" for name, each in selectors.items() if each.pool]:
        notes.append(f"Candidates: {', '.join(sizes)}.")
    return notes


def _attempt(
    client: llm.Client,
    problems: Sequence[Problem],
    examples: Sequence[Sequence[Problem]],
    style: Style,
    think_first: bool,
    on_reply: Callable[[int], Any] | None = None,
) -> list[Attempt]:
    if think_first:
        return attempts.attempt_in_two_calls(client, problems, style.prompt_format, on_reply)
    return attempts.attempt(client, problems, examples, style, on_reply)


def _check_some_reply(replies: Sequence[llm.Reply]) -> None:
    if all(reply.error for reply in replies):
        raise ValueError(f"Every call failed. {replies[0].error}")


def _result(name: str, found: Mapping[str, Attempt], is_chat: bool, calls: int) -> Result:
    rows = {pid: _row(attempt, calls) for pid, attempt in found.items() if attempt.verdict}
    failed = {pid: attempt.reply.error for pid, attempt in found.items() if attempt.reply.error}
    cut_off, notes = sum(attempt.reply.cut_off for attempt in found.values()), []
    if failed:
        notes.append(f"{name}: {len(failed)} failed calls are left out; a rerun retries them.")
    if cut_off:
        notes.append(f"{name}: {cut_off} replies were cut off at the limit (--max_tokens).")
    if empty := sum(not row["output"] for row in rows.values()):
        advice = " A completion ends at its first line break; try --api=chat."
        notes.append(f"{name}: {empty} replies were empty.{'' if is_chat else advice}")
    refused = dict.fromkeys(n for attempt in found.values() for n in attempt.reply.refused)
    return Result(name, rows, {"name": name, "failed": failed, "cut_off": cut_off}, notes, refused)


def _row(attempt: Attempt, calls: int) -> results.Row:
    assert attempt.verdict
    program = attempt.program
    return {
        "shot_pids": [example.pid for example in attempt.examples],
        "shot_questions": [example.question for example in attempt.examples],
        "prompt": attempt.prompt,
        "output": attempt.reply.text,
        **({"program": program.expression, "steps": program.steps} if program else {}),
        "cut_off": attempt.reply.cut_off,
        "calls": calls,
        "prompt_tokens": attempt.reply.prompt_tokens,
        "reply_tokens": attempt.reply.reply_tokens,
        **results.shown_fields(attempt.problem),
        **results.verdict_fields(attempt.verdict, str(attempt.problem.answer)),
        **({} if attempt.own_reward is None else {"reward": attempt.own_reward}),
    }
