"""From a Hugging Face BERT, RoBERTa, XLM-R or MPNet to our configuration and parameters."""

import re
from typing import Any

import jax

from tabmath.networks.bert import BertConfig
from tabmath.networks.pretrained import Pretrained, names_damage
from tabmath.networks.weights import Weights

# To the usual names, from TensorFlow's in the original checkpoints, and from MPNet's.
_RENAMED = {
    ".gamma": ".weight",
    ".beta": ".bias",
    ".attn.q.": ".self.query.",
    ".attn.k.": ".self.key.",
    ".attn.v.": ".self.value.",
    ".attn.o.": ".output.dense.",
    ".attention.LayerNorm.": ".attention.output.LayerNorm.",
}
_MPNET_BUCKETS = 32


@names_damage
def read_config(model: Pretrained) -> BertConfig:
    model.require(hidden_act="gelu", position_embedding_type="absolute", is_decoder=False)
    model.require(relative_attention_num_buckets=_MPNET_BUCKETS)
    config = model.config
    return BertConfig(
        layers=config["num_hidden_layers"],
        heads=config["num_attention_heads"],
        width=config["hidden_size"],
        mlp_size=config["intermediate_size"],
        vocabulary_size=config["vocab_size"],
        context_size=config["max_position_embeddings"] - _first_position(model),
        epsilon=config.get("layer_norm_eps", 1e-12),
        buckets=_MPNET_BUCKETS if config["model_type"] == "mpnet" else 0,
    )


def _first_position(model: Pretrained) -> int:
    """All but BERT count positions from just after the padding token's id."""
    if model.config["model_type"] == "bert":
        return 0
    model.require(pad_token_id=1)
    return 2


def _usual_name(name: str) -> str:
    for found, usual in _RENAMED.items():
        name = name.replace(found, usual)
    return re.sub(r"^(bert|roberta|mpnet)\.", "", name)


@names_damage
def read_params(model: Pretrained) -> dict[str, Any]:
    config, weights = read_config(model), Weights(model, _usual_name)
    take, dense = weights.take, weights.dense

    def norm(name: str) -> dict[str, jax.Array]:
        return weights.norm(f"{name}.LayerNorm")

    def layer(prefix: str) -> dict[str, Any]:
        return {
            **{n: dense(f"{prefix}.attention.self.{n}") for n in ("query", "key", "value")},
            "output": dense(f"{prefix}.attention.output.dense"),
            "attention_norm": norm(f"{prefix}.attention.output"),
            "up": dense(f"{prefix}.intermediate.dense"),
            "down": dense(f"{prefix}.output.dense"),
            "mlp_norm": norm(f"{prefix}.output"),
        }

    positions = take("embeddings.position_embeddings.weight", slice(_first_position(model), None))
    if config.buckets:
        particular = {"distances": take("encoder.relative_attention_bias.weight")}
    else:
        particular = {"token_type": take("embeddings.token_type_embeddings.weight", 0)}
    return {
        "words": {"embedding": take("embeddings.word_embeddings.weight")},
        "positions": {"embedding": positions},
        **particular,
        "embedding_norm": norm("embeddings"),
        **{f"layer_{index}": layer(f"encoder.layer.{index}") for index in range(config.layers)},
    }
