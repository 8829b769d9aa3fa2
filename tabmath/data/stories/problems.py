"""From stories to problems: what is told, and what is asked."""

import random
from collections.abc import Iterator
from decimal import Decimal

from tabmath.data import everyday
from tabmath.data.stories import algebra, outlines, telling
from tabmath.data.stories.blanks import pick
from tabmath.data.stories.story import Story
from tabmath.problems import Problem

_MOST_QUESTIONS = 4  # For one story.
_CHANCE_BY_STEPS = (0.02, 0.85, 1.0, 0.8, 0.6)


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
    in_turn = sorted(story.tellable, key=lambda name: draw.random() + 0.3 * lateness[name])
    told = {name: _digits(values[name]) for name in algebra.independent(in_turn, story.relations)}
    # An equation cannot say which of two equal numbers it means, and 1 needs a singular noun.
    if len({"1", *told.values()}) <= len(told):
        return
    derived = algebra.derive(told, story.relations)
    names = [name for name in derived if draw.random() < _chance(story, name, derived[name], told)]
    draw.shuffle(names)

    answers = set[outlines.Value]()
    for name in names:
        if values[name] in answers or len(answers) == _MOST_QUESTIONS:
            continue
        if text := telling.tell(story, told, name, derived[name]):
            answers.add(values[name])
            yield text, _digits(values[name]), derived[name].equation


def _chance(story: Story, name: str, way: algebra.Derivation, told: dict[str, str]) -> float:
    """Of being asked. Differences and sums of two are many, and people seldom set a problem
    that needs a number twice."""
    if way.steps >= len(_CHANCE_BY_STEPS):
        return 0
    repeats = len(told.keys() & way.uses) <= way.steps
    is_added = name in story.comparisons or name in story.sums
    return _CHANCE_BY_STEPS[way.steps] * (0.3 if repeats else 1) * (0.6 if is_added else 1)


def _digits(value: outlines.Value) -> str:
    return f"{value.normalize():f}" if isinstance(value, Decimal) else str(value)
