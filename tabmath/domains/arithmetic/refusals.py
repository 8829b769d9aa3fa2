"""Questions that a solver for plain problems should not try.

Each rule needs clear evidence, and leaves the doubtful cases to a low confidence.
"""

import re

from tabmath.domains.arithmetic import words
from tabmath.domains.arithmetic.reader import HAN, Reading
from tabmath.domains.arithmetic.story import Story
from tabmath.domains.vocabulary import Vocabulary

_FOREIGN = "The question does not seem to be in the language that the solver was trained on."
_NO_QUESTION = "The text does not ask anything."
_NO_NUMBER_ASKED = "The question does not ask for a number that the story could give."

_VARIABLES = frozenset("xyz")
_MOST_STRANGE_LETTERS = 0.3
_FEWEST_STRANGE_WORDS = 2
# The share of its words that a solver must know; and the same, with no word that is only English.
_LEAST_KNOWN, _LEAST_KNOWN_UNMARKED = 0.35, 0.7
_SUM = re.compile(r"#[ )]*([-+*/^×÷x]|plus|minus|times|divided|multiplied|[加减乘除])")


def of(reading: Reading, vocabulary: Vocabulary) -> dict[str, str]:
    said = [word for word in reading.words if words.is_word(word) and word not in _VARIABLES]
    found = {"language": _FOREIGN} if _is_foreign(said, vocabulary) else {}
    story = Story(reading)
    if _knows_how_it_asks(said):
        if not (story.asks or _implies_question(story)):
            found["no question"] = _NO_QUESTION
        elif story.asks and _asks_no_number(story):
            found["no number asked"] = _NO_NUMBER_ASKED
    return found


def _is_foreign(said: list[str], vocabulary: Vocabulary) -> bool:
    """By the solver's own words, so that it holds for any language that one was trained on."""
    letters = "".join(said)
    strange_letters = sum(letter not in vocabulary.letters for letter in letters)
    if strange_letters > max(_MOST_STRANGE_LETTERS * len(letters), 1):
        return True
    distinct = set(said)
    strange = sum(word not in vocabulary and not HAN.match(word) for word in distinct)
    is_unmarked = "the" in vocabulary and not distinct & words.ONLY_ENGLISH
    least = _LEAST_KNOWN_UNMARKED if is_unmarked else _LEAST_KNOWN
    return strange >= _FEWEST_STRANGE_WORDS and strange > (1 - least) * len(distinct)


def _knows_how_it_asks(said: list[str]) -> bool:
    """Whether it is English or Chinese. Japanese has words in other letters between its Han."""
    chinese = sum(bool(HAN.match(word)) for word in said)
    has_kana = any("\u3040" <= word[0] <= "\u30ff" for word in said)
    return not has_kana if chinese else bool(words.ONLY_ENGLISH.intersection(said))


def _implies_question(story: Story) -> bool:
    """As a bare sum does, or a last clause that breaks off where its number would stand."""
    last = story.text(story.clauses[-1]).rstrip(" .。")
    is_open = re.search(r"(\b(is|are|be|equals?|of)|[:…是为得有]|等于)$", last)
    names_quantity = words.QUANTITY.search(last) and ("#" not in last or len(story.clauses) == 1)
    return bool(is_open or names_quantity or _SUM.search(last))


def _asks_no_number(story: Story) -> bool:
    start = next(each.start for each in story.sentences if story.question.start in each)
    asked = story.text(story.question)
    whole = story.text(range(start, len(story.words)))
    if words.NO_QUANTITY.search(asked) and not re.search(r"\bhow (many|much)\b|多少|几", whole):
        return True
    if story.is_chinese or words.QUANTITY.search(whole) or "#" in whole:
        return False
    # In "What is Ann's hobby?" the name does not count.
    owners = {p for p in story.question if story.text(range(p + 1, p + 3)) in ("' s", "’ s")}
    telling = [p for p in story.question if words.is_topic(story.words[p]) and p not in owners]
    return bool(telling) and set(telling) <= set(story.untold)
