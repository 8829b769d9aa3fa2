"""Guesses at the next tokens, which the model then checks in one step (prompt lookup decoding)."""

import numpy as np

MAX_DRAFT = 31


def draft(tokens: list[int]) -> list[tuple[int, float]]:
    """Continues the latest, longest earlier occurrence of the text's ending.

    Returns each guessed token with a rough chance that it and all before it are right.
    """
    text = np.array(tokens)
    ends = np.flatnonzero(text[:-1] == text[-1])
    if not len(ends):
        return []
    matched = 1
    while matched < MAX_DRAFT:
        longer = ends[(ends >= matched) & (text[ends - matched] == text[-1 - matched])]
        if not len(longer):
            break
        ends, matched = longer, matched + 1
    guesses = np.resize(text[ends[-1] + 1 :], MAX_DRAFT)  # A loop is guessed to go round again.
    lengths = matched + np.arange(MAX_DRAFT)
    return list(zip(guesses.tolist(), np.cumprod(lengths / (lengths + 2.2)).tolist(), strict=True))
