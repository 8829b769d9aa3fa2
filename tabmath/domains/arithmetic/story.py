"""A plain problem's parts: the clause that asks, and what each number is said of."""

import functools
import itertools
import re

from tabmath.domains.arithmetic import words
from tabmath.domains.arithmetic.reader import HAN, Reading
from tabmath.domains.vocabulary import NUMBER

_PHRASE = 3  # The most words that name what a number counts.
_stem = functools.lru_cache(1 << 16)(words.stem)


class Story:
    """Its parts are ranges of the reading's words."""

    def __init__(self, reading: Reading) -> None:
        self.reading, self.words = reading, reading.words
        self.is_chinese = any(map(HAN.match, self.words))
        self.clauses = self._split(words.ENDS_CLAUSE)
        asking = [each for each in self.clauses if words.ASKING.search(self.text(each))]
        self.asks = bool(asking)
        # "How many are left, in all?" has its question mark in a later clause.
        worded = [each for each in asking if words.ASKING.search(self.text(each).rstrip("?"))]
        last = (worded or asking or self.clauses)[-1]
        start = next((p for p in last if self.words[p] in ("how", "what")), last.start)
        stop = next((p for p in last if p > start and self.words[p] == "if"), last.stop)
        self.question = range(start, stop)

    def text(self, part: range) -> str:
        """With # for each number."""
        said = ("" if self.is_chinese else " ").join(self.words[part.start : part.stop])
        return said.replace(NUMBER, "#")

    def topics(self, part: range) -> set[str]:
        """The stems of its telling words. Chinese is split too unevenly, and goes by characters."""
        telling = [word for word in self.words[part.start : part.stop] if words.is_topic(word)]
        return {x for word in telling for x in (word if HAN.match(word) else [_stem(word)])}

    @functools.cached_property
    def sentences(self) -> list[range]:
        return self._split(words.ENDS_SENTENCE)

    @functools.cached_property
    def asked(self) -> set[str]:
        return self.topics(self.question)

    @functools.cached_property
    def told(self) -> set[str]:
        before, after = range(self.question.start), range(self.question.stop, len(self.words))
        return self.topics(before) | self.topics(after)

    @functools.cached_property
    def untold(self) -> list[int]:
        """The places of the question's telling words of which the rest has nothing."""
        each_topics = ((place, self.topics(range(place, place + 1))) for place in self.question)
        return [place for place, topics in each_topics if topics and not topics & self.told]

    @functools.cached_property
    def counted(self) -> set[str]:
        """What follows "how many"."""
        for place in self.question:
            if re.fullmatch("many|much|多少|几", self.words[place]):
                is_compared = self.text(range(place + 1, place + 2)) in ("more", "fewer", "less")
                return self._phrase_after(place + is_compared)
        return set()

    @functools.cached_property
    def subject(self) -> int | None:
        """The place of the word for whom or what the question asks about, if that is clear."""
        first, *rest = self.question
        places = (
            [first]
            if self.is_chinese
            else [p for p in rest if self.words[p - 1] in words.AUXILIARIES]
        )
        return next((place for place in places[:1] if words.is_topic(self.words[place])), None)

    def tells_of(self, word: str) -> bool:
        """Unlike `told`, it takes a Chinese word whole, since names share their characters."""
        if HAN.match(word):
            return word in self.text(range(self.question.start))
        return _stem(word) in self.told

    @functools.cached_property
    def things(self) -> list[set[str]]:
        """What each number counts, if that is said."""
        return [self._phrase_after(slot.position) for slot in self.reading.slots]

    @functools.cached_property
    def scenes(self) -> list[set[str]]:
        """The topics of each number's clause, up to an "and" between it and another number."""
        places = [slot.position for slot in self.reading.slots]
        joints = [place for place, word in enumerate(self.words) if word in ("and", "but", "while")]
        scenes = []
        for place in places:
            clause = next(each for each in self.clauses if place in each)
            others = [p for p in places if p in clause]
            cuts = [p for p in joints if others[0] < p < others[-1]]
            start = max((p for p in cuts if p < place), default=clause.start)
            stop = min((p for p in cuts if p > place), default=clause.stop)
            scenes.append(self.topics(range(start, stop)))
        return scenes

    def _phrase_after(self, place: int) -> set[str]:
        following = self.words[place + 1 : place + 1 + _PHRASE]
        skipped = following[:1] in (["more"], ["of"], ["个"])
        length = len([*itertools.takewhile(words.is_topic, following[skipped:])])
        return self.topics(range(place + 1 + skipped, place + 1 + skipped + length))

    def _split(self, marks: frozenset[str]) -> list[range]:
        ends = [
            place + 1
            for place, word in enumerate(self.words)
            if word in marks and self.words[place - 1] not in words.TITLES
        ]
        parts = itertools.starmap(range, itertools.pairwise([0, *ends, len(self.words)]))
        return [part for part in parts if part]
