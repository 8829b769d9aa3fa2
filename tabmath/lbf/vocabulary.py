"""From a question's words to the ids that the encoder takes."""

import collections
import dataclasses
import functools
import itertools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from tabmath.lbf import features
from tabmath.lbf.examples import Example
from tabmath.lbf.readers import AnyExample
from tabmath.lbf.reading import MAX_WORDS, NUMBER, Reading
from tabmath.lbf.tabular.meanings import Meanings

UNKNOWN = 1


class Encoded(NamedTuple):
    """The encoder's input. It has a place for each word or, if pretrained, each piece of one."""

    ids: list[list[int]]  # At each place: any piece's, the word's, and its features', or 0.
    starts: list[int]  # The first place of each word.


@dataclasses.dataclass(frozen=True)
class Vocabulary:
    words: tuple[str, ...] = ("<pad>", "<unknown>", NUMBER)  # And features.
    features: bool = True
    tokenizer: str | None = dataclasses.field(default=None, repr=False)  # A BERT's, as JSON.
    frozen: str | None = None  # For tables, the sentence encoder that gives words their meanings.
    frozen_revision: str | None = None  # Its commit. Saving a solver pins that.

    @classmethod
    def count(cls, examples: Iterable[AnyExample], min_count: int, **fields: Any) -> "Vocabulary":
        return cls(**fields).extended(examples, min_count)

    def extended(self, examples: Iterable[AnyExample], min_count: int) -> "Vocabulary":
        """With the examples' common words too. Those that it has keep their ids."""
        parts = (
            [self._rows(each.reading)] if isinstance(each, Example) else each.described
            for each in examples
        )
        rows = (row for theirs in parts for part in theirs for row in part)
        counts = collections.Counter(itertools.chain.from_iterable(rows))
        new = {name for name, count in counts.items() if count >= min_count} - set(self.words)
        return dataclasses.replace(self, words=(*self.words, *sorted(new)))

    def __contains__(self, word: object) -> bool:
        return word in self._ids

    def ids(self, rows: Iterable[Sequence[str]], width: int) -> list[list[int]]:
        known = self._ids
        return [
            [known.get(name, UNKNOWN) for name in row] + [0] * (width - len(row)) for row in rows
        ]

    @functools.cached_property
    def meanings(self) -> Meanings:
        return Meanings(self.frozen, self.frozen_revision)

    def encode(self, reading: Reading) -> Encoded:
        ids = self.ids(self._rows(reading), 1 + features.MOST)
        if not self.tokenizer:
            return Encoded(ids, list(range(len(ids))))
        pieces = self._pieces(reading)
        rows = [[0] * len(ids[0]), *ids, [0] * len(ids[0])]
        # One is added, since 0 marks padding.
        placed = [[1 + p, *row] for theirs, row in zip(pieces, rows, strict=True) for p in theirs]
        return Encoded(placed, list(itertools.accumulate(map(len, pieces[:-2]))))

    def _rows(self, reading: Reading) -> list[list[str]]:
        described = features.describe(reading) if self.features else [[]] * len(reading.words)
        return [[word, *more] for word, more in zip(reading.words, described, strict=True)]

    def _pieces(self, reading: Reading) -> list[list[int]]:
        """Of [CLS], of each word, and of [SEP]. Where they are too many, one piece a word."""
        texts = ["[CLS]", *reading.as_written, "[SEP]"]
        split = self._tokenizer.encode_batch(texts, add_special_tokens=False)
        pieces = [each.ids or [0] for each in split]
        if sum(map(len, pieces)) > MAX_WORDS:
            return [[], *(theirs[:1] for theirs in pieces[1:-1]), []]
        return pieces

    @functools.cached_property
    def _ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    @functools.cached_property
    def _tokenizer(self) -> Any:
        import tokenizers  # Only a pretrained encoder needs it.

        tokenizer = tokenizers.Tokenizer.from_str(str(self.tokenizer))
        tokenizer.no_padding()
        return tokenizer
