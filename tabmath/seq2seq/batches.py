"""From tokenized problems to the fixed-shape batches of fine-tuning."""

import itertools
from collections.abc import Sequence

import jax
import numpy as np

from tabmath.networks import packing
from tabmath.seq2seq.steps import Batch

_ROW_TOKENS = 192  # Attention's cost grows with a row's length, and padding with its shortness.
_FULLNESS = 0.92  # Of a packed row, roughly.
_TARGET_ROOM = 1.6  # Times the mean; labels are few, so they should seldom be what closes a row.


class Batches:
    """Rows are filled, so a batch has `batch_size` problems on average, and not exactly."""

    def __init__(
        self,
        sources: Sequence[list[int]],
        labels: Sequence[list[int]],
        start_token: int,
        batch_size: int,
        parts: int = 1,
    ) -> None:
        self._sources, self._labels = sources, labels
        self._fed = [[start_token, *each[:-1]] for each in labels]
        self._sizes = np.array([(len(s), len(t), 1) for s, t in zip(sources, labels, strict=True)])
        longest, longest_label, _ = self._sizes.max(0)
        tokens, label_tokens, count = self._sizes.mean(0) * min(batch_size, len(sources)) / parts
        rows = max(int(tokens / _FULLNESS // max(longest, _ROW_TOKENS)), 1)
        self._room = (
            packing.rounded_up(max(tokens / _FULLNESS / rows, longest), 8),
            packing.rounded_up(max(label_tokens * _TARGET_ROOM / rows, longest_label), 4),
            # A row that is long only for the longest text's sake must not be filled.
            max(round(count), 1) if longest > tokens / _FULLNESS else len(sources),
        )
        self._shape = parts, rows

    def plan(self, random: np.random.Generator) -> list[list[list[int]]]:
        """An epoch: for each batch, the problems of each of its rows."""
        rows = packing.pack(self._sizes, self._room, random.permutation(len(self._sizes)).tolist())
        size = self._shape[0] * self._shape[1]
        return list(map(list, itertools.batched(rows, size)))

    def lay_out(self, rows: list[list[int]]) -> Batch:
        count, (length, label_length, _) = self._shape[0] * self._shape[1], self._room
        batch = Batch(
            packing.lay_out(self._sources, rows, (count, length)),
            packing.lay_out(self._fed, rows, (count, label_length)),
            packing.lay_out(self._labels, rows, (count, label_length)).tokens,
        )
        return jax.tree.map(lambda array: array.reshape(*self._shape, -1), batch)
