"""The one reader of numbers, as people and language models write them. Values are exact."""

from tabmath.numerals.digits import (
    Number,
    find_numbers,
    format_number,
    join_groups,
    parse_number,
    plain_amount,
    rounded,
)
from tabmath.numerals.english import NAMED, SMALL_WORDS, find_number_words
from tabmath.numerals.typesetting import plain_text

__all__ = [
    "NAMED",
    "SMALL_WORDS",
    "Number",
    "find_number_words",
    "find_numbers",
    "format_number",
    "join_groups",
    "parse_number",
    "plain_amount",
    "plain_text",
    "rounded",
]
