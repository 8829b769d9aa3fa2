"""The texts of a column, each distinct one held once."""

import functools
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

BLANKS = frozenset({"", "-", "--", "—", "–", "−", "?", "n/a", "nan", "null", "tbd"})
BLANKS |= {sign + dash for sign in ("$", "$ ") for dash in "-–—"}
BLANKS |= {dash + sign for sign in ("%", " %") for dash in "-–—"}
FEW = 2000  # Up to so many texts are quicker in Python than in Arrow.


class Texts:
    """Encoded on first need, since a large column of numbers never is."""

    def __init__(self, source: list[str] | pa.Array):
        self._source = source

    @classmethod
    def of(cls, texts: Sequence[str] | pa.Array | pa.ChunkedArray) -> "Texts":
        if not isinstance(texts, pa.Array | pa.ChunkedArray):
            return cls(list(texts) if len(texts) <= FEW else pa.array(texts, pa.string()))
        texts = texts.cast(pa.string())
        texts = texts.fill_null("") if texts.null_count else texts
        if len(texts) <= FEW:
            return cls(texts.to_pylist())
        return cls(texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts)

    def __len__(self) -> int:
        return len(self._source)

    def __getitem__(self, place: int) -> str:
        text = self._source[place]
        return text if isinstance(text, str) else text.as_py()

    def __iter__(self) -> Iterator[str]:
        return iter(self._source if isinstance(self._source, list) else self._source.to_pylist())

    @functools.cached_property
    def array(self) -> pa.Array:
        """The text at each place."""
        source = self._source
        return pa.array(source, pa.string()) if isinstance(source, list) else source

    @functools.cached_property
    def _encoded(self) -> tuple[np.ndarray, "Texts"]:
        if isinstance(self._source, list):
            seen: dict[str, int] = {}
            codes = [seen.setdefault(text, len(seen)) for text in self._source]
            return np.array(codes, np.int32), Texts(list(seen))
        encoded = self._source.dictionary_encode()
        return encoded.indices.to_numpy(), Texts.of(encoded.dictionary)

    @property
    def codes(self) -> np.ndarray:
        """At each place, where its text is in `distinct`."""
        return self._encoded[0]

    @property
    def unique(self) -> "Texts":
        """Each text once, in order of first use."""
        return self._encoded[1]

    @property
    def distinct(self) -> pa.Array:
        return self.unique.array

    @functools.cached_property
    def blank(self) -> np.ndarray:
        if isinstance(self._source, list):
            return np.array([text.lower() in BLANKS for text in self._source], bool)
        if "_encoded" in vars(self):
            return self.unique.blank[self.codes]
        found = pc.is_in(pc.ascii_lower(self._source), pa.array(sorted(BLANKS)))
        return found.to_numpy(zero_copy_only=False)

    @functools.cached_property
    def groups(self) -> np.ndarray:
        """Equal for texts that differ only in case, and numbered in order of first use."""
        if isinstance(self._source, list):
            return Texts([text.lower() for text in self._source]).codes
        return Texts(pc.utf8_lower(self.distinct)).codes[self.codes]

    def take(self, places: np.ndarray) -> "Texts":
        places = np.asarray(places, np.int64)
        if isinstance(self._source, list) and len(places) <= FEW:
            return Texts.of([self._source[place] for place in places.tolist()])
        return Texts.of(self.array.take(places))
