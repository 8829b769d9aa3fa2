"""The package's text files, which a language model wrote. plots/README.txt gives their form."""

import functools
import re
from collections.abc import Iterator
from importlib import resources

type Pools = dict[str, list[str]]

_INNERMOST_CHOICE = re.compile(r"\[([^][]*)\]")


def blocks(folder: str) -> Iterator[tuple[str, list[str]]]:
    """Each `== title` in the folder's files, with the lines below it."""
    for file in sorted(resources.files(__package__).joinpath(folder).iterdir(), key=str):
        if file.name == "README.txt":
            continue
        text = file.read_text("utf-8").replace("\n    ", " ")
        for block in re.split(r"^== ", text, flags=re.MULTILINE)[1:]:
            title, *lines = [line for line in block.splitlines() if line]
            yield title, lines


def pools(lines: list[str]) -> Pools:
    """The lines of the form `name: one, two`."""
    matches = (re.fullmatch(r"(\w+): (.*)", line) for line in lines)
    return {match[1]: match[2].split(", ") for match in matches if match}


@functools.cache
def settings(table: str) -> list[Pools]:
    """The sets of words that fit each other, of which a story takes one."""
    return [pools(lines) for title, lines in blocks("words") if table in title.split()]


@functools.cache
def phrases() -> dict[str, list[str]]:
    """Wordings that any story may use, by name."""
    return dict(blocks("phrases"))


@functools.cache
def variants(template: str) -> list[str]:
    """Every way to settle the template's choices, each as often as it is likely.

    >>> variants("[a|[b|c]]!")
    ['a!', 'b!', 'a!', 'c!']
    """
    if not (choice := _INNERMOST_CHOICE.search(template)):
        return [template]
    before, after = template[: choice.start()], template[choice.end() :]
    return [text for each in choice[1].split("|") for text in variants(before + each + after)]
