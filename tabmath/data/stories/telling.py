"""The text of one problem: which clauses it has, in what order, and what surrounds them."""

import re

from tabmath.data.stories import english, prose
from tabmath.data.stories.algebra import Derivation
from tabmath.data.stories.blanks import pick
from tabmath.data.stories.outlines import OTHER_NUMBER
from tabmath.data.stories.prose import Clause
from tabmath.data.stories.story import Story

_PART = re.compile("quarter|third|fourth|fifth|sixth")  # "Three quarters" would be a fraction.


def tell(story: Story, told: dict[str, str], asked: str, way: Derivation) -> str | None:
    """None if the question cannot be put into words."""
    clauses, draw = _clauses(story, told, way), story.draw
    nouns = {getattr(clause.wording, "noun", "") for clause in clauses.values()}
    is_plain = len(nouns) == 1 and asked in story.plot["plain"]
    question = story.question(asked, asked in clauses, is_plain)
    if not question or not (question := _absorb(story, question, clauses, asked)):
        return None
    # Other questions repeat the wording of a clause, which must then stay.
    may_join = asked in story.plot.askings and way.steps > 0
    for name, template in story.plot.joint_tellings if may_join else []:
        if name in clauses and (number := clauses[name].number) and draw.random() < 0.3:
            joint = _absorb(story, story.text(template), clauses, name)
            clauses[name] = Clause(joint, number) if joint else clauses[name]
    listed = list(clauses.values())
    if draw.random() < 0.1 and (aside := _aside(story, told)):
        listed.insert(pick([0, len(listed)], draw), aside)
    text = prose.write(listed, question, story.plot["order"][0], way.steps > 0, draw)
    return english.polish(f"{_opening(story, text)} {text}", draw)


def _clauses(story: Story, told: dict[str, str], way: Derivation) -> dict[str, Clause]:
    """All that the answer needs, and often what it does not."""
    draw, is_free = story.draw, story.plot["order"] == ["free"]
    spare = [name for name in told if name not in way.uses]
    kept = pick((0, 1, 1, 2, 9), draw) if way.steps else len(spare)
    said = told.keys() - draw.sample(spare, max(0, len(spare) - kept))
    # A part or an event has to be mentioned wherever a result that includes it is.
    touched = (said | way.uses) - story.comparisons.keys() - story.sums.keys()
    parts = {name for each in story.relations if each.names[0] in touched for name in each.names}
    compared = {name for each in said for name in story.comparisons.get(each, ())[:2]}
    needed = (parts | way.uses if is_free else set(story.order)) - compared
    names = [n for n in story.order if n in said or (n in needed and n in story.plot["mention"])]
    if is_free and draw.random() < 0.6:
        draw.shuffle(names)

    in_words, clauses = draw.random() < 0.08, {}
    for name in names:
        wording = story.wording(name)
        # An event that does not matter keeps its number more often than not.
        number = told.get(name) if name in said or draw.random() < 0.6 else None
        is_short = number and number.isdecimal() and len(number) < 3
        if number and is_short and in_words and not _PART.search(str(wording)):
            number = english.in_words(int(number))
        clauses[name] = Clause(wording, number)
    return clauses


def _absorb(story: Story, text: str, clauses: dict[str, Clause], own: str) -> str | None:
    """Fills in each #name with that quantity's number, whose own clause then goes."""
    names = OTHER_NUMBER.findall(text)
    numbers = {name: clauses[name].number for name in names if name in clauses and name != own}
    if not all(map(numbers.get, names)):
        return None
    for name, number in numbers.items():
        text = text.replace(f"$#{name}", prose.money(str(number), story.draw))
        text = text.replace(f"#{name}", str(number))
        del clauses[name]
    return text


def _aside(story: Story, told: dict[str, str]) -> Clause | None:
    """A number that has nothing to do with the story."""
    number = str(story.draw.randint(2, 12))
    if "A" not in story.blanks or number in told.values() or story.plot["no_asides"]:
        return None
    return Clause(story.text("{aside}"), number)


def _opening(story: Story, text: str) -> str:
    """A sentence or phrase with no number, or nothing."""
    openings, chance = story.plot.tellings.get("opening"), story.draw.random()
    if openings and (story.plot["opens"] or chance < 0.3):
        return story.text(pick(openings, story.draw)) + "."
    is_about_person = "A" in story.blanks and story.blanks["A"] in text
    if is_about_person and chance > 0.85:
        return story.text("{scene}" if "scene" in story.blanks.pools else "{any_scene}") + "."
    is_undated = story.tense == "past" and story.blanks.keys().isdisjoint(("early", "when"))
    if chance < 0.1 and is_undated and text.lstrip("@ ").startswith(("«", "there")):
        return story.text("{occasion}")
    return ""
