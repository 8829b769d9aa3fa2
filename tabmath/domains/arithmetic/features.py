"""What the encoder is told about each word beside the word itself. Each feature is a short text."""

import collections
from collections.abc import Sequence

from tabmath.domains.arithmetic.reader import HAN, Reading, Slot

MOST = 4  # For one word.
_CLAUSE_ENDS = {",", ".", ";", "?", "!", "。"}
_SIZES = (0, 1, 2, 10, 100, 1000)


def describe(reading: Reading) -> list[list[str]]:
    """
    >>> from tabmath.lbf.reading import read
    >>> ann, _, _, apples, _, _, share, *_ = describe(read("Ann has 8 apples. Sell 25% of apples."))
    >>> apples, share
    (['<appl->', '<-es>', '<asked>'], ['<percent>', '<up to 1>', '<0 above 1 below>', '<other>'])
    """
    words = reading.words
    ends = [place for place, word in enumerate(words[:-2]) if word in _CLAUSE_ENDS]
    last_clause = max(ends, default=0)
    asked = set(words[last_clause:]) & set(words[:last_clause])
    counts = collections.Counter(words)
    # Names are mostly unknown words, and what matters about them is where else they stand.
    described = [
        [*_parts(word), "<asked>" if word in asked else "<again>" if counts[word] > 1 else "<once>"]
        for word in words
    ]
    chinese = any(map(HAN.match, words))
    for slot in reading.slots:
        # The English sets put every needed number in digits, which people who type do not.
        described[slot.position] = _of_number(slot, reading.slots, slot.aside and chinese)
    return described


def with_words(reading: Reading, with_features: bool) -> list[list[str]]:
    """Each word, followed by its features if those are wanted."""
    described = describe(reading) if with_features else [[]] * len(reading.words)
    return [[word, *more] for word, more in zip(reading.words, described, strict=True)]


def _parts(word: str) -> list[str]:
    """These give a rare word some meaning."""
    if HAN.match(word):
        return [f"<{character}>" for character in word[:2] + word[2:][-1:]]
    return [f"<{word[:4]}->", f"<-{word[-2:]}>"]


def _of_number(slot: Slot, slots: Sequence[Slot], aside: bool) -> list[str]:
    marks = (("%", "percent"), ("/", "fraction"), (".", "decimal"))
    style = next((name for mark, name in marks if mark in slot.text), "whole")
    size = next((f"up to {size}" for size in _SIZES if slot.value <= size), "large")
    above = min(sum(slot.value > other.value for other in slots), 2)
    below = min(sum(slot.value < other.value for other in slots), 2)
    repeated = sum(slot.value == other.value for other in slots) > 1
    role = "aside" if aside else "one" if slot.value == 1 else "twin" if repeated else "other"
    return [f"<{name}>" for name in (style, size, f"{above} above {below} below", role)]
