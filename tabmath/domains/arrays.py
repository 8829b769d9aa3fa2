"""Examples as arrays, padded to a few shapes, since each shape is compiled apart."""

import collections
import itertools
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

from tabmath.domains.programs import PAD

NO_PROBLEM = np.iinfo(np.int32).max
_COMPILE_COST_IN_WORDS = 400_000  # A step compiles in about the time it trains on this many.


class Batch(NamedTuple):
    problems: Any  # [batch]; each one's row in the buffer, or NO_PROBLEM in a row of padding.
    words: Any  # [batch, words, ids]; each word and its features, padded with 0.
    positions: Any  # [batch, leaves]; where each of its own leaves is among the words, or -1.
    expected_leaves: Any  # [batch]; about how many leaves its tree needs. 0 in a row of padding.
    operands: Any  # [batch, constants + leaves]; padded with NaN. None without a `Fixer`.
    prices: Any  # [batch, constants + leaves, 3]; see `prices`.
    answers: Any  # [batch]; None without a `Fixer`.
    gold: Any  # [batch, size]; all PAD unless the method uses it. No tree can be longer.
    layout: Any = None  # Any further inputs that the domain's network takes, padded with 0.


class Bucket(NamedTuple):
    """The sizes of one shape."""

    words: int
    leaves: int
    tree_size: int


def padding(like: Batch) -> Batch:
    """The value that pads each array of a batch."""
    number = None if like.operands is None else np.nan
    zeros = jax.tree.map(lambda _: 0, like.layout)
    return Batch(NO_PROBLEM, 0, -1, 0, number, 0, number, PAD, zeros)


def shapes(bucket: Bucket, ids: int, constants: int, with_values: bool = False) -> Batch:
    """An array of the shape and type that each field has in one row."""
    leaves = constants + bucket.leaves
    return Batch(
        problems=np.empty((), np.int32),
        words=np.empty((bucket.words, ids), np.int32),
        positions=np.empty(bucket.leaves, np.int32),
        expected_leaves=np.empty((), np.int32),
        operands=np.empty(leaves, np.float32) if with_values else None,
        prices=np.empty((leaves, 3), np.float32),
        answers=np.empty((), np.float32) if with_values else None,
        gold=np.empty(bucket.tree_size, np.int32),
    )


def group(
    sizes: Sequence[tuple[int, int, int]],
    buckets: Sequence[Bucket],
    shapes_of: Callable[[Bucket], Batch],
    row_of: Callable[[int, Bucket], Batch],
    epochs: int | None = None,
) -> list[Batch]:
    """Pads each example to the first bucket that holds it.

    Args:
        sizes: Each example's words, leaves and tokens of its gold tree.
        buckets: From the smallest to the largest.
        shapes_of: Gives a bucket's `shapes`.
        row_of: Gives the example at a place as arrays or lists, with no padding.
        epochs: Of a run. Given these, a bucket that would not repay its compiling joins the next,
            unless that is the largest, whose trees are slow to fix.

    Returns:
        One large batch for each bucket that is used.
    """
    members = collections.defaultdict(list)
    for place, size in enumerate(sizes):
        members[next(b for b in buckets if all(map(operator.le, size, b)))].append(place)
    for small, large in itertools.pairwise(sorted(members.keys() - {buckets[-1]})):
        if (
            epochs
            and epochs * len(members[small]) * (large.words - small.words) < _COMPILE_COST_IN_WORDS
        ):
            members[large] = sorted(members[large] + members.pop(small))
    return [_stacked(places, b, shapes_of(b), row_of) for b, places in sorted(members.items())]


def _stacked(
    places: list[int], bucket: Bucket, like: Batch, row_of: Callable[[int, Bucket], Batch]
) -> Batch:
    """Rows are made one at a time, since many of them as lists would take gigabytes."""

    def empty(shape: np.ndarray, fill: float) -> np.ndarray:
        return np.full((len(places), *shape.shape), fill, shape.dtype)

    whole = jax.tree.map(empty, like, padding(like))
    structure: Any = jax.tree.structure(whole)
    arrays = jax.tree.leaves(whole)
    for row, place in enumerate(places):
        parts = map(np.asarray, structure.flatten_up_to(row_of(place, bucket)))
        for array, part in zip(arrays, parts, strict=True):
            array[(row, *map(slice, part.shape))] = part
    return whole
