"""Synthetic variations of held-out problems, which show a fit of confidence how a solver fails.

They need no equation. Some keep their answer, and the others have none.
"""

import contextlib
import dataclasses
import random
from collections.abc import Sequence

from tabmath.domains.arithmetic import reader, words
from tabmath.domains.arithmetic.story import Story
from tabmath.problems import Problem

_TRIES = 5  # At finding another story that suits.
_MOST_ALTERED = 1000
_PRONOUNS = frozenset({"he", "she", "they", "他", "她", "他们"})


def of(problems: Sequence[Problem]) -> list[Problem]:
    """The same every time. Each takes a part of another of the problems."""
    stories = []
    for problem in problems:
        with contextlib.suppress(ValueError):
            stories.append((problem, Story(reader.read(problem.question))))
    stories = [(p, story) for p, story in stories if story.asks and story.question.start]
    draw, altered = random.Random(0), []
    for problem, story in stories:
        for alter, share, keeps_answer in _WAYS:
            if problem.answer is None or draw.random() >= share:
                continue
            others = (draw.choice(stories)[1] for _ in range(_TRIES))
            if said := next(filter(None, (alter(story, other, draw) for other in others)), None):
                answer = problem.answer if keeps_answer else None
                text = _joined(said, story.is_chinese)
                altered.append(
                    dataclasses.replace(problem, question=text, answer=answer, equation=None)
                )
    return draw.sample(altered, min(len(altered), _MOST_ALTERED))


def _with_idle_number(story: Story, other: Story, draw: random.Random) -> list[str] | None:
    """The other story's opening, which has one number, put before one of this one's sentences."""
    opening = other.clauses[0]
    topics, numbers = (
        other.topics(opening),
        [s for s in other.reading.slots if s.position in opening],
    )
    is_apart = topics and not topics & (story.told | story.asked)
    # "How many in all?" would take in the new number too.
    if len(numbers) != 1 or not is_apart or not story.asked & story.told:
        return None
    if other.question.start in opening or other.words[0] == "if":
        return None
    # Nor may it come between a pronoun and the person that it stands for.
    starts = (s.start for s in story.sentences if s.start <= story.question.start)
    place = draw.choice([p for p in starts if not (p and _PRONOUNS & {*story.words[p:]})])
    said, added = story.reading.as_written, other.reading.as_written[: opening.stop - 1]
    return [*said[:place], *added, "。" if story.is_chinese else ".", *said[place:]]


def _with_other_question(story: Story, other: Story, draw: random.Random) -> list[str] | None:
    if not other.asked or other.asked & story.told:
        return None
    return _replaced(
        story, story.question, other.reading.as_written[other.question.start : other.question.stop]
    )


def _about_someone_else(story: Story, other: Story, draw: random.Random) -> list[str] | None:
    return _with_word_of(story, story.subject, other, other.subject)


def _about_something_else(story: Story, other: Story, draw: random.Random) -> list[str] | None:
    """In Chinese, only a measure word would follow "how many"."""
    return _with_word_of(story, _after_how_many(story), other, _after_how_many(other))


def _after_how_many(story: Story) -> int | None:
    places = (place for place in story.question[1:] if story.words[place - 1] == "many")
    return next((place for place in places if words.is_topic(story.words[place])), None)


def _with_word_of(
    story: Story, place: int | None, other: Story, source: int | None
) -> list[str] | None:
    """A word that the story has, replaced in its question by one that only the other story has."""
    if not (place and source):
        return None
    old, new = story.words[place], other.words[source]
    if not (story.tells_of(old) and other.tells_of(new)) or story.tells_of(new):
        return None
    return _replaced(story, range(place, place + 1), [new])


def _replaced(story: Story, part: range, new: Sequence[str]) -> list[str]:
    said = story.reading.as_written
    return [*said[: part.start], *new, *said[part.stop :]]


def _joined(said: Sequence[str], is_chinese: bool) -> str:
    """Fractions are bracketed, so that each is read as one number again."""
    said = [f"({word})" if "/" in word[1:] else word for word in said]
    return ("" if is_chinese else " ").join(said)


# Each way, the share of the problems that it is tried on, and whether it keeps the answer.
_WAYS = (
    (_with_idle_number, 0.3, True),
    (_with_other_question, 0.05, False),
    (_about_someone_else, 0.1, False),
    (_about_something_else, 0.05, False),
)
