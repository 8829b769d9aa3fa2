"""Rewards for training, within a budget of calls."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tabmath.llm import Client
from tabmath.problems import Problem
from tabmath.promptpg import scoring
from tabmath.promptpg.settings import TrainSettings


class Rewards:
    """Remembers the reward of each problem and picks, so that it is asked for and counted once.

    A request counts against the budget even if the reply cache answers it. Otherwise a resumed or
    repeated run would train for longer than the first, and end with other weights.
    """

    def __init__(
        self,
        client: Client,
        candidates: Sequence[Problem],
        problems: Sequence[Problem],
        settings: TrainSettings,
    ) -> None:
        self._client, self._settings = client, settings
        self._candidates, self._problems = candidates, problems
        self._known: dict[tuple[int, ...], int] = {}
        self.calls = 0
        self.ran_out = False

    def gather(
        self, indices: Sequence[int], picks: np.ndarray, on_reply: Callable[[int], Any]
    ) -> list[int]:
        """A reward for each problem; 0 where the call failed or the budget did not reach."""
        requests = [(index, *row) for index, row in zip(indices, picks.tolist(), strict=False)]
        new = [request for request in requests if request not in self._known]
        budget = self._settings.max_calls
        affordable = new if budget is None else new[: budget - self.calls]
        attempts = scoring.attempt(
            self._client,
            [self._problems[index] for index, *_ in affordable],
            # The first pick is the likeliest, and stands nearest to the problem.
            [[self._candidates[pick] for pick in reversed(row)] for _, *row in affordable],
            self._settings.prompt_format,
            on_reply,
        )
        self.calls += len(affordable)
        self.ran_out = len(affordable) < len(new)
        self._known |= {r: a.reward for r, a in zip(affordable, attempts, strict=True) if a.reward}
        return [self._known.get(request, 0) for request in requests]

    def to_json(self) -> dict[str, Any]:
        return {"calls": self.calls, "ran_out": self.ran_out, "known": list(self._known.items())}

    def restore(self, stored: dict[str, Any]) -> None:
        self.calls, self.ran_out = stored["calls"], stored["ran_out"]
        self._known = {tuple(request): reward for request, reward in stored["known"]}
