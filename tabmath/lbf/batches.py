"""Padding examples to a few shapes, since each shape is compiled apart."""

import collections
import itertools
import operator
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import jax
import numpy as np

from tabmath.lbf import reading, simplicity
from tabmath.lbf.examples import Example, Tree, largest_explored
from tabmath.lbf.expressions import PAD
from tabmath.lbf.vocabulary import Encoded, Vocabulary

NO_PROBLEM = np.iinfo(np.int32).max


class Batch(NamedTuple):
    problems: Any  # [batch]; each one's row in the buffer, or NO_PROBLEM in a row of padding.
    words: Any  # [batch, words, ids]; each word and its features, padded with 0.
    positions: Any  # [batch, numbers]; where each number is among the words, padded with -1.
    needed: Any  # [batch]; the n from which the sizes to explore are worked out.
    operands: Any  # [batch, constants + numbers]; padded with NaN.
    prices: Any  # [batch, constants + numbers, 3]; see `simplicity`.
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
_COMPILING = 400_000  # A step compiles in about the time that it trains on this many words.


def group(
    examples: Sequence[Example],
    vocabulary: Vocabulary,
    with_gold: bool = False,
    epochs: int | None = None,
) -> list[Batch]:
    """All of the examples, in one large batch for each shape that they need.

    Given the `epochs` of a run, a shape that would not repay its compiling joins the next, unless
    that is the largest, whose trees are slow to fix.
    """
    encoded = [vocabulary.encode(example.reading) for example in examples]
    golds = [example.gold_tree or () if with_gold else () for example in examples]
    members = collections.defaultdict(list)
    for index, example in enumerate(examples):
        sizes = len(encoded[index].ids), len(example.reading.slots), len(golds[index])
        fits = (b for b in BUCKETS if all(map(operator.le, sizes, (*b, b.tree_size))))
        members[next(fits)].append(index)
    for small, large in itertools.pairwise(sorted(members.keys() - {BUCKETS[-1]})):
        if epochs and epochs * len(members[small]) * (large.words - small.words) < _COMPILING:
            members[large] = sorted(members[large] + members.pop(small))

    types = Batch._make([np.int32] * 4 + [np.float32] * 3 + [np.int32])
    groups = (
        [_row(index, examples[index], encoded[index], golds[index], bucket) for index in indices]
        for bucket, indices in sorted(members.items())
    )
    return [Batch(*map(np.array, zip(*rows, strict=True), types)) for rows in groups]


def _row(index: int, example: Example, encoded: Encoded, gold: Tree, bucket: Bucket) -> Batch:
    slots, spare = example.reading.slots, bucket.numbers - len(example.reading.slots)
    return Batch(
        problems=index,
        words=_padded(encoded.ids, bucket.words, [0] * len(encoded.ids[0])),
        positions=[encoded.starts[slot.position] for slot in slots] + [-1] * spare,
        needed=example.reading.needed,
        operands=[_float32(operand.value) for operand in example.operands] + [np.nan] * spare,
        prices=simplicity.prices(example) + [(0, 0, 0)] * spare,
        answers=np.nan if example.answer is None else float(example.answer),
        gold=_padded(gold, bucket.tree_size, PAD),
    )


def _padded(items: Sequence[Any], size: int, padding: Any) -> list[Any]:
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
    padding = Batch(NO_PROBLEM, 0, -1, 0, np.nan, 0, np.nan, PAD)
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
