"""Asking the model about problems and judging its replies, for rewards and reports alike."""

import logging
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from tabmath import answers
from tabmath.llm import Client, Reply
from tabmath.problems import Problem
from tabmath.promptpg import prompts

_log = logging.getLogger(__name__)


class Attempt(NamedTuple):
    problem: Problem
    examples: Sequence[Problem]
    prompt: str
    reply: Reply
    verdict: answers.Verdict | None  # None if the call failed.

    @property
    def reward(self) -> int:
        return 0 if self.verdict is None else 1 if self.verdict.correct else -1


def attempt(
    client: Client,
    problems: Sequence[Problem],
    examples: Sequence[Sequence[Problem]],
    prompt_format: str,
    on_reply: Callable[[int], Any] | None = None,
) -> list[Attempt]:
    """Shows the model each problem after its own examples."""
    _check_answers(problems)
    pairs = list(zip(problems, examples, strict=True))
    texts = [prompts.build_prompt(shown, problem, prompt_format) for problem, shown in pairs]
    replies = client.complete(texts, on_reply)
    return [
        Attempt(problem, shown, text, reply, _judge(problem, reply))
        for (problem, shown), text, reply in zip(pairs, texts, replies, strict=True)
    ]


def attempt_in_two_calls(
    client: Client,
    problems: Sequence[Problem],
    prompt_format: str,
    on_reply: Callable[[int], Any] | None = None,
) -> list[Attempt]:
    """Zero-shot chain of thought (Kojima et al., 2022): the steps, then the answer given them."""
    _check_answers(problems)
    firsts = [
        f"{prompts.problem_block(p, prompt_format)} Let's think step by step." for p in problems
    ]
    steps = client.complete(firsts)
    pairs = zip(firsts, steps, strict=True)
    seconds = [f"{first} {reply.text.strip()} Therefore, the answer is" for first, reply in pairs]
    wanted = [text for text, reply in zip(seconds, steps, strict=True) if not reply.error]
    stated = iter(client.complete(wanted, on_reply))
    replies = [reply if reply.error else _as_statement(next(stated)) for reply in steps]
    return [
        Attempt(problem, [], text, reply, _judge(problem, reply))
        for problem, text, reply in zip(problems, seconds, replies, strict=True)
    ]


def _as_statement(reply: Reply) -> Reply:
    """A model that continues text has been given the first words of its own sentence."""
    return reply if reply.error else reply._replace(text=f"The answer is {reply.text.strip()}")


def _check_answers(problems: Sequence[Problem]) -> None:
    if unanswered := [problem for problem in problems if problem.answer is None]:
        raise ValueError(f"{unanswered[0].name} has no answer to judge a reply by.")


def _judge(problem: Problem, reply: Reply) -> answers.Verdict | None:
    if reply.error:
        _log.warning("%s got no reply. %s", problem.name, reply.error)
        return None
    return answers.judge(reply.text, str(problem.answer), problem.choices, cut_off=reply.cut_off)
