"""What decides the course of training."""

import dataclasses
import math


@dataclasses.dataclass(frozen=True)
class TrainSettings:
    prompt_format: str = "TQ-SA"
    shot_number: int = 2
    epochs: int = 20
    batch_size: int = 20
    lr: float = 1e-3
    embedding_size: int = 128
    exact_log_prob: bool = True  # False gives the paper's form; see `policy.log_probability`.
    max_calls: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("shot_number", "epochs", "batch_size", "lr", "embedding_size"):
            if not 0 < getattr(self, name) < math.inf:
                raise ValueError(f"{name} must be above 0 to train, not {getattr(self, name)}.")
        if self.max_calls is not None and self.max_calls < 0:
            raise ValueError(f"max_calls cannot be negative, and is {self.max_calls}.")

    def most_calls(self, cand_number: int, train_number: int) -> int:
        """The most calls that training can make."""
        if self.shot_number > cand_number:
            raise ValueError(
                f"Cannot draw {self.shot_number} examples from {cand_number} candidates."
            )
        unlimited = train_number * min(self.epochs, math.perm(cand_number, self.shot_number))
        return unlimited if self.max_calls is None else min(unlimited, self.max_calls)
