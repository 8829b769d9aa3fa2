"""Which option of a multiple-choice problem a reply picks."""

import functools
import re
from collections.abc import Iterator, Sequence

from tabmath import numerals
from tabmath.answers import formulas
from tabmath.problems import OPTION_LETTERS

_LETTER = re.compile(
    r"\(([A-Za-z])\)"
    r"|\b(?i:option|choice|letter) ([A-Z])\b"
    r"|\A\W{0,3}([A-Za-z])(?:\W*\Z|[.):,] | (?=because|since|as |or |and [A-Z]\b|[-(]))"
    r"|\b(?i:or|and|so|thus|therefore|hence|be|is|it's|choose|pick),? ([A-Z])\W*\Z"
    r"|\b([A-Z]) is (?:the )?(?:right|correct)\b"
)
_REJECTS_WHAT_FOLLOWS = re.compile(
    r"(?:\b(?:not|never|than|neither|nor|whether|if|unlike|instead of|compared (?:to|with)"
    r"|rul(?:es?|ed|ing) out|eliminate[ds]?|rejecte?d?)|n't|\bcannot|\bno)"
    r"(?: (?:be|a|an|the|in|on|at|for|option))* ?\Z"
)
_REJECTS_WHAT_PRECEDES = re.compile(
    r"(?: \w+){0,3}?(?: is| would be| -|:) (?:wrong|incorrect|not (?:right|correct))"
)
_REASON = re.compile(r"(?i)\b(?:because|since|while|whereas|although)\b|(?:,|(?<=\bno)) as\b")
_DIRECT_REPLY = re.compile(r"\(?[A-Z][.)]|(?i:yes|no)\b")
_CONCLUDING = re.compile(r"(?i)\b(?:so|therefore|thus|hence|the (?:most|least|fewest|\w+est))\b")


def read(statements: list[str], claims: list[str], choices: Sequence[str]) -> str | None:
    """The one option that the reply picks, if there is exactly one."""

    def picks() -> Iterator[set[int]]:
        """What the reply may mean, from its plainest sign to its weakest."""
        yield from (_picked(statement, choices) for statement in statements)
        if statements or not claims:
            return
        if claims[0].startswith("None of the") and "none" not in canonical(" ".join(choices)):
            return
        if _DIRECT_REPLY.match(claims[0]):
            yield _picked(re.split(r"[,;] ", claims[0])[0], choices)
        # A last claim with figures in it may be only the end of a list of facts.
        last = claims[-1]
        if conclusion := re.split(r", (?:so|thus|therefore|hence)\b", last)[1:]:
            yield _by_letter(conclusion[-1].strip(), choices)
        if _CONCLUDING.search(last) or not re.search(r"\d|^(Or|Maybe|Perhaps)\b", last):
            yield _picked(last, choices)
        yield set().union(*(_picked(claim, choices) for claim in claims))

    places = next(filter(None, picks()), set())
    return choices[min(places)] if len(places) == 1 and min(places) < len(choices) else None


@functools.lru_cache(4096)  # Options and answers recur, and each is spelled several times.
def canonical(text: str) -> str:
    """Lower case, with one spelling for each time of day and for words such as "non-linear"."""
    text = numerals.plain_text(text).lower()
    text = re.sub(r"(?<=\d) in the (?:afternoon|evening)", " pm", text)
    text = re.sub(r"(?<=\d) in the morning", " am", text)
    text = re.sub(r"(?<![\d:])0?(\d\d?)(?:[:.](\d\d))? ?([ap])\.? ?m\b\.?", _clock_time, text)
    text = re.sub(r"\b(1[3-9]|2[0-3]):(\d\d)\b(?! [ap]m)", _afternoon_time, text)
    text = re.sub(r"(hours?),? (?=\d+ minute)", r"\1 and ", text)
    return re.sub(r"\bnon[- ]|\bnot (?=linear\b)", "non", text).strip(" \n.\"'")


def _clock_time(time: re.Match[str]) -> str:
    return f"{time[1]}:{time[2] or '00'} {time[3]}m"


def _afternoon_time(time: re.Match[str]) -> str:
    return f"{int(time[1]) - 12}:{time[2]} pm"


def _picked(text: str, choices: Sequence[str]) -> set[int]:
    """The places of the options that the text names, by wording or letter, and does not reject.

    A letter with no option gives a place past the end.
    """
    exact = {index for index, choice in enumerate(choices) if canonical(choice) == canonical(text)}
    if exact:
        return exact
    if all(map(numerals.parse_number, choices)):  # 3√5 names neither 3 nor 5.
        text = formulas.with_values(text)
    # In "Ana, because Ben has fewer" and "Since Ben has fewer, Ana", the reason does not pick.
    claim, *reason = _REASON.split(text, maxsplit=1)
    if reason and not claim.strip():
        claim = reason[0].partition(", ")[2]
    return _by_letter(claim, choices) | _by_wording(canonical(claim), choices)


def _by_letter(text: str, choices: Sequence[str]) -> set[int]:
    places = set()
    for match in _LETTER.finditer(text):
        letter = "".join(filter(None, match.groups())).upper()
        is_wording = any(canonical(match[0]) in canonical(c) for c in choices if len(match[0]) > 3)
        if not is_wording and not _is_rejected(text.lower(), *match.span()):
            places.add(OPTION_LETTERS.index(letter))
    return places


def _by_wording(text: str, choices: Sequence[str]) -> set[int]:
    places: set[int] = set()
    taken: list[tuple[int, int]] = []
    # Longest first, so that "1 hour" is not also found inside "1 hour and 15 minutes".
    for index in sorted(range(len(choices)), key=lambda index: -len(choices[index])):
        for start, end in _occurrences(text, canonical(choices[index])):
            if not any(left <= start and end <= right for left, right in taken):
                taken.append((start, end))
                if not _is_rejected(text, start, end):
                    places.add(index)
    return places


def _occurrences(text: str, choice: str) -> list[tuple[int, int]]:
    if number := numerals.parse_number(choice):
        return [(n.start, n.end) for n in numerals.find_numbers(text) if n.agrees_with(number)]
    pattern = rf"(?<!\w)(?<!\d[:.,]){re.escape(choice)}(?!\w|[:.,]\d)"
    if choice[:1].isdigit():  # "2 hours and 45 minutes" is neither "2 hours" nor "45 minutes".
        pattern = rf"(?<!hour and )(?<!hours and ){pattern}(?! (?:and )?\d+ minute)"
    elif choice in ("no", "none"):  # "There is no way to tell" does not answer no.
        pattern += r"(?! (?!(?:he|she|it|they|there|or|and)\b)\w)"
    elif len(choice) < 2:  # Nor does the article "a" pick an option of that name.
        pattern += r"(?! \w)"
    return [match.span() for match in re.finditer(pattern, text)] if choice else []


def _is_rejected(text: str, start: int, end: int) -> bool:
    before = re.sub(r"\([a-z]\) \Z", "", text[max(start - 40, 0) : start])
    return bool(_REJECTS_WHAT_FOLLOWS.search(before) or _REJECTS_WHAT_PRECEDES.match(text, end))
