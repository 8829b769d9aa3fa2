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
    if unanswered := [problem for problem in problems if problem.answer is None]:
        raise ValueError(f"{unanswered[0].name} has no answer to judge a reply by.")
    pairs = list(zip(problems, examples, strict=True))
    texts = [prompts.build_prompt(shown, problem, prompt_format) for problem, shown in pairs]
    replies = client.complete(texts, on_reply)
    return [
        Attempt(problem, shown, text, reply, _judge(problem, reply))
        for (problem, shown), text, reply in zip(pairs, texts, replies, strict=True)
    ]


def _judge(problem: Problem, reply: Reply) -> answers.Verdict | None:
    if reply.error:
        _log.warning("%s got no reply. %s", problem.name, reply.error)
        return None
    return answers.judge(reply.text, str(problem.answer), problem.choices, cut_off=reply.cut_off)
