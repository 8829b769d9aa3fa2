"""What decides the course of training."""

import dataclasses
import math
from typing import Any

from tabmath.promptpg.checking import FEWEST_PROBLEMS

METHODS: dict[str, dict[str, Any]] = {
    "corrected": {"epochs": 5, "lr": 0.02, "embedding_size": 16},
    "paper": {"epochs": 20, "lr": 1e-3, "embedding_size": 128},
}
# For a server, where calls cost money. Each is enough for its method's default settings.
DEFAULT_BUDGETS = {"corrected": 1000, "paper": 3200}
REWARDS = ("answer", "likelihood")
_CALLS_PER_HELD_OUT = 10  # Each takes two, so checking costs a fifth of a budget.


@dataclasses.dataclass(frozen=True)
class TrainSettings:
    """Those left at None take their method's value."""

    method: str = "corrected"
    prompt_format: str = "TQ-SA"
    shot_number: int = 2
    epochs: Any = None
    batch_size: int = 20
    lr: Any = None
    embedding_size: Any = None
    exact_log_prob: bool = True  # False gives the paper's form; see `policy.log_probability`.
    reward: str = "answer"
    valid_number: int = 100  # The most problems to hold out, for our method.
    max_calls: int | None = None  # By default, one of DEFAULT_BUDGETS; or none, if embedded.
    seed: int = 0

    def __post_init__(self) -> None:
        for name, allowed in (("method", METHODS), ("reward", REWARDS)):
            if getattr(self, name) not in allowed:
                options = " or ".join(allowed)
                raise ValueError(f"{name} must be {options}, not {getattr(self, name)!r}.")
        for name, value in METHODS[self.method].items():
            if getattr(self, name) is None:
                object.__setattr__(self, name, value)
        for name in ("shot_number", "epochs", "batch_size", "lr", "embedding_size", "valid_number"):
            if not 0 < getattr(self, name) < math.inf:
                raise ValueError(f"{name} must be above 0 to train, not {getattr(self, name)}.")
        if self.max_calls is not None and self.max_calls < 0:
            raise ValueError(f"max_calls cannot be negative, and is {self.max_calls}.")
        if self.method == "paper" and self.reward == "likelihood":
            raise ValueError("The paper's method has no baseline, which a likelihood needs.")

    def held_out_number(self, problem_count: int) -> int:
        """How many of the problems are kept from training, to pick the checkpoint."""
        most = min(self.valid_number, problem_count * 2 // 5)
        if self.max_calls is not None:
            share = max(self.max_calls // _CALLS_PER_HELD_OUT, FEWEST_PROBLEMS)
            most = min(most, share, self.max_calls // 3)
        return most if most >= FEWEST_PROBLEMS and self.method != "paper" else 0

    def most_calls(self, cand_number: int, train_number: int, held_out_number: int) -> int:
        """The most calls that training can make with no budget, with those for the check."""
        if self.shot_number > cand_number:
            raise ValueError(
                f"Cannot draw {self.shot_number} examples from {cand_number} candidates."
            )
        if self.method != "paper" and not held_out_number:
            return 0  # Nothing that was learned could be kept.
        each = min(self.epochs, math.perm(cand_number, self.shot_number))
        return train_number * each + 2 * held_out_number
