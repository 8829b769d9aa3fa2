"""One vector for each text, from a frozen BERT-family model."""

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from tabmath import progress
from tabmath.networks import bert_weights, compiled, packing, sentence_settings
from tabmath.networks.bert import Bert, BertConfig
from tabmath.networks.pretrained import ENCODERS, Pretrained

_ROW_LENGTH = 256
# For a lone text, which would be mostly padding; and for words, since attention costs by the row.
_SHORT_ROW_LENGTH = 64
_BATCH_TOKENS = 512


class TextEncoder:
    """The first token's state or, if a sentence encoder asks for it, the unit-length mean state.

    A text is cut to the model's limit, which is 512 tokens for BERT and 256 for MiniLM.
    """

    def __init__(
        self,
        name: str,
        texts_per_row: int = 8,
        newest: bool = True,
        cache_dir: str | Path | None = None,
        revision: str | None = None,
    ) -> None:
        self._texts_per_row = texts_per_row
        self.model = Pretrained(
            name, *ENCODERS, newest=newest, cache_dir=cache_dir, revision=revision
        )
        self.config = bert_weights.read_config(self.model)
        self._mean_pooled = sentence_settings.pooling(self.model) == "mean"
        self._max_length = sentence_settings.max_length(self.model, self.config.context_size)
        self._lower_case = self.model.read_json("sentence_bert_config.json").get("do_lower_case")

    @functools.cached_property
    def _params(self) -> dict[str, Any]:
        return bert_weights.read_params(self.model)

    @functools.cached_property
    def _tokenizer(self) -> Any:
        tokenizer = self.model.plain_tokenizer()
        tokenizer.enable_truncation(self._max_length)
        return tokenizer

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """Returns [texts, width]."""
        vectors = np.zeros((len(texts), self.config.width), np.float32)
        if not texts:
            return vectors
        texts = [text.lower() if self._lower_case else text for text in texts]
        token_lists = [each.ids for each in self._tokenizer.encode_batch(texts)]
        network = (self.config, self._mean_pooled, self._texts_per_row, self._params)
        with progress.bar(
            total=len(texts), desc="Encoding", unit="text", delay=2, leave=False
        ) as bar:
            for rows, shape in _batches(
                [len(tokens) for tokens in token_lists], self._texts_per_row
            ):
                inputs = packing.lay_out(token_lists, rows, shape)
                pooled = np.asarray(compiled.call(_encode, *network, *inputs)[0])
                for row, row_vectors in zip(rows, pooled, strict=False):
                    vectors[row] = row_vectors[: len(row)]
                    bar.update(len(row))
        return vectors


def _batches(lengths: list[int], most: int) -> Iterator[tuple[list[list[int]], tuple[int, int]]]:
    """Packs texts into rows with little padding: each row takes the longest texts that fit."""
    by_length: list[list[int]] = [[] for _ in range(max(lengths) + 1)]
    for text, length in enumerate(lengths):
        by_length[length].append(text)

    def take_longest(room: int) -> int | None:
        fitting = next(filter(None, by_length[room::-1]), None)
        return fitting.pop() if fitting else None

    while any(by_length):
        longest = max(length for length, texts in enumerate(by_length) if texts)
        is_short = len(lengths) == 1 or longest <= _SHORT_ROW_LENGTH // 4
        row_length = packing.rounded_up(longest, _SHORT_ROW_LENGTH if is_short else _ROW_LENGTH)
        row_count = max(_BATCH_TOKENS // row_length, 1)
        rows: list[list[int]] = [[] for _ in range(row_count)]
        for row in rows:
            room = row_length
            while len(row) < most and (taken := take_longest(room)) is not None:
                row.append(taken)
                room -= lengths[taken]
        rows = [row for row in rows if row]
        # Each shape takes a second to compile, so there are two of each length.
        yield rows, (row_count if rows[1:] else 1, row_length)


@functools.partial(jax.jit, static_argnums=(0, 1, 2))
def _encode(
    config: BertConfig,
    mean_pooled: bool,
    most: int,
    params: dict[str, Any],
    tokens: jax.Array,
    positions: jax.Array,
    segments: jax.Array,
) -> Any:
    """Returns [rows, most, width]."""
    members = segments[:, None, :] == jnp.arange(1, most + 1)[:, None]
    bert = Bert(config).bind({"params": params})
    if not mean_pooled:
        return bert(tokens, positions, segments, wanted=members.argmax(-1))
    sums = members.astype(jnp.float32) @ bert(tokens, positions, segments)
    return sums / jnp.maximum(jnp.linalg.norm(sums, axis=-1, keepdims=True), 1e-12)
