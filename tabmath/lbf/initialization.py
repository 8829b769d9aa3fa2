"""What a run starts from: nothing, a pretrained encoder, or another solver."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from tabmath.domains import Domain
from tabmath.domains.vocabulary import UNKNOWN, Vocabulary
from tabmath.lbf.decoding import Params
from tabmath.lbf.encoders import PRETRAINED
from tabmath.lbf.settings import METHODS, TrainSettings
from tabmath.lbf.solver import Solver
from tabmath.networks.bert import BertConfig


class Origin(NamedTuple):
    vocabulary: Vocabulary
    pretrained: BertConfig | None
    params: dict[str, Params]  # By layer.

    def layers(self, words: int) -> dict[str, Params]:
        """For a vocabulary of that size. A new word begins as unknown."""
        if "embed" not in self.params:
            return self.params
        ids = np.arange(words)
        ids[len(self.vocabulary.words) :] = UNKNOWN
        return self.params | {
            "embed": {"embedding": np.asarray(self.params["embed"]["embedding"])[ids]}
        }


def origin(
    settings: TrainSettings, domain: Domain, start: Solver | None, cache_dir: str | Path | None
) -> Origin:
    if start:
        return Origin(start.vocabulary, start.model.pretrained, start.params["params"])
    if domain.freezes_encoder:
        return Origin(Vocabulary(frozen=settings.model_config), None, {})
    if not settings.model_config:
        return Origin(Vocabulary(features=settings.features), None, {})
    # Imported here, since the hub's client is slow to import and most runs need none.
    from tabmath.networks import bert_weights
    from tabmath.networks.pretrained import ENCODERS, Pretrained

    model = Pretrained(settings.model_config, *ENCODERS, cache_dir=cache_dir)
    tokenizer = model.plain_tokenizer().to_str()
    return Origin(
        Vocabulary(features=settings.features, tokenizer=tokenizer),
        bert_weights.read_config(model),
        {PRETRAINED: bert_weights.read_params(model)},
    )


def check(settings: TrainSettings, start: Solver | None) -> None:
    if METHODS[settings.method].pretrained and not start:
        raise ValueError(f"{settings.method} needs a supervised solver to start from (--ckpt).")
    for name, value in start.settings.items() if start else ():
        if getattr(settings, name) != value:
            raise ValueError(
                f"The solver to start from has {name} {value}, not {getattr(settings, name)}."
            )
