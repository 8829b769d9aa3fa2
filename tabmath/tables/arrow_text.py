"""Arrow columns as a table's text, with no loop over rows."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tabmath import limits
from tabmath.tables import threads
from tabmath.tables.text import cell_text

_BATCH_ROWS = 100_000
_SPACE = r"[\s\v\x1c-\x1f\x85\p{Z}]"  # As `str.split` has it.
_UNTIDY = r"\||^ | $|  |[\t-\r\x1c-\x1f\x85]|[^\P{Z} ]"
_PLAIN_LENGTH = 15  # No number of this length has digits that `cell_text` would round.


def joined(columns: Sequence[pa.ChunkedArray], gaps: np.ndarray | None = None) -> str:
    """From columns of text with no nulls. Each cell comes out as `cell_text` writes it.

    An empty line follows the rows that `gaps` marks.
    """
    table = pa.table(columns, list(map(str, range(len(columns)))))
    bar, nothing, one, two = pa.array([" | ", "", "\n", "\n\n"], pa.large_string())

    def lines(batch_and_start: tuple[pa.RecordBatch, int]) -> np.ndarray:
        batch, start = batch_and_start
        *cells, last = (_tidy(column.cast(pa.large_string())) for column in batch.columns)
        ends = one if gaps is None else pc.if_else(gaps[start : start + len(batch)], two, one)
        last = pc.binary_join_element_wise(last, ends, nothing)
        return _bytes(pc.binary_join_element_wise(*cells, last, bar))[0]

    text, batches = bytearray(), table.to_batches(_BATCH_ROWS)
    starts = itertools.accumulate(map(len, batches), initial=0)
    for written in threads.mapped(lines, zip(batches, starts, strict=False)):
        text += written.data
        limits.check(len(text) - 1, limits.LARGE_TABLE_CHARACTERS, "or more bytes", "table")
    return str(memoryview(text)[:-1], "utf-8")


def _bytes(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Of large strings, end to end; and where each starts, and the last stops."""
    _, offsets, data = texts.buffers()
    edges = np.frombuffer(offsets, np.int64, len(texts) + 1, 8 * texts.offset)
    return np.frombuffer(data or b"", np.int8)[edges[0] : edges[-1]], edges - edges[0]


def _tidy(texts: pa.Array) -> pa.Array:
    # A regular expression is slow, and the bytes show that most columns need none.
    data, edges = _bytes(texts)
    spaces = np.append(data == ord(" "), False)
    stray = spaces.any() and (
        (spaces[1:] & spaces[:-1]).any() or (spaces[edges] | spaces[edges - 1]).any()
    )
    if not (stray or (data < ord(" ")).any() or (data == ord("|")).any()):  # Signed bytes.
        return texts
    untidy = pc.match_substring_regex(texts, _UNTIDY)
    spaced = pc.replace_substring_regex(texts.filter(untidy), f"{_SPACE}+", " ")
    tidied = pc.replace_substring(pc.utf8_trim(spaced, " "), "|", "¦")
    return pc.replace_with_mask(texts, untidy, tidied)


def as_text(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Numbers with no exponent, dates and times in ISO form, and "" where there is no value."""
    if pa.types.is_timestamp(values.type) or pa.types.is_time(values.type):
        values = _coarsest(values)
    chunks = [_texts(chunk).fill_null("") for chunk in values.chunks]
    return pa.chunked_array(chunks, pa.large_string())


def _coarsest(times: pa.ChunkedArray) -> pa.ChunkedArray:
    """So that a column shows no time of day, or parts of a second, if it has none."""
    if pa.types.is_time(times.type):
        kinds = [pa.time32("s"), pa.time32("ms"), pa.time64("us")]
    else:
        kinds = [pa.timestamp(unit, times.type.tz) for unit in ("s", "ms", "us")]
        kinds = kinds if times.type.tz else [pa.date32(), *kinds]
    rounded = (times.cast(kind, safe=False) for kind in kinds)
    return next((each for each in rounded if each.cast(times.type).equals(times)), times)


def _texts(values: pa.Array) -> pa.Array:
    kind = values.type
    if pa.types.is_dictionary(kind):
        distinct = as_text(pa.chunked_array([values.dictionary])).combine_chunks()
        return distinct.take(values.indices)
    if pa.types.is_float16(kind):
        values = pa.array(values.to_numpy(zero_copy_only=False).astype(str)).cast(pa.float32())
    if pa.types.is_duration(kind) or isinstance(kind, pa.BaseExtensionType):
        return _one_by_one(values)
    try:
        texts = values.cast(pa.large_string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        return _one_by_one(values)
    if pa.types.is_boolean(kind):
        return pc.ascii_capitalize(texts)
    if pa.types.is_timestamp(kind) and kind.tz:
        texts = pc.replace_substring(texts, "Z", "+0000")
        return pc.utf8_replace_slice(texts, -2, -2, ":")
    if pa.types.is_decimal(kind):
        return _rewritten(texts, pc.match_substring(texts, "E"), values, lambda value: value)
    if pa.types.is_floating(kind):
        texts = pc.if_else(pc.is_nan(values), None, texts)
        odd = pc.or_(
            pc.match_substring(texts, "e"), pc.greater(pc.binary_length(texts), _PLAIN_LENGTH)
        )
        return _rewritten(texts, odd, texts, float)  # By way of text, float32's 0.1 stays 0.1.
    return texts


def _rewritten(
    texts: pa.Array, mask: pa.Array, values: pa.Array, convert: Callable[[Any], Any]
) -> pa.Array:
    if not mask.true_count:
        return texts
    written = [cell_text(convert(value)) for value in values.filter(mask).to_pylist()]
    return pc.replace_with_mask(texts, mask, pa.array(written, pa.large_string()))


def _one_by_one(values: pa.Array) -> pa.Array:
    return pa.array(list(map(cell_text, values.to_pylist())), pa.large_string())
