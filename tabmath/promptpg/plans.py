"""Dividing a training split into candidates, problems to learn from, and problems to check on."""

import dataclasses
from typing import NamedTuple

from tabmath.problems import Problem
from tabmath.promptpg import strategies, validation
from tabmath.promptpg.settings import TrainSettings


class Plan(NamedTuple):
    pool: list[Problem]
    asked: list[Problem]
    held_out: int  # The last of those asked.
    settings: TrainSettings  # With a `valid_number` that holds out just those.

    def most_calls(self, budget: int, for_solutions: int = 0) -> int:
        sizes = len(self.pool), len(self.asked) - self.held_out, self.held_out
        return min(for_solutions + self.settings.most_calls(*sizes), budget)


def most_to_train_on(problems: int, cand_number: int | None, settings: TrainSettings) -> int:
    others = max(problems - (cand_number or 0), 1)
    return others - settings.held_out_number(others)


def draw(
    problems: list[Problem], cand_number: int | None, train_number: int, settings: TrainSettings
) -> Plan:
    """Without a `cand_number`, every problem is a candidate, and may also be asked about."""
    apart, seed = cand_number or 0, settings.seed
    pool, _ = strategies.draw_pool(problems, apart, train_number, seed)
    if not pool and len(problems) <= settings.shot_number:
        raise ValueError(
            f"Each problem needs {settings.shot_number} examples other than itself, and there are "
            f"only {len(problems)} to train on."
        )
    # Two are held out for every three that train, where that many are left.
    if held_out := settings.held_out_number(train_number * 5 // 3):
        held_out = min(held_out, len(problems) - apart - train_number)
        if held_out < validation.FEWEST_PROBLEMS:
            raise ValueError(
                f"--train_number={train_number} leaves too few to hold out; -1 takes the most."
            )
        settings = dataclasses.replace(settings, valid_number=held_out)
    _, asked = strategies.draw_pool(problems, apart, train_number + held_out, seed)
    return Plan(pool or problems, asked, settings.held_out_number(len(asked)), settings)
