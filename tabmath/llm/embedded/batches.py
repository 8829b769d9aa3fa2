"""Packing the tokens that are waiting into a step of one of a few fixed shapes."""

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import jax
import numpy as np

from tabmath.llm.embedded.constraints import Constraint
from tabmath.llm.embedded.drafts import draft
from tabmath.llm.embedded.sampling import Sampling
from tabmath.networks.paged_attention import PAGE_SIZE, Layout, Spans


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
    narrow_spans: int  # For writing, which takes a few tokens of each sequence.
    wide_spans: int = 0  # For reading prompts.

    @property
    def spans(self) -> dict[int, int]:
        """How many there are of each width."""
        return {_NARROW: self.narrow_spans, _WIDE: self.wide_spans}


_NARROW, _WIDE = 4, 64
_MOST_IN_NARROW = 16  # More of a sequence's tokens than this are quicker in a wide span.
_SMALL = Shape(8, 8), Shape(16, 16), Shape(32, 32), Shape(64, 64)
_LARGE = Shape(160, 96, 4), Shape(512, 96, 14)
# An accelerator takes little longer over a large step, and as long to compile a small one.
_ON_ACCELERATOR = Shape(32, 32), Shape(160, 96, 4), Shape(4096, 128, 96)
# A right guess saves a pass over the sequence's cache, which costs about four tokens' products.
_WORTH_A_LARGER_STEP = 0.25
_WORTH_SPARE_ROOM = 0.03

type Batch = dict[Generation, list[int]]  # The tokens to feed, which follow those that are cached.


def next_batch(generations: list[Generation]) -> tuple[Batch, Shape]:
    """The next step's work. Replies advance while later prompts are read, at those steps' rate."""
    waiting = {g: g.tokens[g.cached :] for g in generations}
    shapes = (*_SMALL, *_LARGE) if jax.default_backend() == "cpu" else _ON_ACCELERATOR
    reached = _fill(waiting, shapes[-1])
    guesses = [
        (chance, g, token)
        for g in reached
        for token, chance in g.guesses()
        if chance >= _WORTH_SPARE_ROOM
    ]
    needed = sum(map(len, reached.values()))
    likely = sum(chance >= _WORTH_A_LARGER_STEP for chance, _, _ in guesses)
    shape = min(shapes, key=lambda shape: abs(np.log(shape.tokens / (needed + likely))))
    # With more to read, a likely guess takes a prompt's place; otherwise any takes only spare room.
    has_more = needed < sum(map(len, waiting.values()))
    guesses.sort(key=lambda guess: -guess[0])
    for _, generation, token in guesses[: likely if has_more else max(shape.tokens - needed, 0)]:
        waiting[generation].append(token)
    return _fill(waiting, shape), shape


def _fill(waiting: Batch, shape: Shape) -> Batch:
    """Oldest first, and none after one that is cut short, since it may share that one's pages."""
    batch, tokens_left, spans_left = {}, shape.tokens, shape.spans
    for generation, tokens in waiting.items():
        count = sum(size for *_, size in _take_spans(min(len(tokens), tokens_left), spans_left))
        if count:
            batch[generation] = tokens[:count]
        if count < len(tokens):
            break
        tokens_left -= count
    return batch


def _take_spans(count: int, spans_left: dict[int, int]) -> Iterator[tuple[int, int, int]]:
    """For `count` tokens, while any spans are left: each one's width, number and tokens."""
    while count:
        is_wide = spans_left[_WIDE] and (count > _MOST_IN_NARROW or not spans_left[_NARROW])
        width = _WIDE if is_wide else _NARROW
        if not spans_left[width]:
            return
        spans_left[width] -= 1
        yield width, spans_left[width], min(count, width)
        count -= min(count, width)


def _no_spans(count: int, width: int, max_pages: int) -> Any:
    """As NumPy's arrays, which can be filled in."""
    return Spans._make(np.zeros((count, *each), np.int32) for each in ([width], [], [max_pages]))


def lay_out(batch: Batch, shape: Shape, max_pages: int) -> tuple[jax.Array, Layout]:
    """The batch as the arrays that the network takes."""
    tokens, positions, pages, cells = np.zeros((4, shape.tokens), np.int32)
    positions[:] = -1
    spans = {width: _no_spans(n, width, max_pages) for width, n in shape.spans.items() if n}
    first_cell = {_NARROW: 0, _WIDE: _NARROW * shape.narrow_spans}
    start, spans_left = 0, shape.spans
    for generation, fed in batch.items():
        position, own_pages = generation.cached, np.array(generation.pages)
        tokens[start : start + len(fed)] = fed
        for width, span, size in _take_spans(len(fed), spans_left):
            columns = np.arange(size)
            places = start + columns
            positions[places] = position + columns
            pages[places] = own_pages[positions[places] // PAGE_SIZE]
            cells[places] = first_cell[width] + span * width + columns
            start, position = start + size, position + size
            spans[width].tokens[span, :size] = places
            spans[width].ends[span] = position
            spans[width].pages[span, : len(own_pages)] = own_pages
    layout: Any = positions, pages, cells, tuple(spans.values())
    return jax.device_put((tokens, Layout(*layout)))
