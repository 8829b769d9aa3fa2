"""Packing the tokens that are waiting into a step of one of a few fixed shapes."""

import dataclasses
from collections.abc import Callable
from typing import NamedTuple

import jax
import numpy as np

from tabmath.llm.embedded.constraints import Constraint
from tabmath.llm.embedded.drafts import draft
from tabmath.llm.embedded.sampling import Sampling
from tabmath.networks.paged_attention import PAGE_SIZE, Layout


@dataclasses.dataclass(eq=False)
class Generation:
    """One request, as it advances."""

    prompt: list[int]
    max_tokens: int
    has_stopped: Callable[[list[int]], bool]
    sampling: Sampling = Sampling()
    constraint: Constraint | None = None
    forced: list[int] = dataclasses.field(default_factory=list)  # A reply to score, not choose.
    log_probabilities: list[float] = dataclasses.field(default_factory=list)  # Of `forced`.
    reply: list[int] = dataclasses.field(default_factory=list)
    finish_reason: str | None = None
    pages: list[int] = dataclasses.field(default_factory=list)
    cached: int = 0  # How many of its tokens the pages hold.

    @property
    def tokens(self) -> list[int]:
        return self.prompt + self.reply

    def guesses(self) -> list[tuple[int, float]]:
        """The next tokens, each with the chance that it and all before it are right."""
        known = self.forced[len(self.reply) :]
        if self.constraint and not self.forced:
            known = self.constraint.certain_tokens()
        certain = [(token, 1.0) for token in known]
        return (certain or draft(self.tokens))[: self.max_tokens - len(self.reply) - 1]

    def append(self, token: int) -> None:
        self.reply.append(token)
        if self.constraint:
            self.constraint.follow(token)
        if self.has_stopped(self.reply):
            self.finish_reason = "stop"
        elif len(self.reply) == self.max_tokens:
            self.finish_reason = "length"


class Shape(NamedTuple):
    tokens: int
    spans: int
    span_width: int


# Reading prompts takes wide spans and needs no logits. Writing takes narrow spans.
READING = (Shape(128, spans=4, span_width=64), Shape(512, spans=16, span_width=64))
# An accelerator takes little longer over this than over the others. A processor gains nothing.
LONG_READING = Shape(4096, spans=96, span_width=64)
WRITING = (Shape(16, 16, 8), Shape(32, 32, 4), Shape(64, 64, 4), Shape(128, 128, 4))
# A right guess saves a pass over the sequence's cache, which costs about four tokens' products.
_WORTH_A_LARGER_STEP = 0.25
_WORTH_SPARE_ROOM = 0.03

type Batch = dict[Generation, list[int]]  # The tokens to feed, which follow those that are cached.


def next_batch(generations: list[Generation]) -> tuple[Batch, Shape]:
    """The next step's work. Older generations go first, as those that share their pages need."""
    unread = {g: g.prompt[g.cached : -1] for g in generations}
    unread_count = sum(map(len, unread.values()))
    small, large = READING
    if unread_count >= small.tokens // 2:
        shape = large if unread_count >= large.tokens else small
        if unread_count >= LONG_READING.tokens // 4 and jax.default_backend() != "cpu":
            shape = LONG_READING
        return _fill(unread, shape), shape

    waiting = {g: g.tokens[g.cached :] for g in generations}
    guesses = [
        (chance, g, token)
        for g in generations
        for token, chance in g.guesses()
        if chance >= _WORTH_SPARE_ROOM
    ]
    needed = sum(map(len, waiting.values()))
    wanted = needed + sum(chance >= _WORTH_A_LARGER_STEP for chance, _, _ in guesses)
    shape = min(WRITING, key=lambda shape: abs(np.log(shape.tokens / wanted)))
    guesses.sort(key=lambda guess: -guess[0])
    for _, generation, token in guesses[: max(shape.tokens - needed, 0)]:
        waiting[generation].append(token)
    return _fill(waiting, shape), shape


def _fill(waiting: Batch, shape: Shape) -> Batch:
    batch, tokens_left, spans_left = {}, shape.tokens, shape.spans
    for generation, tokens in waiting.items():
        if taken := tokens[: min(tokens_left, spans_left * shape.span_width)]:
            batch[generation] = taken
            tokens_left -= len(taken)
            spans_left -= -(-len(taken) // shape.span_width)
    return batch


def lay_out(batch: Batch, shape: Shape, max_pages: int) -> tuple[jax.Array, Layout]:
    """The batch as the arrays that the network takes."""
    tokens, positions, pages, cells = np.zeros((4, shape.tokens), np.int32)
    positions[:] = -1
    span_tokens = np.zeros((shape.spans, shape.span_width), np.int32)
    span_ends = np.zeros(shape.spans, np.int32)
    span_pages = np.zeros((shape.spans, max_pages), np.int32)
    index, span = 0, -1
    for generation, fed in batch.items():
        for offset, token in enumerate(fed):
            position, column = generation.cached + offset, offset % shape.span_width
            if column == 0:
                span += 1
                span_pages[span, : len(generation.pages)] = generation.pages
            tokens[index], positions[index] = token, position
            pages[index] = generation.pages[position // PAGE_SIZE]
            cells[index] = span * shape.span_width + column
            span_tokens[span, column], span_ends[span] = index, position + 1
            index += 1
    layout = jax.device_put([positions, pages, cells, span_tokens, span_ends, span_pages])
    return jax.device_put(tokens), Layout(*layout)
