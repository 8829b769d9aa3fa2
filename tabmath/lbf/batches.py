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
from tabmath.lbf.tabular import features, linking, meanings, search
from tabmath.lbf.tabular.examples import FIRST_LEAF, MAX_TREE_SIZE, TableExample
from tabmath.lbf.vocabulary import Encoded, Vocabulary
from tabmath.networks.table_gts import Layout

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
    layout: Any = None  # For tables, a `Layout`. Their `numbers` are leaves of every kind.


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
TABLE_BUCKETS = (
    Bucket(16, 10),
    Bucket(26, 14),
    Bucket(48, 18),
    Bucket(linking.MAX_WORDS + 1, linking.MAX_LEAVES),
)
_LONG = 48  # A batch of longer problems has fewer rows, and so no more words.
_COMPILING = 400_000  # A step compiles in about the time that it trains on this many words.


def group(
    examples: Sequence[Any],
    vocabulary: Vocabulary,
    with_gold: bool = False,
    epochs: int | None = None,
) -> list[Batch]:
    """All of the examples, in one large batch for each shape that they need.

    Given the `epochs` of a run, a shape that would not repay its compiling joins the next, unless
    that is the largest, whose trees are slow to fix.
    """
    if examples and isinstance(examples[0], TableExample):
        return _group_tables(examples, vocabulary)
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

    types = [np.int32] * 4 + [np.float32] * 3 + [np.int32]
    groups = (
        [_row(index, examples[index], encoded[index], golds[index], bucket) for index in indices]
        for bucket, indices in sorted(members.items())
    )
    return [Batch(*map(np.array, zip(*rows, strict=True), types)) for rows in groups]


def _group_tables(examples: Sequence[TableExample], vocabulary: Vocabulary) -> list[Batch]:
    members = collections.defaultdict(list)
    for index, example in enumerate(examples):
        words, leaves = map(len, example.described)
        fits = (b for b in TABLE_BUCKETS if words <= b.words and leaves <= b.numbers)
        members[next(fits)].append(index)
    groups = []
    for bucket, indices in sorted(members.items()):
        whole = _empty_tables(len(indices), bucket, examples[0].first_link - FIRST_LEAF)
        arrays = jax.tree.leaves(whole)
        for row, index in enumerate(indices):
            parts = [
                *(filled := _table_row(index, examples[index], vocabulary, bucket))[:-1],
                *filled.layout,
            ]
            for array, part in zip(arrays, map(np.asarray, parts), strict=True):
                array[(row, *map(slice, part.shape))] = part
        groups.append(whole)
    return groups


def _empty_tables(rows: int, bucket: Bucket, constants: int) -> Batch:
    words, leaves = bucket

    def full(*shape: int, fill: float = 0, dtype: Any = np.int32) -> np.ndarray:
        return np.full((rows, *shape), fill, dtype)

    layout = Layout(
        leaves=full(leaves, features.OF_A_LEAF),
        types=full(constants + leaves),
        to_words=full(leaves, words, dtype=np.int16),
        to_leaves=full(leaves, leaves, dtype=np.int16),
        meanings=full(words + leaves),
    )
    return Batch(
        problems=full(),
        words=full(words, features.OF_A_WORD),
        positions=full(leaves, fill=-1),
        needed=full(),
        operands=full(0, dtype=np.float32),
        prices=full(constants + leaves, 3, dtype=np.float32),
        answers=full(0, dtype=np.float32),
        gold=full(MAX_TREE_SIZE, fill=PAD),
        layout=layout,
    )


def _table_row(index: int, example: TableExample, vocabulary: Vocabulary, bucket: Bucket) -> Batch:
    """Trees over tables are run on the host, so it has no operands or answer."""
    (words, leaves), (said, named) = example.described, meanings.texts_of(example.reading)
    layout = Layout(
        vocabulary.ids(leaves, features.OF_A_LEAF),
        [leaf.types for leaf in example.leaves],
        *features.relations(example.reading),
        vocabulary.meanings.ids(_padded(said, bucket.words, "") + named),
    )
    return Batch(
        problems=index,
        words=vocabulary.ids(words, features.OF_A_WORD),
        positions=[1 + min(link.positions, default=-1) for link in example.reading.links],
        needed=1 + sum(bool(link.matches) for link in example.reading.links),
        operands=[],
        prices=search.prices(example),
        answers=[],
        gold=example.gold_tree or [],
        layout=layout,
    )


def with_meanings(batch: Batch, vocabulary: Vocabulary) -> Batch:
    """A table's batch is ready for the network once its meanings are vectors, and not their ids."""
    if not (layout := batch.layout):
        return batch
    return batch._replace(
        layout=layout._replace(meanings=vocabulary.meanings.vectors(layout.meanings))
    )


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
    padding = Batch(
        NO_PROBLEM, 0, -1, 0, np.nan, 0, np.nan, PAD, whole.layout and Layout(0, 0, 0, 0, 0)
    )
    for start in range(0, len(order), size):
        rows = order[start : start + size]

        def take(array: np.ndarray, fill: float, rows: np.ndarray = rows) -> np.ndarray:
            extra = np.full((size - len(rows), *array.shape[1:]), fill, array.dtype)
            return np.concatenate([array[rows], extra])

        yield jax.tree.map(take, whole, padding)


def shuffled(
    groups: Sequence[Batch],
    size: int,
    random: np.random.Generator,
    visits: np.ndarray | None = None,
) -> list[Batch]:
    """One epoch, which takes each problem once or as many times as its entry in `visits`."""

    def rows(whole: Batch) -> np.ndarray:
        each_once = np.arange(len(whole.problems))
        return each_once if visits is None else each_once.repeat(visits[whole.problems])

    batches = [b for whole in groups for b in split(whole, size, random.permutation(rows(whole)))]
    return [batches[index] for index in random.permutation(len(batches))]
