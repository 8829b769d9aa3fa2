"""What decides the course of training."""

import dataclasses
import math
from typing import Any, NamedTuple


class Method(NamedTuple):
    title: str
    explores: str | None = "sizes"  # One tree of each size in turn; or "beams".
    fixes: bool = True  # Or else an explored tree must be right as it is.
    remembers: bool = True
    searches: bool = False  # Whether the simplest-first search fills the buffer first.
    chooses: bool = False  # Among the buffer's trees, or else it learns them all.
    uses_gold: bool = False
    pretrained: bool = False


METHODS = {
    "search": Method("Search", explores="beams", searches=True, chooses=True),
    "search_only": Method("Search only", explores=None, fixes=False, searches=True, chooses=True),
    "search_summed": Method("Search, summed loss", explores="beams", searches=True),
    "lbf_marginal": Method("LBF, marginal loss", chooses=True),
    "supervised": Method("Supervised", explores=None, fixes=False, uses_gold=True),
    "reinforce": Method("REINFORCE", fixes=False, remembers=False),
    "mapo": Method("MAPO", fixes=False),
    "lbf": Method("LBF"),
    "lbf_no_memory": Method("LBF-w/o-M", remembers=False),
    "lbf_fully": Method("LBF-fully", uses_gold=True),
    "pt_gts_lbf": Method("PT-GTS-LBF", pretrained=True),
}
CHOICES = {
    "method": tuple(METHODS),
    "optimizer": ("adam", "muon"),
    "schedule": ("halving", "linear"),
    "ranking": ("trees", "values"),
}
_MAX_BEAM_SIZE = 100
_SUITED: Any = None  # A default that depends on other settings.


def check_beam_size(size: int) -> None:
    if not 0 < size <= _MAX_BEAM_SIZE:
        raise ValueError(f"beam_size must be from 1 to {_MAX_BEAM_SIZE}, not {size}.")


@dataclasses.dataclass(frozen=True)
class TrainSettings:
    method: str = _SUITED
    tables: bool = False  # Then `constants` are pairs of labels, and `model_config` stays frozen.
    constants: tuple[str, ...] = _SUITED
    min_count: int = 5
    features: bool = True
    model_config: str | None = None
    embedding_size: int = 128
    hidden_size: int = 160
    epochs: int = 16
    visits: int = 1
    batch_size: int = 64
    optimizer: str = "muon"
    lr: float = _SUITED
    schedule: str = "linear"
    dropout: float = 0.25
    word_dropout: float = 0.1
    simplicity: float = 0.5
    doubt: float = 18.0
    weight_decay: float = _SUITED
    fix_steps: int = 50
    buffer_size: int = _SUITED
    beam_size: int = 5
    ranking: str = "values"
    seed: int = 1

    def __post_init__(self) -> None:
        self._default_to(
            method="search_only" if self.tables else "search",
            constants=() if self.tables else ("1", "3.14"),
        )
        if isinstance(self.constants, str):
            raise ValueError(f"constants must be a list of numbers, not {self.constants!r}.")
        object.__setattr__(self, "constants", tuple(map(str, self.constants)))
        check_beam_size(self.beam_size)
        for name, known in CHOICES.items():
            if getattr(self, name) not in known:
                raise ValueError(f"{name} is {getattr(self, name)!r}; use {', '.join(known)}.")
        if self.tables and self.method != "search_only":
            raise ValueError(
                f"Trees over tables cannot be fixed; use search_only, not {self.method}."
            )
        if self.tables and not (self.features and self.ranking == "values"):
            raise ValueError("A solver for tables always has features, and ranks by values.")
        self._default_to(**self._suited())
        sizes = ("embedding_size", "hidden_size", "batch_size", "buffer_size")
        for name in (*sizes, "min_count", "epochs", "visits", "lr", "fix_steps", "doubt"):
            if not 0 < getattr(self, name) < math.inf:
                raise ValueError(f"{name} must be above 0, not {getattr(self, name)}.")
        limits = {"dropout": 0.99, "word_dropout": 0.99, "weight_decay": 1, "simplicity": 100}
        for name, limit in limits.items():
            if not 0 <= getattr(self, name) <= limit:
                raise ValueError(f"{name} must be from 0 to {limit}, not {getattr(self, name)}.")
        most = 8 if self.tables else 100  # The buffer holds a token in a byte.
        if len(self.constants) > most:
            raise ValueError(f"There may be {most} constants, not {len(self.constants)}.")
        if self.tables and (bad := [pair for pair in self.constants if pair.count("/") != 1]):
            raise ValueError(f"A table's constants are pairs like shortage/surplus, not {bad[0]}.")

    def _default_to(self, **defaults: Any) -> None:
        for name, value in defaults.items():
            if getattr(self, name) is _SUITED:
                object.__setattr__(self, name, value)

    def _suited(self) -> dict[str, float]:
        lr, decay = (6e-3, 0.03) if self.optimizer == "muon" else (2.5e-3, 1e-5)
        # A summed loss learns every tree, and most of a large buffer is spurious.
        size = 16 if METHODS[self.method].chooses else 2
        return {"lr": lr, "weight_decay": decay, "buffer_size": size}
