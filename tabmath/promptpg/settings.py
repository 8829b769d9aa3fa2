"""What decides the course of training."""

import dataclasses
import math
from typing import Any

from tabmath import settings
from tabmath.promptpg import own_rewards
from tabmath.promptpg.style import FIXING
from tabmath.promptpg.validation import FEWEST_PROBLEMS
from tabmath.settings import setting

METHODS: dict[str, dict[str, Any]] = {
    "corrected": {"epochs": 5, "lr": 0.02, "embedding_size": 16},
    "paper": {"epochs": 20, "lr": 1e-3, "embedding_size": 128},
}
# For a server, where calls cost money. Each is enough for its method's default settings.
DEFAULT_BUDGETS = {"corrected": 1000, "paper": 3200}
_CALLS_PER_HELD_OUT = 10  # Each takes two, so checking costs a fifth of a budget.


@dataclasses.dataclass(frozen=True)
class TrainSettings:
    """Those left at None take their method's value."""

    method: str = setting("corrected", "Ours, or the paper's Algorithm 1.", choices=METHODS)
    prompt_format: str = setting(
        "TQ-SA", "Input-output parts: Table, Question, Solution, Answer, Program; or plain."
    )
    shot_number: int = setting(2, "Examples in each prompt.", lower_bound=0)
    epochs: int = setting(None, "Passes over the training problems: 5, or the paper's 20.")
    batch_size: int = setting(20, "Problems that are asked about between updates.")
    lr: float = setting(None, "Adam's learning rate: 0.02, or the paper's 0.001.")
    embedding_size: int = setting(None, "Width of what is learned: 16, or the paper's 128.")
    exact_log_prob: bool = setting(
        True, "Allow for drawing without replacement; the paper does not."
    )
    reward: str = setting(
        "answer",
        "A right answer; likelihood, of the gold reply; label, json or overlap; or your own "
        "function of (problem, reply), as in mine.py:reward.",
    )
    valid_number: int = setting(100, "At most this many problems are held out, to test learning.")
    max_calls: int | None = setting(
        None,
        "The budget for training, which a resumed run may raise. With a server it is 1,000, or the "
        "paper's 3,200; in the quick start, 60. Scoring is extra.",
    )
    seed: int = settings.seed()
    fixing: str = setting(
        "grammar",
        "For programs: constrain an embedded model's decoding and repair; only repair; or neither.",
        choices=FIXING,
    )

    def __post_init__(self) -> None:
        settings.check_choices(self)
        own_rewards.check_name(self.reward)
        settings.fill_in(self, **METHODS[self.method])
        sizes = ("shot_number", "epochs", "batch_size", "embedding_size", "valid_number")
        settings.check_positive(self, (*sizes, "lr"))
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
