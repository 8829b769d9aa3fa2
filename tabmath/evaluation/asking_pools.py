"""The worked examples for a question that the solver is unsure of: excerpts, with programs."""

import contextlib
import dataclasses
import json
import random
from collections.abc import Sequence

from tabmath import caches, lbf
from tabmath.data.splits import Source
from tabmath.domains import Domain, Example
from tabmath.evaluation.asking_settings import AskSettings
from tabmath.lbf import usable
from tabmath.problems import Problem, fingerprints
from tabmath.promptpg import programs

_IN_THE_KEY = 30


def synthetic(domain: Domain, settings: AskSettings) -> list[Problem]:
    """They need no data set. A domain's generator has a seed of its own."""
    # With a few of them in the key, a change to the generator, printer or excerpt makes a new pool.
    first = [each.to_record() for each in _generated(domain, _IN_THE_KEY)]
    key = caches.digest(["pool", domain.name, domain.to_metadata(), settings.pool_size, first])
    path = caches.cache_folder(settings.cache_dir) / "trees.sqlite"
    with contextlib.closing(caches.Cache(path)) as cache:
        if not (stored := cache.get(key)):
            pool = _generated(domain, settings.pool_size)
            stored = json.dumps([each.to_record() for each in pool]).encode()
            cache.add({key: stored})
    if not (records := json.loads(stored)):
        raise ValueError(f"The domain {domain.name} made no examples, so give some of your own.")
    return [Problem.from_record(record) for record in records]


def own(solver: lbf.Solver, problems: Sequence[Problem], settings: AskSettings) -> list[Problem]:
    """A sample of the problems, less those for whose answers no program is found."""
    if len(problems) > settings.pool_size:
        problems = random.Random(settings.seed).sample(problems, settings.pool_size)
    usable.check_any(solver.domain, problems, "the examples")
    pool = []
    for problem in lbf.with_programs(problems, solver, settings.cache_dir):
        if problem.program and not isinstance(example := usable.read(solver.domain, problem), str):
            pool.append(_shown(solver.domain, example, problem.program))
    if not pool:
        raise ValueError("No program was found that gives the answer of any of the examples.")
    return pool


def of_source(source: Source, test: Sequence[Problem], made_up: bool) -> list[Problem] | None:
    """The user's examples or a set's training part, less any of `test`. None for synthetic ones."""
    if made_up or (source.test_file and not source.data_file):
        return None
    problems, scored = source.examples_and_test()[0], set(fingerprints(test))
    pairs = zip(problems, fingerprints(problems), strict=True)
    if not (apart := [problem for problem, key in pairs if key not in scored]):
        raise ValueError("Every example is among the problems to score; give --synthetic_pool.")
    return apart


def _generated(domain: Domain, count: int) -> list[Problem]:
    examples = domain.synthetic_examples(count) or map(
        domain.read, domain.synthetic_problems(count)
    )
    written = ((example, _gold_program(domain, example)) for example in examples)
    return [_shown(domain, example, program) for example, program in written if program]


def _gold_program(domain: Domain, example: Example) -> str | None:
    """None unless it has a value, and its text gives the same one."""
    if not example.gold_tree or (value := example.solution(example.gold_tree, 1).value) is None:
        return None
    program = domain.write(example, example.gold_tree)
    return program if programs.run_on(domain, example, program, False).value == value else None


def _shown(domain: Domain, example: Example, program: str) -> Problem:
    return dataclasses.replace(domain.excerpt(example), program=program)
