"""From --strategy to ways of choosing examples."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from tabmath import caches, promptpg
from tabmath.commands.flags import Flags
from tabmath.problems import ROUNDED, Problem
from tabmath.promptpg import strategies


class Way(NamedTuple):
    pool: Sequence[Problem]
    choose: Callable[[Sequence[Problem]], Sequence[Sequence[Problem]]]


def by_strategy(values: Flags, problems: Sequence[Problem]) -> dict[str, Way]:
    """Under their titles. `problems` are all that may be shown."""
    names = values.strategy or ()
    return {name.replace("_", " ").capitalize(): _way(values, name, problems) for name in names}


def pool_sizes(ways: Mapping[str, Way]) -> list[str]:
    """A note, since a larger pool is worth more than most ways of choosing from it."""
    sizes = [f"{len(way.pool):,} for {name}" for name, way in ways.items() if way.pool]
    return [f"Candidates: {', '.join(sizes)}."] if sizes else []


def _way(values: Flags, strategy: str, problems: Sequence[Problem]) -> Way:
    if strategy == "manual":
        return _manual(values, problems)
    default = len(problems) if strategy == "nearest" else strategies.PAPER_CANDIDATES
    count, shots = values.cand_number or min(default, len(problems)), values.shot_number
    whole = count == len(problems)
    pool = problems if whole else strategies.draw_pool(problems, count, 0, values.seed)[0]
    field = strategies.ALIKE_IN.get(strategy)
    if field and not {getattr(each, field) for each in pool} - {None, ROUNDED}:
        raise ValueError(f"The problems have no {field}, which the strategy {strategy} goes by.")

    @functools.cache
    def nearest() -> "promptpg.Selector":
        encoder = promptpg.Encoder(values.model_config, caches.cache_folder(values.cache_dir))
        return promptpg.Selector.nearest(pool, encoder, values.prompt_format, shots)

    def choose(problem: Problem) -> list[Problem]:
        if strategy in strategies.ALIKE_IN:
            return strategies.alike_examples(problem, pool, shots, values.seed, strategy)
        if strategy in strategies.LARGEST_BY:
            return strategies.largest_examples(problem, pool, shots, strategy)
        return strategies.random_examples(problem, pool, shots, values.seed)

    if strategy == "nearest":
        return Way(pool, lambda test: nearest().select_many(test))
    return Way(pool, lambda test: [choose(problem) for problem in test])


def _manual(values: Flags, problems: Sequence[Problem]) -> Way:
    by_pid = {problem.pid: problem for problem in problems}
    if missing := [pid for pid in values.shot_pids if pid not in by_pid]:
        source = values.ckpt[0] if values.ckpt else values.data_file or values.train_split
        raise ValueError(f"{source} has no problem {missing[0]}.")
    pool = [by_pid[pid] for pid in values.shot_pids]
    return Way(pool, lambda test: [[e for e in pool if strategies.may_show(e, p)] for p in test])
