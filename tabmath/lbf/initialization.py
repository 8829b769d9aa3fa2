"""What a run starts from: nothing, a pretrained encoder, or another solver."""

from pathlib import Path
from typing import NamedTuple

import jax
import jax.numpy as jnp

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

    def weights(self, random: Params) -> Params:
        """Those that it has, and the random ones elsewhere. A new word begins as unknown."""
        layers = random["params"] | jax.tree.map(jnp.array, self.params)  # The step uses them up.
        if "embed" in self.params:
            ids = jnp.arange(len(random["params"]["embed"]["embedding"]))
            ids = jnp.where(ids < len(self.vocabulary.words), ids, UNKNOWN)
            layers["embed"] = {"embedding": layers["embed"]["embedding"][ids]}
        return {"params": layers}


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
