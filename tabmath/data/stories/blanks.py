"""What stands for each blank of a template, throughout one story."""

import random
from collections.abc import Sequence

from tabmath.data.stories import english, files

_PEOPLE = {"A": "", "worker": "mf", "firm": "n"}  # With their genders; a name brings its own.


def pick[Item](items: Sequence[Item], draw: random.Random) -> Item:
    """As `draw.choice`, in a third of the time."""
    return items[int(draw.random() * len(items))]


def phrase(name: str, draw: random.Random) -> str:
    """One of the wordings of that name, with its blanks still open."""
    return pick(files.variants(pick(files.phrases()[name], draw)), draw)


class Blanks(dict[str, str]):
    """`things` is drawn from the pool of that name and then kept. `things2` is another of them,
    and `one_things` the singular. The name of a phrase is worded afresh each time."""

    def __init__(self, pools: files.Pools, draw: random.Random) -> None:
        self.pools, self.draw = pools, draw
        self.drawn: dict[str, str] = {}
        self.swapped = ""

    def with_another(self, name: str) -> "Blanks":
        """The same, but for one blank."""
        other = Blanks(self.pools, self.draw)
        other.drawn, other.swapped = self.drawn, name
        return other

    def fill(self, template: str) -> str:
        return pick(files.variants(template), self.draw).format_map(self)

    def __missing__(self, name: str) -> str:
        if name.startswith("one_"):
            return english.singular(self[name.removeprefix("one_")])
        pool = name.rstrip("23456")
        if pool not in self.pools:
            return phrase(name, self.draw).format_map(self)
        item = self._item(pool, f"{pool}9" if name == self.swapped else name)
        if "{" in item or "[" in item:
            return self.fill(item)
        if pool in _PEOPLE:
            gender = pick(_PEOPLE[pool] or [""], self.draw)
            item = self.drawn.setdefault(f"marked {item}", f"«{gender}{item}»")
        self[name] = item
        return item

    def _item(self, pool: str, name: str) -> str:
        if name not in self.drawn:
            item = pick(self.pools[pool], self.draw)
            if item in self.drawn.values():
                taken = [each for key, each in self.drawn.items() if key.rstrip("234569") == pool]
                item = pick([each for each in self.pools[pool] if each not in taken], self.draw)
            self.drawn[name] = item
        return self.drawn[name]
