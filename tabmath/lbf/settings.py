"""What decides the course of training."""

import dataclasses
from typing import Any, NamedTuple

from tabmath import domains, settings
from tabmath.settings import setting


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
_MAX_BEAM_SIZE = 100
_BY_TABLES = {False: "arithmetic", True: "tables"}


def check_beam_size(size: int) -> None:
    if not 0 < size <= _MAX_BEAM_SIZE:
        raise ValueError(f"beam_size must be from 1 to {_MAX_BEAM_SIZE}, not {size}.")


def domain_settings(name: str) -> dict[str, Any]:
    """The settings that pick the domain of that name."""
    return {"tables": name == "tables", "domain": None if name in _BY_TABLES.values() else name}


@dataclasses.dataclass(frozen=True)
class TrainSettings:
    """Those left at None take a value that suits the others."""

    method: str = setting(None, "How to learn: search, or for tables search_only.", choices=METHODS)
    tables: bool = setting(False, "Learn trees over tables. By default, if most problems have one.")
    constants: tuple[str, ...] = setting(
        None, "Numbers for any tree, 1,3.14, or 60? where words cue it; for tables, label pairs."
    )
    min_count: int = setting(5, "Words seen fewer times than this are unknown.")
    features: bool = setting(
        True, "Tell the encoder of words' parts, and of numbers' kinds and sizes."
    )
    model_config: str | None = setting(
        None, "A BERT in place of the GRU; for tables, a frozen one."
    )
    embedding_size: int = setting(128, "Width of a word's embedding.")
    hidden_size: int = setting(160, "Width of the GRU and the decoder.")
    epochs: int = setting(16, "Passes over the problems; by default more if few.")
    visits: int = setting(1, "Times that an epoch takes each real problem; a synthetic one, once.")
    batch_size: int = setting(64, "Problems in a step.")
    optimizer: str = setting(
        "muon",
        "Muon orthogonalises each matrix's update, and leaves the rest to Adam.",
        choices=("adam", "muon"),
    )
    lr: float = setting(None, "The highest rate: Muon 0.006, Adam 0.0025, with --ckpt 0.001.")
    schedule: str = setting(
        "linear", "The rate halves every 20 epochs, or falls to 0.", choices=("halving", "linear")
    )
    dropout: float = setting(0.25, "The share of values that training drops.")
    word_dropout: float = setting(0.1, "The share of words and features that training hides.")
    simplicity: float = setting(0.5, "How much the marginal loss prefers simple trees.")
    doubt: float = setting(18.0, "The marginal loss passes over trees with a -ln p beyond this.")
    weight_decay: float = setting(None, "In Muon's update, 0.03; in Adam's gradient, 0.00001.")
    fix_steps: int = setting(50, "The m of m-FIX.")
    new_trees: bool = setting(False, "LBF goes on to the next size if its tree is in the buffer.")
    buffer_size: int = setting(None, "Trees kept for a problem: 16, or 2 for a summed loss.")
    beam_size: int = setting(5, "Trees that a solver's beam search keeps.")
    ranking: str = setting(
        "values",
        "Answer with the beam's likeliest tree, or its likeliest value.",
        choices=("trees", "values"),
    )
    seed: int = settings.seed()
    domain: str | None = None  # The name of a domain of your own, in place of `tables`.

    def __post_init__(self) -> None:
        if isinstance(self.constants, str):
            raise ValueError(f"constants must be a list of numbers, not {self.constants!r}.")
        settings.check_choices(self)
        check_beam_size(self.beam_size)
        kind = self.domain_type
        method = "search" if kind.fixer else "search_only"
        settings.fill_in(self, method=method, constants=kind.default_constants)
        object.__setattr__(self, "constants", tuple(map(str, self.constants)))
        self.make_domain()  # It checks the constants.
        if not kind.fixer and self.method != method:
            raise ValueError(
                f"Trees over {kind.name} cannot be fixed; use {method}, not {self.method}."
            )
        if kind.finds_no_answer and not (self.features and self.ranking == "values"):
            raise ValueError(f"A solver for {kind.name} always has features, and ranks by values.")

        lr, decay = (6e-3, 0.03) if self.optimizer == "muon" else (2.5e-3, 1e-5)
        # A summed loss learns every tree, and most of a large buffer is spurious.
        size = 16 if METHODS[self.method].chooses else 2
        settings.fill_in(self, lr=lr, weight_decay=decay, buffer_size=size)
        sizes = ("embedding_size", "hidden_size", "batch_size", "buffer_size")
        counts = ("min_count", "epochs", "visits", "fix_steps")
        settings.check_positive(self, (*sizes, *counts, "lr", "doubt"))
        limits = {"dropout": 0.99, "word_dropout": 0.99, "weight_decay": 1, "simplicity": 100}
        for name, limit in limits.items():
            if not 0 <= getattr(self, name) <= limit:
                raise ValueError(f"{name} must be from 0 to {limit}, not {getattr(self, name)}.")

    @property
    def domain_type(self) -> type[domains.Domain]:
        return domains.named(self.domain or _BY_TABLES[bool(self.tables)])

    def make_domain(self) -> domains.Domain:
        return self.domain_type(self.constants)
