"""What the cells of one column hold."""

import dataclasses

import numpy as np

from tabmath.tables import bulk, entries
from tabmath.tables.captions import scale_in
from tabmath.tables.entries import Reader
from tabmath.tables.notation import numbers_in, parse
from tabmath.tables.numbers import Numbers
from tabmath.tables.quantities import DATE
from tabmath.tables.texts import FEW, Texts

__all__ = ["numbers_in", "parse", "read_column", "scale_in"]

_SAMPLED = 500
_MOST_LOOSE = 20_000  # More distinct texts than this with numbers in them are names or codes.


def read_column(header: str, texts: Texts, scale: int = 1, commas: bool = False) -> Numbers | None:
    """None if it is no column of values, even loosely.

    `scale` is the title's, and `commas` says that other columns have decimal commas.
    """
    sample = list(texts) if len(texts) <= FEW else _sample(texts)
    if not (reader := Reader.of(header, sample, scale, commas)):
        return None
    if len(texts) <= FEW:
        found = {text: reader.entry(text) for text in set(sample)}
        numbers = entries.numbers_of([found[text] for text in sample])
    elif large := _read_large(texts, reader, variety=len(set(sample)) / len(sample)):
        numbers = large
    else:
        return None
    return dataclasses.replace(
        numbers, loose=reader.loose, cause=lambda place: _cause(header, texts[place])
    )


def _sample(texts: Texts) -> list[str]:
    """At random, since an even stride may keep in step with a pattern in the rows."""
    draw = np.random.default_rng(0)
    sample = texts.take(np.sort(draw.integers(len(texts), size=_SAMPLED)))
    if sample.blank.mean() < 0.5:
        return list(sample)
    filled = np.flatnonzero(~texts.blank)
    return list(texts.take(draw.choice(filled, min(_SAMPLED, len(filled)), replace=False)))


def _read_large(texts: Texts, reader: Reader, variety: float) -> Numbers | None:
    """`variety` is the share of distinct texts in the sample."""
    may_be_names = reader.loose and reader.usual.kind != DATE and len(texts) > _MOST_LOOSE
    if may_be_names and (variety > 0.98 or len(texts.unique) > _MOST_LOOSE):
        return None
    if variety > 0.9:
        return bulk.read(texts.array, reader)
    numbers = bulk.read(texts.distinct, reader)
    return numbers and numbers.take(texts.codes)


def _cause(header: str, text: str) -> str:
    problem = "an error" if entries.ERROR.fullmatch(text) else "no exact value like the others"
    return f'A cell{f" under {header}" if header else ""} holds "{text}", which is {problem}.'
