"""What a question says that its table lacks, or that a tree leaves out."""

from collections.abc import Container, Iterator

from tabmath.domains.tables import links, mentions
from tabmath.domains.tables.linking import Reading
from tabmath.domains.tables.links import Link


def unmatched(reading: Reading) -> list[int]:
    """The positions of the question proper's words that match nothing. A story may say anything."""
    matched = {p for link in reading.links for p in link.mentioned_at}
    asking = range(reading.sentence_ends[-1] + 1, len(reading.words))
    return [p for p in asking if p not in matched and mentions.says_something(reading.words[p])]


def unknown_words(reading: Reading, known: Container[str]) -> list[str]:
    """Those that match nothing, and that are not among the solver's `known` words."""
    texts = (reading.words[position].text for position in unmatched(reading))
    return [text for text in texts if text.isalpha() and text.lower() not in known]


def unknown_names(reading: Reading) -> list[str]:
    """Capitalised words that match nothing, and begin no sentence or clause."""
    said, start = reading.words, reading.sentence_ends[-1] + 1
    texts = (
        said[p].text for p in unmatched(reading) if p > start and said[p - 1].text not in ":-?"
    )
    if 2 * sum(word.text.istitle() for word in said) > len(said):  # Written Like A Title.
        return []
    return [text for text in texts if text.istitle() and text.lower() not in reading.title.lower()]


def guessed_columns(reading: Reading, chosen: list[Link]) -> list[Link]:
    """Those that the question does not name, where there was a choice."""
    measures = reading.grid.measures
    plain = (0, *measures) if len(measures) == 1 else (0,)
    return [x for x in chosen if x.role == links.COLUMN and not (x.matches or x.column in plain)]


def left_out(reading: Reading, chosen: list[Link]) -> Iterator[Link]:
    """What the question proper names, and the `chosen` links do not account for."""
    covered = {p for link in chosen for p in link.mentioned_at}
    homes = {0, *(link.column for link in chosen if link.role == links.CELL)}
    start = reading.sentence_ends[-1]
    for link in sorted(reading.links, key=lambda link: -link.score):
        if not link.matches or link.positions[0] <= start or covered.issuperset(link.positions):
            continue
        is_implied = link.role == links.COLUMN and link.column in homes
        is_wordy = link.role == links.NUMBER and not reading.words[link.positions[0]].in_digits
        if not (is_implied or is_wordy):
            covered.update(link.positions)
            yield link


def rivals(reading: Reading, link: Link) -> list[Link]:
    """Other columns or rows that the same words may name."""
    ours = set(link.positions)
    alike = (x for x in reading.links if ours and x.role == link.role and x is not link)
    return [x for x in alike if any(ours <= set(m.positions) for m in x.matches + x.echoes)]
