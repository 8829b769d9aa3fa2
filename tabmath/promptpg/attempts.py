"""Asking the model about problems and judging its replies, for rewards and reports alike."""

import logging
import weakref
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from tabmath import answers
from tabmath.answers import replies as reply_parts
from tabmath.llm import Client, Given, Reply, ServerError
from tabmath.problems import Problem
from tabmath.promptpg import prompts
from tabmath.training import hosts

THINK = " Let's think step by step."
MOST_ANSWERLESS = 20  # A model whose first replies are all empty or cut off stops the run.

# Each client's prompts and replies that held no answer, or None once one has.
_answerless: weakref.WeakKeyDictionary[Client, list[tuple[str, Reply]] | None]
_answerless = weakref.WeakKeyDictionary()
_log = logging.getLogger(__name__)


class Attempt(NamedTuple):
    problem: Problem
    examples: Sequence[Problem]
    prompt: str
    reply: Reply
    verdict: answers.Verdict | None  # None if the call failed.

    @property
    def reward(self) -> int | None:
        return None if self.verdict is None else 1 if self.verdict.correct else -1


def ask(
    client: Client,
    problems: Sequence[Problem],
    examples: Sequence[Sequence[Problem]],
    template: prompts.Template,
    on_reply: Callable[[int], Any] | None = None,
    has_answer: Callable[[Reply], bool] = lambda reply: bool(reply.text),
) -> tuple[list[str], list[Reply]]:
    """Shows the model each problem after its own examples. Returns the prompts and the replies."""
    texts = [template(*pair) for pair in zip(examples, problems, strict=True)]
    return texts, _logged(problems, _complete_warily(client, texts, on_reply, has_answer))


def attempt(
    client: Client,
    problems: Sequence[Problem],
    examples: Sequence[Sequence[Problem]],
    template: prompts.Template,
    on_reply: Callable[[int], Any] | None = None,
) -> list[Attempt]:
    """As `ask`, with the replies judged."""
    _check_answers(problems)
    texts, replies = ask(client, problems, examples, template, on_reply, _has_answer)
    return [
        Attempt(problem, shown, text, reply, _judge(problem, reply))
        for problem, shown, text, reply in zip(problems, examples, texts, replies, strict=True)
    ]


def likelihoods(
    client: Client,
    problems: Sequence[Problem],
    examples: Sequence[Sequence[Problem]],
    prompt_format: str,
    on_reply: Callable[[int], Any] | None = None,
) -> list[Reply]:
    """Replies that hold the `log_likelihood` of each problem's gold reply after its examples."""
    given = [
        Given(prompts.build_prompt(e, p, prompt_format), f" {prompts.gold_reply(p, prompt_format)}")
        for p, e in zip(problems, examples, strict=True)
    ]
    return _logged(problems, _complete(client, given, on_reply))


def attempt_in_two_calls(
    client: Client,
    problems: Sequence[Problem],
    prompt_format: str,
    on_reply: Callable[[int], Any] | None = None,
) -> list[Attempt]:
    """Zero-shot chain of thought (Kojima et al., 2022): the steps, then the answer given them."""
    _check_answers(problems)
    firsts = [prompts.problem_block(problem, prompt_format) + THINK for problem in problems]
    steps = _complete_warily(client, firsts, None, _has_answer)
    pairs = zip(firsts, steps, strict=True)
    seconds = [f"{first} {reply.text.strip()} Therefore, the answer is" for first, reply in pairs]
    wanted = [text for text, reply in zip(seconds, steps, strict=True) if not reply.error]
    stated = iter(client.complete(wanted, on_reply))
    replies = _logged(problems, [r if r.error else _as_statement(r, next(stated)) for r in steps])
    return [
        Attempt(problem, [], text, reply, _judge(problem, reply))
        for problem, text, reply in zip(problems, seconds, replies, strict=True)
    ]


def _as_statement(steps: Reply, reply: Reply) -> Reply:
    """With both calls' tokens. The model has been given the first words of its own sentence."""
    return reply._replace(
        text=f"The answer is {reply.text.strip()}",
        prompt_tokens=steps.prompt_tokens + reply.prompt_tokens,
        reply_tokens=steps.reply_tokens + reply.reply_tokens,
    )


def _has_answer(reply: Reply) -> bool:
    if reply.cut_off:
        return bool(reply_parts.statements(reply_parts.own_text(reply.text), cut_off=True))
    return bool(reply_parts.own_words(reply.text).strip())


def _complete_warily(
    client: Client,
    texts: Sequence[str],
    on_reply: Callable[[int], Any] | None,
    has_answer: Callable[[Reply], bool],
) -> list[Reply]:
    """Until the model has given one answer, it is asked only a few prompts at a time."""
    found: list[Reply] = []
    answerless = _answerless.setdefault(client, [])
    while answerless is not None and len(found) < len(texts):
        some = texts[len(found) :][: MOST_ANSWERLESS - len(answerless)]
        replies = _complete(client, some, on_reply)
        found += replies
        answerless += [pair for pair in zip(some, replies, strict=True) if not pair[1].error]
        if any(has_answer(reply) for _, reply in answerless):
            answerless = _answerless[client] = None
        elif len(answerless) >= MOST_ANSWERLESS:
            del _answerless[client]
            # The server may be at fault, and once mended it must be asked again.
            client.forget([text for text, reply in answerless if not reply.cut_off])
            raise ServerError(_why_answerless(client, answerless[-1][1]))
    return found + _complete(client, texts[len(found) :], on_reply)


def _why_answerless(client: Client, last: Reply) -> str:
    start = f"The model's first {MOST_ANSWERLESS} replies were all empty or cut off"
    if last.cut_off:
        return f"{start}: they reach the token limit before an answer. Give a higher --max_tokens."
    if not client.settings.is_chat:
        return f"{start}. A completion ends at its first line break; try --api=chat."
    return f"{start}. Check --engine and, if the model reasons, give a higher --max_tokens."


def _complete(
    client: Client, asked: Sequence[str | Given], on_reply: Callable[[int], Any] | None
) -> list[Reply]:
    """Several hosts share out the calls."""
    replies = hosts.share(lambda some: client.complete(some, on_reply), asked)
    return [Reply(*fields) for fields in replies]


def _logged(problems: Sequence[Problem], replies: list[Reply]) -> list[Reply]:
    for problem, reply in zip(problems, replies, strict=True):
        if reply.error:
            _log.warning("%s got no reply. %s", problem.name, reply.error)
    return replies


def _check_answers(problems: Sequence[Problem]) -> None:
    if unanswered := [problem for problem in problems if problem.answer is None]:
        raise ValueError(f"{unanswered[0].name} has no answer to judge a reply by.")


def _judge(problem: Problem, reply: Reply) -> answers.Verdict | None:
    if reply.error:
        return None
    return answers.judge(reply.text, str(problem.answer), problem.choices, cut_off=reply.cut_off)
