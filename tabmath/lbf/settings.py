"""What decides the course of training."""

import dataclasses
import math
from typing import NamedTuple


class Method(NamedTuple):
    title: str
    explores: bool = True
    fixes: bool = True  # Or else an explored tree must be right as it is.
    remembers: bool = True
    uses_gold: bool = False
    pretrained: bool = False


METHODS = {
    "supervised": Method("Supervised", explores=False, fixes=False, uses_gold=True),
    "reinforce": Method("REINFORCE", fixes=False, remembers=False),
    "mapo": Method("MAPO", fixes=False),
    "lbf": Method("LBF"),
    "lbf_no_memory": Method("LBF-w/o-M", remembers=False),
    "lbf_fully": Method("LBF-fully", uses_gold=True),
    "pt_gts_lbf": Method("PT-GTS-LBF", pretrained=True),
}
SCHEDULES = ("halving", "linear")
_MAX_BEAM_SIZE = 100


def check_beam_size(size: int) -> None:
    if not 0 < size <= _MAX_BEAM_SIZE:
        raise ValueError(f"beam_size must be from 1 to {_MAX_BEAM_SIZE}, not {size}.")


@dataclasses.dataclass(frozen=True)
class TrainSettings:
    method: str = "lbf"
    constants: tuple[str, ...] = ("1", "3.14")
    min_count: int = 5
    embedding_size: int = 128
    hidden_size: int = 128
    epochs: int = 20
    batch_size: int = 32
    lr: float = 2.5e-3
    schedule: str = "linear"
    dropout: float = 0.15
    weight_decay: float = 1e-5
    fix_steps: int = 50
    buffer_size: int = 2
    beam_size: int = 5
    seed: int = 1

    def __post_init__(self) -> None:
        if isinstance(self.constants, str):
            raise ValueError(f"constants must be a list of numbers, not {self.constants!r}.")
        object.__setattr__(self, "constants", tuple(map(str, self.constants)))
        check_beam_size(self.beam_size)
        for name, known in (("method", METHODS), ("schedule", SCHEDULES)):
            if getattr(self, name) not in known:
                raise ValueError(f"{name} is {getattr(self, name)!r}; use {', '.join(known)}.")
        sizes = ("embedding_size", "hidden_size", "batch_size", "buffer_size")
        for name in (*sizes, "min_count", "epochs", "lr", "fix_steps"):
            if not 0 < getattr(self, name) < math.inf:
                raise ValueError(f"{name} must be above 0, not {getattr(self, name)}.")
        for name, limit in (("dropout", 0.99), ("weight_decay", 1)):
            if not 0 <= getattr(self, name) <= limit:
                raise ValueError(f"{name} must be from 0 to {limit}, not {getattr(self, name)}.")
        if len(self.constants) > 100:  # The buffer holds a token in a byte.
            raise ValueError(f"There may be 100 constants, not {len(self.constants)}.")
