"""Problems about tables as the arrays that the network takes."""

import functools
from collections.abc import Sequence

import numpy as np

from tabmath.domains import arrays
from tabmath.domains.arrays import Batch, Bucket
from tabmath.domains.embeddings import Lookup
from tabmath.domains.tables import features, linking, mentions, search
from tabmath.domains.tables.examples import MAX_TREE_SIZE, TableExample
from tabmath.domains.vocabulary import Vocabulary
from tabmath.networks.table_gts import Layout

_SIZES = ((16, 10), (26, 14), (48, 18), (linking.MAX_WORDS + 1, linking.MAX_LEAVES))
BUCKETS = tuple(Bucket(words, leaves, MAX_TREE_SIZE) for words, leaves in _SIZES)
_LONGEST = 60  # Characters of a text that are embedded.


def to_arrays(
    examples: Sequence[TableExample], vocabulary: Vocabulary, with_gold: bool, epochs: int | None
) -> list[Batch]:
    """Only synthetic problems have gold trees, so those are always given. No buckets are joined."""

    def shapes(bucket: Bucket) -> Batch:
        words, leaves, constants = bucket.words, bucket.leaves, examples[0].language.fixed_leaves
        layout = Layout(
            leaves=np.empty((leaves, features.OF_A_LEAF), np.int32),
            types=np.empty(constants + leaves, np.int32),
            to_words=np.empty((leaves, words), np.int16),
            to_leaves=np.empty((leaves, leaves), np.int16),
            embeddings=Lookup(np.empty(words + leaves, np.int32), vocabulary.embeddings),
        )
        return arrays.shapes(bucket, features.OF_A_WORD, constants)._replace(layout=layout)

    def row(place: int, bucket: Bucket) -> Batch:
        return _row(place, examples[place], vocabulary, bucket)

    sizes = [(len(words), len(leaves), 0) for words, leaves in (e.described for e in examples)]
    return arrays.group(sizes, BUCKETS, shapes, row)


def _row(place: int, example: TableExample, vocabulary: Vocabulary, bucket: Bucket) -> Batch:
    """Trees over tables are run on the host, so it has no operands or answer."""
    (words, leaves), links = example.described, example.reading.links
    texts = _embedded_texts(example.reading, bucket)
    layout = Layout(
        vocabulary.ids(leaves, features.OF_A_LEAF),
        [leaf.types for leaf in example.leaves],
        *features.relations(example.reading),
        Lookup(vocabulary.embeddings.ids(texts), vocabulary.embeddings),
    )
    return Batch(
        problems=place,
        words=vocabulary.ids(words, features.OF_A_WORD),
        positions=[1 + min(link.positions, default=-1) for link in links],
        expected_leaves=1 + sum(bool(link.matches) for link in links),
        operands=None,
        prices=search.prices(example),
        answers=None,
        gold=example.gold_tree or [],
        layout=layout,
    )


def _embedded_texts(reading: linking.Reading, bucket: Bucket) -> list[str]:
    """For each of the bucket's words, and then each leaf. An empty text has a zero vector."""
    words = [
        "",
        *(w.text if mentions.says_something(w) and not w.in_digits else "" for w in reading.words),
    ]
    names = ["" if link.role == linking.NUMBER else link.leaf.name for link in reading.links]
    return list(map(_letters, words + [""] * (bucket.words - len(words)) + names))


@functools.lru_cache(2**16)
def _letters(text: str) -> str:
    letters = "".join(character if character.isalpha() else " " for character in text[:_LONGEST])
    return " ".join(letters.lower().split())
