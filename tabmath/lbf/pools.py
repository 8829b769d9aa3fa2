"""Programs for a pool of worked examples, found from their answers alone."""

import contextlib
import dataclasses
import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from tabmath import caches, domains
from tabmath.data import own
from tabmath.domains import Domain, Example
from tabmath.domains.programs import Tree
from tabmath.lbf import usable
from tabmath.lbf.solver import Solver
from tabmath.problems import Problem
from tabmath.training import checkpoints

_TREES = 16
_REVISION = 3  # In the cache's keys. Raise it with any change to a search or a printer.


def with_programs(
    problems: Sequence[Problem], solver: Solver | None = None, cache_dir: str | Path | None = None
) -> list[Problem]:
    """Gives each problem a program that reaches its answer, for the prompt format TQ-P.

    Args:
        problems: With their answers. They may be plain, or about tables, or both.
        solver: Its likeliest tree that reaches the answer is taken. Without one, or where it has
            no such tree, the search's first is.
        cache_dir: Where what is found is kept.

    Returns:
        The problems in their order. One that had a `program` keeps it, and one for which none is
        found has None.
    """
    problems = own.read(problems)
    weights = solver and [solver.constants, checkpoints.digest(solver.params)]
    key = caches.digest(["programs", _REVISION, weights, [each.to_record() for each in problems]])
    with contextlib.closing(caches.Cache(caches.cache_folder(cache_dir) / "trees.sqlite")) as cache:
        if not (stored := cache.get(key)):
            stored = json.dumps(_find(problems, solver, cache_dir)).encode()
            cache.add({key: stored})
    pairs = zip(problems, json.loads(stored), strict=True)
    return [dataclasses.replace(problem, program=program) for problem, program in pairs]


def _find(
    problems: Sequence[Problem], solver: Solver | None, cache_dir: str | Path | None
) -> list[str | None]:
    programs = {place: each.program for place, each in enumerate(problems) if each.program}
    kinds = [domains.for_problems([problem]) for problem in problems]
    for kind in dict.fromkeys(kinds):
        own = {place: each for place, each in enumerate(problems) if kinds[place] is kind}
        if solver and isinstance(solver.domain, kind):
            examples = _unsolved(solver.domain, own, programs)
            beams = ([each.tree for each in beam] for beam in solver.search([*examples.values()]))
            programs |= _written(solver.domain, examples, beams)
        domain = kind(kind.constants_for([*own.values()]))
        examples = _unsolved(domain, own, programs)
        found = domain.search([*examples.values()], _TREES, cache_dir)
        programs |= _written(domain, examples, found)
    return [programs.get(place) for place in range(len(problems))]


def _unsolved(
    domain: Domain, problems: dict[int, Problem], programs: dict[int, str]
) -> dict[int, Example]:
    read = {place: usable.read(domain, p) for place, p in problems.items() if place not in programs}
    return {place: example for place, example in read.items() if not isinstance(example, str)}


def _written(
    domain: Domain, examples: dict[int, Example], trees: Iterable[Sequence[Tree]]
) -> dict[int, str]:
    pairs = zip(examples.items(), trees, strict=True)
    found = {place: _first_right(domain, example, theirs) for (place, example), theirs in pairs}
    return {place: program for place, program in found.items() if program}


def _first_right(domain: Domain, example: Example, trees: Sequence[Tree]) -> str | None:
    """Its text must give the same value, which names that repeat in a table can prevent."""
    for tree in filter(example.is_reached_by, trees):
        program = domain.write(example, tree)
        with contextlib.suppress(ValueError):
            if domain.run(example, program, repair=False).value == example.solution(tree, 1).value:
                return program
    return None
