"""Holding a reply to a grammar, with llguidance."""

from typing import Any

import llguidance
import numpy as np


def vocabulary(tokenizer: Any, size: int, end_tokens: list[int]) -> llguidance.LLTokenizer:
    """It takes about a second, so make one for each model."""
    from llguidance import hf  # It imports transformers, which a run from the cache never needs.

    return hf.from_tokenizer(tokenizer, max(size, len(tokenizer)), end_tokens or None)


class Constraint:
    """Follows one reply. The end token is allowed only where the grammar is complete."""

    def __init__(self, vocabulary: llguidance.LLTokenizer, grammar: str) -> None:
        self._matcher = llguidance.LLMatcher(vocabulary, grammar, log_level=0)
        if self._matcher.is_error():
            raise ValueError(f"The grammar is not valid: {self._matcher.get_error()}")

    def allows(self, token: int) -> bool:
        return bool(self._matcher.validate_tokens([token]))

    def mask(self, logits: np.ndarray) -> np.ndarray:
        """With minus infinity for each token that cannot come next."""
        allowed = np.frombuffer(self._matcher.compute_logit_bias(), np.uint8)[: len(logits)]
        return np.where(allowed, logits, -np.inf)

    def follow(self, token: int) -> None:
        self._matcher.consume_token(token)

    def accepts(self, tokens: list[int]) -> bool:
        """Whether the reply could go on with all of these."""
        return self._matcher.validate_tokens(tokens) == len(tokens)

    def certain_tokens(self) -> list[int]:
        """Those that come next whatever the model prefers."""
        return self._matcher.compute_ff_tokens()
