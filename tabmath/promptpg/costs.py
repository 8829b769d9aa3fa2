"""What prompting will cost, worked out before any call: a bound, and a likely figure."""

import itertools
import re
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from tabmath.llm import ModelSettings
from tabmath.problems import Problem
from tabmath.promptpg import attempts, prompts
from tabmath.promptpg.style import Style

_CHAT_TEMPLATE_TOKENS, _LIKELY_CHAT_TEMPLATE_TOKENS = 100, 20
_TURN_TOKENS = 10
_UNPROMPTED_REPLY_TOKENS = 150  # With no example to follow, a chat model explains itself.
_TOKEN = re.compile(r"[A-Za-z]{1,9}|\d{1,2}|\n|\S")  # About what tokenizers make of a text.


class Prompting(NamedTuple):
    pool: Sequence[Problem]
    shot_number: int
    style: Style
    think_first: bool = False  # Then a second call repeats the first, with its reply.


class Cost(NamedTuple):
    calls: int
    prompt_tokens: int
    reply_tokens: int

    def __str__(self) -> str:
        return "{:,} calls, {:,} prompt tokens and {:,} reply tokens".format(*self)


def describe(
    way: Prompting,
    model: ModelSettings,
    scored: Sequence[Problem],
    asked: Sequence[Problem] = (),
    calls: int = 0,
    epochs: int = 1,
) -> str:
    """For scoring each of `scored`, and making at most `calls` about `asked` over `epochs`."""
    longest_first = sorted(asked, key=lambda problem: -len(way.style.text([], problem).encode()))
    repeated = (problem for problem in longest_first for _ in range(max(epochs, 2)))
    most = bound(way, [*scored, *itertools.islice(repeated, calls)], model)
    usual = likely(way, [*scored, *itertools.islice(itertools.cycle(asked), calls)], model)
    lines = [
        f"At most {most}. That takes the longest examples, and a token for every byte.",
        f"Likely {usual}, if the model writes like the examples.",
    ]
    if roomier := model.for_reasoning:
        lines.append(
            f"A model that reasons gets up to {roomier.token_limit:,} tokens a reply, and its "
            "first calls are made twice. --max_tokens sets a limit."
        )
    prompt = way.style.prompt(way.pool[: way.shot_number], scored[0]).text
    return "\n".join(
        [*lines, "One prompt:\n", prompt + (attempts.THINK if way.think_first else "")]
    )


def bound(way: Prompting, asked: Sequence[Problem], model: ModelSettings) -> Cost:
    """For one attempt at each of `asked`. No tokenizer makes more tokens than a text has bytes."""

    def size(examples: Sequence[Problem], problem: Problem) -> int:
        return len(way.style.text(examples, problem).encode())

    pool = way.pool if way.shot_number else []
    longest = sorted(pool, key=lambda example: -size([example], asked[0]))[: way.shot_number]
    around = _CHAT_TEMPLATE_TOKENS + _TURN_TOKENS * 2 * len(longest) * way.style.chat_turns
    tokens = sum(size(longest, problem) + around for problem in asked)
    return _total(way, len(asked), tokens, model.token_limit, model.token_limit)


def likely(way: Prompting, asked: Sequence[Problem], model: ModelSettings) -> Cost:
    """The same, with examples of the pool's mean size, and replies as long as theirs."""
    shown, reply = 0.0, float(_UNPROMPTED_REPLY_TOKENS)
    if way.shot_number:
        shown = way.shot_number * statistics.fmean(_added(way.style, e) for e in way.pool)
        replies = (prompts.gold_reply(each, way.style.prompt_format, False) for each in way.pool)
        reply = statistics.fmean(map(count_tokens, replies))
    shown += _LIKELY_CHAT_TEMPLATE_TOKENS if model.is_chat or way.style.chat_turns else 0
    tokens = sum(count_tokens(way.style.text([], problem)) + shown for problem in asked)
    return _total(way, len(asked), tokens, min(reply, model.token_limit), 10)


def _added(style: Style, example: Problem) -> int:
    """The tokens that an example adds to a prompt."""
    if not style.template:
        return count_tokens(prompts.example_block(example, style.prompt_format, False))
    return count_tokens(style.text([example], example)) - count_tokens(style.text([], example))


def count_tokens(text: str) -> int:
    return len(_TOKEN.findall(text))


def _total(way: Prompting, count: int, prompt_tokens: float, reply: float, second: int) -> Cost:
    """`reply` and `second` are the tokens of each first and second reply."""
    if not way.think_first:
        return Cost(count, round(prompt_tokens), round(count * reply))
    repeated = 2 * prompt_tokens + count * (reply + _CHAT_TEMPLATE_TOKENS)
    return Cost(2 * count, round(repeated), round(count * (reply + second)))
