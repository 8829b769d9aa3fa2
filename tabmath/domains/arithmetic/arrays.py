"""Plain word problems as the arrays that the network and the fixer take."""

import itertools
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import jax
import numpy as np

from tabmath.domains import arrays
from tabmath.domains.arithmetic import features, reader, simplicity
from tabmath.domains.arithmetic.examples import Example
from tabmath.domains.arrays import Batch, Bucket
from tabmath.domains.programs import largest_explored
from tabmath.domains.vocabulary import Vocabulary

_SIZES = ((20, 4), (28, 4), (36, 4), (48, 6), (80, 12), (reader.MAX_WORDS, reader.MAX_NUMBERS))
BUCKETS = tuple(Bucket(words, numbers, largest_explored(numbers)) for words, numbers in _SIZES)


class Encoded(NamedTuple):
    """The encoder's input. It has a place for each word or, if pretrained, each piece of one."""

    ids: list[list[int]]  # At each place: any piece's, the word's, and its features', or 0.
    starts: list[int]  # The first place of each word.


def to_arrays(
    examples: Sequence[Example], vocabulary: Vocabulary, with_gold: bool, epochs: int | None
) -> list[Batch]:
    encoded = [encode(example.reading, vocabulary) for example in examples]
    golds = [each.gold_tree or () if with_gold or each.is_synthetic else () for each in examples]

    def shapes(bucket: Bucket) -> Batch:
        ids, constants = len(encoded[0].ids[0]), len(examples[0].constants)
        return arrays.shapes(bucket, ids, constants, with_values=True)

    def row(place: int, _: Bucket) -> Batch:
        example = examples[place]
        return Batch(
            problems=place,
            words=encoded[place].ids,
            positions=[encoded[place].starts[slot.position] for slot in example.reading.slots],
            expected_leaves=example.reading.needed,
            operands=[_float32(operand.value) for operand in example.operands],
            prices=simplicity.prices(example),
            answers=np.nan if example.answer is None else float(example.answer),
            gold=golds[place],
        )

    sizes = [
        (len(inputs.ids), len(example.reading.slots), len(gold))
        for example, inputs, gold in zip(examples, encoded, golds, strict=True)
    ]
    # On an accelerator, short problems gain too little to repay compiling shapes of their own.
    buckets = BUCKETS if jax.default_backend() == "cpu" else BUCKETS[-3:]
    return arrays.group(sizes, buckets, shapes, row, epochs)


def encode(reading: reader.Reading, vocabulary: Vocabulary) -> Encoded:
    ids = vocabulary.ids(features.with_words(reading, vocabulary.features), 1 + features.MOST)
    if not vocabulary.tokenizer:
        return Encoded(ids, list(range(len(ids))))
    pieces = vocabulary.pieces(reading.as_written)
    if sum(map(len, pieces)) > reader.MAX_WORDS:  # Then there is room for one piece a word.
        pieces = [[], *(theirs[:1] for theirs in pieces[1:-1]), []]
    rows = [[0] * len(ids[0]), *ids, [0] * len(ids[0])]
    # One is added, since 0 marks padding.
    placed = [[1 + p, *row] for theirs, row in zip(pieces, rows, strict=True) for p in theirs]
    return Encoded(placed, list(itertools.accumulate(map(len, pieces[:-2]))))


def _float32(value: Fraction) -> float:
    """The evaluator takes whole values to be exact, so nothing else may round to one."""
    rounded = np.float32(value)
    if value.denominator > 1 and rounded.is_integer():
        rounded = np.nextafter(rounded, np.float32(np.inf if value > float(rounded) else -np.inf))
    return float(rounded)
