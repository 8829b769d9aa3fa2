"""Asking the model about problems and judging its replies, for rewards and reports alike."""

import logging
import weakref
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from tabmath import answers
from tabmath.answers import replies as reply_parts
from tabmath.domains import Solution
from tabmath.llm import Client, Prompt, Reply, ServerError
from tabmath.problems import Problem
from tabmath.promptpg import own_rewards, prompts
from tabmath.promptpg.style import Style
from tabmath.training import hosts

THINK = " Let's think step by step."
MOST_ANSWERLESS = 20  # A model whose first replies are all empty or cut off stops the run.

# Each client's prompts and replies that held no answer, or None once one has.
_answerless: weakref.WeakKeyDictionary[Client, list[tuple[Prompt, Reply]] | None]
_answerless = weakref.WeakKeyDictionary()
_log = logging.getLogger(__name__)


class Attempt(NamedTuple):
    problem: Problem
    examples: Sequence[Problem]
    prompt: str
    reply: Reply
    verdict: answers.Verdict | None  # None if the call failed.
    program: Solution | None = None  # As it was run, if the reply was to be one.
    own_reward: float | None = None  # By the style's reward, if it has one.

    @property
    def reward(self) -> float | None:
        if self.verdict is None or self.own_reward is not None:
            return self.own_reward
        return 1 if self.verdict.correct else -1


def ask(
    client: Client,
    problems: Sequence[Problem],
    examples: Sequence[Sequence[Problem]],
    style: Style,
    on_reply: Callable[[int], Any] | None = None,
    has_answer: Callable[[Reply], bool] = lambda reply: bool(reply.text),
) -> tuple[list[str], list[Reply]]:
    """Shows the model each problem after its own examples. Returns the prompts and the replies."""
    asked = [style.prompt(*pair) for pair in zip(examples, problems, strict=True)]
    return [prompt.text for prompt in asked], send(client, problems, asked, on_reply, has_answer)


def send(
    client: Client,
    problems: Sequence[Problem],
    asked: Sequence[Prompt],
    on_reply: Callable[[int], Any] | None = None,
    has_answer: Callable[[Reply], bool] = lambda reply: bool(reply.text),
) -> list[Reply]:
    """The reply to each problem's prompt."""
    return _logged(problems, _complete_warily(client, asked, on_reply, has_answer))


def attempt(
    client: Client,
    problems: Sequence[Problem],
    examples: Sequence[Sequence[Problem]],
    style: Style,
    on_reply: Callable[[int], Any] | None = None,
) -> list[Attempt]:
    """As `ask`, with the replies judged."""
    if style.reward:
        texts, replies = ask(client, problems, examples, style, on_reply)
    else:
        _check_answers(problems)
        texts, replies = ask(client, problems, examples, style, on_reply, _has_answer)
    return [
        _judged(style, problem, shown, text, reply)
        for problem, shown, text, reply in zip(problems, examples, texts, replies, strict=True)
    ]


def likelihoods(
    client: Client,
    problems: Sequence[Problem],
    examples: Sequence[Sequence[Problem]],
    style: Style,
    on_reply: Callable[[int], Any] | None = None,
) -> list[Reply]:
    """Replies that hold the `log_likelihood` of each problem's gold reply after its examples."""
    given = [style.with_gold_reply(*pair) for pair in zip(examples, problems, strict=True)]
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
    steps = _complete_warily(client, [*map(Prompt, firsts)], None, _has_answer)
    pairs = zip(firsts, steps, strict=True)
    seconds = [f"{first} {reply.text.strip()} Therefore, the answer is" for first, reply in pairs]
    wanted = [text for text, reply in zip(seconds, steps, strict=True) if not reply.error]
    stated = iter(client.complete(wanted, on_reply))
    replies = _logged(problems, [r if r.error else _as_statement(r, next(stated)) for r in steps])
    return [
        _judged(Style(), problem, [], text, reply)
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
    asked: Sequence[Prompt],
    on_reply: Callable[[int], Any] | None,
    has_answer: Callable[[Reply], bool],
) -> list[Reply]:
    """Until the model has given one answer, it is asked only a few prompts at a time."""
    found: list[Reply] = []
    answerless = _answerless.setdefault(client, [])
    while answerless is not None and len(found) < len(asked):
        some = asked[len(found) :][: MOST_ANSWERLESS - len(answerless)]
        replies = _complete(client, some, on_reply)
        found += replies
        answerless += [pair for pair in zip(some, replies, strict=True) if not pair[1].error]
        if any(has_answer(reply) for _, reply in answerless):
            answerless = _answerless[client] = None
        elif len(answerless) >= MOST_ANSWERLESS:
            del _answerless[client]
            # The server may be at fault, and once mended it must be asked again.
            client.forget([prompt for prompt, reply in answerless if not reply.cut_off])
            raise ServerError(_why_answerless(client, *answerless[-1]))
    return found + _complete(client, asked[len(found) :], on_reply)


def _why_answerless(client: Client, prompt: Prompt, last: Reply) -> str:
    start = f"The model's first {MOST_ANSWERLESS} replies were all empty or cut off"
    if last.cut_off:
        return f"{start}: they reach the token limit before an answer. Give a higher --max_tokens."
    if client.settings.stop(prompt):
        return f"{start}. A completion ends at its first line break; try --api=chat."
    return f"{start}. Check --engine and, if the model reasons, give a higher --max_tokens."


def _complete(
    client: Client, asked: Sequence[Prompt], on_reply: Callable[[int], Any] | None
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


def _judged(
    style: Style, problem: Problem, examples: Sequence[Problem], prompt: str, reply: Reply
) -> Attempt:
    asked = problem, examples, prompt, reply
    if reply.error:
        return Attempt(*asked, None)
    if not style.reward:
        return Attempt(*asked, *style.judge(examples, problem, reply))
    reward = own_rewards.earned(style.reward, problem, reply.text)
    verdict = answers.Verdict(reply_parts.own_words(reply.text).strip(), reward >= 1)
    return Attempt(*asked, verdict, own_reward=reward)
