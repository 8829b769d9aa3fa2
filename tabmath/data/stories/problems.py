"""From stories to problems: what is told, and what is asked."""

import random
from collections.abc import Iterator
from decimal import Decimal

from tabmath.data import everyday
from tabmath.data.stories import algebra, english, facts, outlines, prose
from tabmath.data.stories.blanks import pick
from tabmath.data.stories.story import Story
from tabmath.problems import Problem

_MOST_QUESTIONS = 4  # For one story.
_CHANCE_BY_STEPS = (0.03, 1.0, 1.0, 0.6, 0.4)


def generate(count: int, seed: int = 0) -> list[Problem]:
    """Synthetic problems with their equations. Those about one story stand together, and the
    last tenth are `everyday`'s percentages and fractions."""
    draw, drawn = random.Random(seed), list[tuple[str, str | None, str | None]]()
    wanted = count - count // 10
    while len(drawn) < wanted:
        drawn += about(Story(pick(outlines.plots(), draw), draw))
    drawn[wanted:] = [
        (each.question, each.answer, each.equation) for each in everyday.generate(count // 10, seed)
    ]
    return [
        Problem(question, answer, equation=equation, pid=f"synthetic-story-{number}")
        for number, (question, answer, equation) in enumerate(drawn, 1)
    ]


def about(story: Story) -> Iterator[tuple[str, str, str]]:
    """Problems with different answers, each as its text, answer and equation."""
    if not story.values:
        return
    draw, values = story.draw, story.values
    # A plot lists last what people mostly ask, so that is told less often.
    lateness = {name: place / len(story.order) for place, name in enumerate(story.order)}
    candidates = sorted(story.tellable, key=lambda name: draw.random() + 0.3 * lateness[name])
    told = {
        name: _digits(values[name]) for name in algebra.independent(candidates, story.relations)
    }
    # An equation cannot say which of two equal numbers it means, and 1 needs a singular noun.
    if len({"1", *told.values()}) <= len(told):
        return
    derived = algebra.derive(told, story.relations)
    names = [name for name, way in derived.items() if draw.random() < _chance(way, told)]
    draw.shuffle(names)

    answers = set[outlines.Value]()
    for name in names:
        if values[name] in answers or len(answers) == _MOST_QUESTIONS:
            continue
        if text := _text(story, told, name, derived[name]):
            answers.add(values[name])
            yield text, _digits(values[name]), derived[name].equation


def _chance(way: algebra.Derivation, told: dict[str, str]) -> float:
    """Of being asked. People seldom set a problem that needs a number twice."""
    if way.steps >= len(_CHANCE_BY_STEPS):
        return 0
    repeats = len(told.keys() & way.uses) <= way.steps
    return _CHANCE_BY_STEPS[way.steps] * (0.3 if repeats else 1)


def _text(story: Story, told: dict[str, str], asked: str, way: algebra.Derivation) -> str | None:
    clauses = _clauses(story, told, way)
    nouns = {getattr(clause.wording, "noun", "") for clause in clauses.values()}
    is_plain = len(nouns) == 1 and asked in story.plot["plain"]
    if not (question := story.question(asked, asked in clauses, is_plain)):
        return None
    for name in story.plot["in_question"]:
        if name not in way.uses:
            return None
        ending, number = clauses.pop(name)
        question = f"{question[:-1]} {str(ending).replace('#', str(number))}?"
    text = prose.write(
        list(clauses.values()), question, story.plot["order"][0], way.steps > 0, story.draw
    )
    openings = story.plot.tellings.get("opening")
    if openings and (story.plot["opens"] or story.draw.random() < 0.3):
        opening = facts.read(story.blanks.fill(pick(openings, story.draw)), story.tense)
        text = f"{opening}. {text}"
    return english.polish(text, story.draw)


def _clauses(
    story: Story, told: dict[str, str], way: algebra.Derivation
) -> dict[str, prose.Clause]:
    """All that the answer needs, and often what it does not."""
    draw, is_free = story.draw, story.plot["order"] == ["free"]
    spare = [name for name in told if name not in way.uses]
    kept = pick((0, 1, 1, 2, 9), draw) if way.steps else len(spare)
    said = told.keys() - draw.sample(spare, max(0, len(spare) - kept))
    # A part or an event has to be mentioned wherever a result that includes it is.
    touched = said | way.uses
    implied = {
        name
        for relation in story.relations
        if relation.names[0] not in story.comparisons and relation.names[0] not in story.sums
        if relation.names[0] in touched
        for name in relation.names
    }
    compared = {name for each in said for name in story.comparisons.get(each, ())[:2]}
    needed = (implied | way.uses if is_free else set(story.order)) - compared
    names = [n for n in story.order if n in said or (n in needed and n in story.plot["mention"])]
    if is_free and draw.random() < 0.6:
        draw.shuffle(names)

    in_words = draw.random() < 0.08
    clauses = {}
    for name in names:
        wording = story.wording(name)
        # An event that does not matter keeps its number more often than not.
        number = told.get(name) if name in said or draw.random() < 0.6 else None
        if number and in_words and _can_be_spelled(number, str(wording)):
            number = english.in_words(int(number))
        clauses[name] = prose.Clause(wording, number)
    return clauses


def _can_be_spelled(number: str, wording: str) -> bool:
    """Not before a word that would make it a fraction, as in "three quarters"."""
    parts = ("quarter", "third", "fourth", "fifth", "sixth")
    return number.isdecimal() and int(number) < 100 and not any(part in wording for part in parts)


def _digits(value: outlines.Value) -> str:
    return f"{value.normalize():f}" if isinstance(value, Decimal) else str(value)
