"""The word lists that synthetic tables are made from. Their formats head the text files."""

import functools
from importlib import resources
from typing import NamedTuple


class Measure(NamedTuple):
    headers: list[str]
    values: list[str]
    nouns: list[str]
    amounts: list[str]
    verbs: list[str]
    upward: list[str]
    downward: list[str]
    hows: list[str]

    @property
    def style(self) -> str:
        """Such as "money" or "time"; or "=", if it is worked out from two others."""
        return self.values[0]

    @property
    def unit(self) -> str:
        return "".join(self.values[3:])


class Category(NamedTuple):
    headers: list[str]
    values: list[str]
    frames: list[str]
    denials: list[str]  # Only a column of yes and no has them.


class Subject(NamedTuple):
    nouns: list[str]
    headers: list[str]
    labels: list[str]
    measures: list[str]
    categories: list[str]


class Unit(NamedTuple):
    names: list[str]
    measures: str
    size: float
    zero: float = 0


def lines(name: str) -> list[str]:
    text = resources.files(__package__).joinpath(f"{name}.txt").read_text("utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def _records(name: str, fields: int) -> dict[str, list[list[str]]]:
    """A line is a key and fields between bars. A field is a list between semicolons."""
    records = {}
    for line in lines(name):
        key, *texts = (field.strip() for field in line.split("|"))
        texts += [""] * (fields - len(texts))
        records[key] = [[each.strip() for each in text.split(";") if each] for text in texts]
    return records


@functools.cache
def measures() -> dict[str, Measure]:
    return {key: Measure(*each) for key, each in _records("measures", 8).items()}


@functools.cache
def categories() -> dict[str, Category]:
    return {key: Category(*each) for key, each in _records("categories", 4).items()}


@functools.cache
def subjects() -> dict[str, Subject]:
    return {key: Subject(*each) for key, each in _records("subjects", 5).items()}


@functools.cache
def names() -> dict[str, list[str]]:
    return {key: each for key, (each,) in _records("names", 1).items()}


@functools.cache
def logs() -> dict[str, Subject]:
    return {key: Subject(*each) for key, each in _records("logs", 5).items()}


@functools.cache
def units() -> dict[str, Unit]:
    found = _records("units", 3).items()
    return {key: Unit(said, kind, *map(float, sizes)) for key, (said, (kind,), sizes) in found}


def other_units(key: str, within: float) -> list[str]:
    """Those that measure the same thing, and differ from it by no more than a factor."""
    ours = units().get(key)
    alike = {
        k: u.size / ours.size for k, u in units().items() if ours and u.measures == ours.measures
    }
    return [
        other for other, ratio in alike.items() if other != key and 1 / within <= ratio <= within
    ]
