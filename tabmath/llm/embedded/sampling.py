"""Choosing a token from logits, with the OpenAI API's settings."""

from typing import NamedTuple

import numpy as np


class Sampling(NamedTuple):
    temperature: float = 0.0
    top_p: float = 1.0
    frequency_penalty: float = 0.0
    presence_penalty: float = 0.0
    seed: int = 0

    @property
    def is_greedy(self) -> bool:
        return not (self.temperature or self.frequency_penalty or self.presence_penalty)

    def choose(self, logits: np.ndarray, prompt: list[int], reply: list[int]) -> int:
        """The next token. The draw depends on the seed and the text alone, never on the batch."""
        counts = np.bincount(np.array(reply, int), minlength=len(logits))
        logits = logits - self.frequency_penalty * counts - self.presence_penalty * (counts > 0)
        if not self.temperature:
            return int(logits.argmax())
        order = np.argsort(-logits)
        cumulative = np.cumsum(np.exp((logits[order] - logits.max()) / self.temperature))
        nucleus = cumulative[np.searchsorted(cumulative, self.top_p * cumulative[-1])]
        draw = np.random.default_rng([self.seed, *prompt, *reply]).random()
        return int(order[np.searchsorted(cumulative, draw * nucleus)])
