"""Problems about tables as the arrays that the network takes."""

import functools
from collections.abc import Sequence

import numpy as np

from tabmath.domains import arrays
from tabmath.domains.arrays import Batch, Bucket
from tabmath.domains.embeddings import Lookup
from tabmath.domains.tables import features, linking, mentions, pricing
from tabmath.domains.tables.examples import MAX_TREE_SIZE, TableExample
from tabmath.domains.tables.links import Link
from tabmath.domains.vocabulary import Vocabulary
from tabmath.networks.table_gts import Layout

_SIZES = ((16, 12), (24, 18), (44, 28), (linking.MAX_WORDS + 1, linking.MAX_LEAVES))
BUCKETS = tuple(Bucket(words, leaves, MAX_TREE_SIZE) for words, leaves in _SIZES)
_SAMPLED_CELLS = 4  # Of a column, of which two different ones are embedded.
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
            contents=Lookup(np.empty(leaves, np.int32), vocabulary.embeddings),
        )
        return arrays.shapes(bucket, features.OF_A_WORD, constants)._replace(layout=layout)

    def row(place: int, bucket: Bucket) -> Batch:
        return _row(place, examples[place], vocabulary, bucket)

    sizes = [(len(words), len(leaves), 0) for words, leaves in (e.described for e in examples)]
    return arrays.group(sizes, BUCKETS, shapes, row)


def _row(place: int, example: TableExample, vocabulary: Vocabulary, bucket: Bucket) -> Batch:
    """Trees over tables are run on the host, so it has no operands or answer."""
    words, leaves = (
        [[f for f in row if f in vocabulary or not f.startswith(features.OPTIONAL)] for row in rows]
        for rows in example.described
    )
    links, embeddings = example.reading.links, vocabulary.embeddings
    contents = (_letters(_content(example.reading, link)) for link in links)
    texts = _embedded_texts(example.reading, bucket)
    layout = Layout(
        vocabulary.ids(leaves, features.OF_A_LEAF),
        [leaf.types for leaf in example.leaves],
        *features.relations(example.reading),
        Lookup(embeddings.ids(texts), embeddings),
        Lookup(embeddings.ids(contents), embeddings),
    )
    return Batch(
        problems=place,
        words=vocabulary.ids(words, features.OF_A_WORD),
        positions=[1 + min(link.positions, default=-1) for link in links],
        expected_leaves=1 + sum(bool(link.matches) for link in links),
        operands=None,
        prices=pricing.of_leaves(example),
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


def _content(reading: linking.Reading, link: Link) -> str:
    """A column's first cells, which tell whether it holds people or places; or a cell's header."""
    if link.column is None or link.role == linking.CELL:
        return "" if link.column is None else reading.grid.headers[link.column]
    line = reading.grid.columns[link.column]
    if line.numbers and not line.numbers.loose:
        return ""
    cells = (
        line.texts[place][: _LONGEST // 2] for place in range(min(len(line.texts), _SAMPLED_CELLS))
    )
    return " ".join([*dict.fromkeys(filter(None, cells))][:2])


@functools.lru_cache(2**16)
def _letters(text: str) -> str:
    letters = "".join(character if character.isalpha() else " " for character in text[:_LONGEST])
    return " ".join(letters.lower().split())
