"""Rewards for training, within a budget of calls."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from tabmath.llm import Client, Reply
from tabmath.problems import Problem
from tabmath.promptpg import attempts, own_rewards, prompts
from tabmath.promptpg.settings import TrainSettings
from tabmath.promptpg.style import Style

type Request = tuple[int, ...]  # A problem's place, then its examples' in the order drawn.

_TEXTS_KEPT = 50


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
        style: Style,
    ) -> None:
        self._client, self._settings, self._reward = client, settings, style.reward
        self._candidates, self._problems = candidates, problems
        self.style = style
        self.known: dict[Request, float] = {}
        self._texts: dict[Request, str] = {}  # Kept to recognise the user's reward function by.
        self.spent = {"calls": 0, "prompt_tokens": 0, "reply_tokens": 0}
        self.on_reply: Callable[[int], Any] | None = None

    def gather(self, requests: Sequence[Request], budget: int) -> tuple[list[float | None], bool]:
        """A reward for each, or None if its call failed or would take the total past `budget`.

        Also returns whether the budget fell short.
        """
        new = [request for request in dict.fromkeys(requests) if request not in self.known]
        affordable = new[: max(budget - self.spent["calls"], 0)]
        for request, (reply, reward) in zip(affordable, self._ask(affordable), strict=True):
            self.spent["calls"] += 1
            self.spent["prompt_tokens"] += reply.prompt_tokens
            self.spent["reply_tokens"] += reply.reply_tokens
            if reward is not None:
                self.known[request] = reward
                if self._reward and len(self._texts) < _TEXTS_KEPT:
                    self._texts[request] = reply.text
        return [self.known.get(request) for request in requests], len(affordable) < len(new)

    def _ask(self, requests: Sequence[Request]) -> list[tuple[Reply, float | None]]:
        problems = [self._problems[index] for index, *_ in requests]
        # The first pick is the likeliest, and stands nearest to the problem.
        examples = [[self._candidates[pick] for pick in reversed(row)] for _, *row in requests]
        asked = self._client, problems, examples
        if self._settings.reward == "likelihood":
            replies = attempts.likelihoods(*asked, self.style, self.on_reply)
            return [(reply, self._likelihood(reply)) for reply in replies]
        judged = attempts.attempt(*asked, self.style, self.on_reply)
        return [(attempt.reply, self._centred(attempt.reward)) for attempt in judged]

    def _likelihood(self, reply: Reply) -> float | None:
        """A program is right only as a whole, so its reward is the chance of all of it."""
        if reply.log_likelihood is None or self.style.prompt_format != prompts.PROGRAMS:
            return reply.log_likelihood
        return math.exp(reply.log_likelihood * reply.ending_tokens)

    def _centred(self, reward: float | None) -> float | None:
        """The paper's method has no baseline, so a built-in reward runs from -1 to 1 for it."""
        is_built_in = own_rewards.name_of(self._reward) not in (None, own_rewards.OWN)
        if reward is not None and is_built_in and self._settings.method == "paper":
            return 2 * reward - 1
        return reward

    def to_json(self) -> dict[str, Any]:
        known = [(request, r, self._texts.get(request)) for request, r in self.known.items()]
        return {"spent": self.spent, "known": known}

    def restore(self, stored: dict[str, Any]) -> None:
        self.spent = stored["spent"]
        for request, reward, text in stored["known"]:
            self.known[tuple(request)] = reward
            if text is not None:
                self._texts[tuple(request)] = text
                assert self._reward
                again = own_rewards.earned(self._reward, self._problems[request[0]], text)
                if self._centred(again) != reward:
                    raise ValueError("The run in this folder had another reward function.")
