"""From words and their features to the ids that the encoder takes."""

import collections
import dataclasses
import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from tabmath.domains.embeddings import FrozenEmbeddings
from tabmath.domains.protocol import Example

NUMBER = "<number>"  # The word that stands for any number.
UNKNOWN = 1
_REMEMBERED_WORDS = 50_000


@dataclasses.dataclass(frozen=True)
class Vocabulary:
    words: tuple[str, ...] = ("<pad>", "<unknown>", NUMBER)  # And features.
    features: bool = True
    tokenizer: str | None = dataclasses.field(default=None, repr=False)  # A BERT's, as JSON.
    frozen: str | None = None  # The name of a sentence encoder that also embeds the words.
    frozen_revision: str | None = None  # Its commit. Saving a solver pins that.

    @classmethod
    def count(cls, examples: Iterable[Example], min_count: int, **fields: Any) -> "Vocabulary":
        """The words and features that the examples have at least `min_count` times."""
        return cls(**fields).extended(examples, min_count)

    def extended(self, examples: Iterable[Example], min_count: int) -> "Vocabulary":
        """With the examples' common words too. Those that it has keep their ids."""
        counts = collections.Counter(t for each in examples for t in each.tokens(self.features))
        new = {name for name, count in counts.items() if count >= min_count} - set(self.words)
        return dataclasses.replace(self, words=(*self.words, *sorted(new)))

    def __contains__(self, word: object) -> bool:
        return word in self._ids

    def ids(self, rows: Iterable[Sequence[str]], width: int) -> list[list[int]]:
        """Each row, which is a word and its features, padded with 0 to `width` ids."""
        known = self._ids
        return [
            [known.get(name, UNKNOWN) for name in row] + [0] * (width - len(row)) for row in rows
        ]

    def pieces(self, words: Sequence[str]) -> list[list[int]]:
        """The pretrained tokenizer's ids for a text's start, for each word, and for its end."""
        start, end = self._ends
        # RoBERTa's pieces for whole words begin with a space.
        return [[start], *(self._split(f" {word}") or [0] for word in words), [end]]

    @functools.cached_property
    def embeddings(self) -> FrozenEmbeddings:
        return FrozenEmbeddings(self.frozen, self.frozen_revision)

    @functools.cached_property
    def letters(self) -> frozenset[str]:
        return frozenset("".join(self.words))

    @functools.cached_property
    def _ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    @functools.cached_property
    def _ends(self) -> list[int]:
        return self._tokenizer.encode("").ids

    @functools.cached_property
    def _split(self) -> Callable[[str], list[int]]:
        encode = functools.partial(self._tokenizer.encode, add_special_tokens=False)
        return functools.lru_cache(_REMEMBERED_WORDS)(lambda text: encode(text).ids)

    @functools.cached_property
    def _tokenizer(self) -> Any:
        import tokenizers  # Only a pretrained encoder needs it.

        tokenizer = tokenizers.Tokenizer.from_str(str(self.tokenizer))
        tokenizer.no_padding()
        return tokenizer
