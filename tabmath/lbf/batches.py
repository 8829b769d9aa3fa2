"""Padding examples to a few shapes, since each shape is compiled apart."""

import collections
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import jax
import numpy as np

from tabmath.lbf import reading
from tabmath.lbf.examples import Example, Vocabulary, largest_explored
from tabmath.lbf.expressions import PAD

NO_PROBLEM = np.iinfo(np.int32).max


class Batch(NamedTuple):
    problems: Any  # [batch]; each one's row in the buffer, or NO_PROBLEM in a row of padding.
    words: Any  # [batch, words]; padded with 0.
    positions: Any  # [batch, numbers]; where each number is among the words, padded with -1.
    needed: Any  # [batch]; the n from which the sizes to explore are worked out.
    operands: Any  # [batch, constants + numbers]; padded with NaN.
    answers: Any  # [batch]
    gold: Any  # [batch, size]; all PAD unless the method uses it. No tree can be longer.


class Bucket(NamedTuple):
    words: int
    numbers: int

    @property
    def tree_size(self) -> int:
        return largest_explored(self.numbers)


BUCKETS = (
    *(Bucket(20, 4), Bucket(28, 4), Bucket(36, 4), Bucket(48, 6)),
    *(Bucket(80, 12), Bucket(reading.MAX_WORDS, reading.MAX_NUMBERS)),
)
_LONG = 48  # A batch of longer problems has fewer rows, and so no more words.


def group(
    examples: Sequence[Example], vocabulary: Vocabulary, with_gold: bool = False
) -> list[Batch]:
    """All of the examples, in one large batch for each shape that they need."""
    members = collections.defaultdict(list)
    for index, example in enumerate(examples):
        words, slots, _ = example.reading
        gold = example.gold_tree or () if with_gold else ()
        bucket = next(
            b
            for b in BUCKETS
            if len(words) <= b.words and len(slots) <= b.numbers and len(gold) <= b.tree_size
        )
        row = Batch(
            problems=index,
            words=_padded(vocabulary.ids(words), bucket.words, 0),
            positions=_padded([slot.position for slot in slots], bucket.numbers, -1),
            needed=example.reading.needed,
            operands=[_float32(operand.value) for operand in example.operands]
            + [np.nan] * (bucket.numbers - len(slots)),
            answers=np.nan if example.answer is None else float(example.answer),
            gold=_padded(gold, bucket.tree_size, PAD),
        )
        members[bucket].append(row)
    types = Batch(np.int32, np.int32, np.int32, np.int32, np.float32, np.float32, np.int32)
    return [
        Batch(*map(np.array, zip(*rows, strict=True), types)) for _, rows in sorted(members.items())
    ]


def _padded(items: Sequence[int], size: int, padding: int) -> list[int]:
    return [*items, *[padding] * (size - len(items))]


def _float32(value: Fraction) -> float:
    """The evaluator takes whole values to be exact, so nothing else may round to one."""
    rounded = np.float32(value)
    if value.denominator > 1 and rounded.is_integer():
        rounded = np.nextafter(rounded, np.float32(np.inf if value > float(rounded) else -np.inf))
    return float(rounded)


def split(whole: Batch, size: int, order: np.ndarray | None = None) -> Iterator[Batch]:
    """Batches of up to `size` rows, in the given order. The last is padded."""
    order = np.arange(len(whole.problems)) if order is None else order
    size = min(size, -(-size * _LONG // whole.words.shape[1]))
    padding = Batch(NO_PROBLEM, 0, -1, 0, np.nan, np.nan, PAD)
    for start in range(0, len(order), size):
        rows = order[start : start + size]

        def take(array: np.ndarray, fill: float, rows: np.ndarray = rows) -> np.ndarray:
            extra = np.full((size - len(rows), *array.shape[1:]), fill, array.dtype)
            return np.concatenate([array[rows], extra])

        yield jax.tree.map(take, whole, padding)


def shuffled(groups: Sequence[Batch], size: int, random: np.random.Generator) -> list[Batch]:
    """One epoch."""
    batches = [
        batch
        for whole in groups
        for batch in split(whole, size, random.permutation(len(whole.problems)))
    ]
    return [batches[index] for index in random.permutation(len(batches))]
