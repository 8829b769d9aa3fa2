"""Finds how each quantity follows from the told ones."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

_INVERSE = {"+": "-", "*": "/"}


class Relation(NamedTuple):
    """The first quantity is the sum or product of the rest. A sign of -1 subtracts."""

    operator: str
    names: tuple[str, ...]
    signs: tuple[int, ...]  # The first is -1, so that the terms cancel.


class Derivation(NamedTuple):
    equation: str
    steps: int
    uses: frozenset[str]  # Every quantity on the way, told or not.
    operator: str = ""  # The last one applied.
    terms: frozenset[tuple[str, int]] = frozenset()  # The told ones that it joins, with signs.


def independent(names: Iterable[str], relations: Sequence[Relation]) -> list[str]:
    """The names, less those that follow step by step from the ones before them."""
    chosen, known = [], set[str]()
    open_ones = [set(relation.names) for relation in relations]
    for name in names:
        if name in known:
            continue
        chosen.append(name)
        found = {name}
        while found:
            known |= found
            open_ones = [rest for each in open_ones if (rest := each - found)]
            found = {name for each in open_ones if len(each) == 1 for name in each}
    return chosen


def derive(told: Mapping[str, str], relations: Sequence[Relation]) -> dict[str, Derivation]:
    """For all that the told numbers determine, one relation at a time and shallowest first."""
    known = {name: Derivation(number, 0, frozenset([name])) for name, number in told.items()}
    while True:
        found: dict[str, Derivation] = {}
        for relation in relations:
            unknown = [name for name in relation.names if name not in known]
            if len(unknown) == 1 and (new := _solve(relation, unknown[0], known)):
                old = found.get(unknown[0])
                found[unknown[0]] = old if old and old.steps <= new.steps else new
        if not found:
            return known
        known |= found


def _solve(relation: Relation, unknown: str, known: dict[str, Derivation]) -> Derivation | None:
    """None if a number would cancel itself, as in a + b - b."""
    operator, names, signs = relation
    flip = -signs[names.index(unknown)]
    parts = [(n, sign * flip) for n, sign in zip(names, signs, strict=True) if n != unknown]
    if unknown != names[0]:
        parts.sort(key=lambda part: -part[1])
    if len(parts) == 1:
        same = known[parts[0][0]]
        return same._replace(uses=same.uses | {unknown}) if same.steps else None
    equation, steps, uses, terms = "", -1, {unknown}, set[tuple[str, int]]()
    for name, sign in parts:
        part = known[name]
        if not part.steps:
            terms.add((name, sign))
        elif part.operator == operator:
            terms.update((told, sign * its_sign) for told, its_sign in part.terms)
        text = f"({part.equation})" if part.steps else part.equation
        equation += (operator if sign > 0 else _INVERSE[operator]) + text
        steps += part.steps + 1
        uses |= part.uses
    if any((name, -sign) in terms for name, sign in terms):
        return None
    return Derivation(equation[1:], steps, frozenset(uses), operator, frozenset(terms))
