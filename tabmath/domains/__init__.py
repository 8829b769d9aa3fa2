"""Kinds of problem that trees can answer: arithmetic, and questions about tables.

A domain reads a problem, searches for its trees, and runs and words them. Learners use it only
through `Domain` and `Example`.
"""

import importlib
from collections.abc import Iterator, Sequence
from typing import Any

from tabmath.domains.protocol import Domain, Example, Fixer
from tabmath.domains.solutions import Solution
from tabmath.problems import Problem

__all__ = ["Domain", "Example", "Fixer", "Solution", "for_problems", "named", "register"]

_BUILT_IN = ("arithmetic", "tables")  # Imported on first use, since they bring in JAX.
_registered: dict[str, type[Domain]] = {}


def register[Kind: type[Domain]](kind: Kind) -> Kind:
    """Makes a domain known by its name, to settings and to stored solvers. A class decorator."""
    _registered[kind.name] = kind
    return kind


def named(name: str) -> type[Domain]:
    if name in _BUILT_IN:
        importlib.import_module(f"{__name__}.{name}.domain")
    if name not in _registered:
        known = ", ".join(sorted({*_BUILT_IN, *_registered}))
        raise ValueError(f"There is no domain {name!r}; use {known}, or register it first.")
    return _registered[name]


def for_problems(problems: Sequence[Problem]) -> type[Domain]:
    """Tables if most of the problems have one, or else arithmetic."""
    most_have_tables = 2 * sum(bool(problem.table) for problem in problems) > len(problems)
    return named("tables" if most_have_tables else "arithmetic")


def of_example(example: Example) -> type[Domain]:
    """The domain that read it."""
    kinds = (kind for kind in _all() if isinstance(example, kind.example_type))
    if not (kind := next(kinds, None)):
        raise ValueError(f"No registered domain reads a {type(example).__name__}.")
    return kind


def of_network(network: Any) -> type[Domain]:
    """The first domain that has this kind of network."""
    return next(kind for kind in _all() if type(network) is kind.network_type)


def _all() -> Iterator[type[Domain]]:
    yield from map(named, _BUILT_IN)
    yield from _registered.values()
