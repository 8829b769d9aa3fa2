"""From a Hugging Face BERT checkpoint to our configuration and parameters."""

from typing import Any

import jax

from tabmath.networks.bert import BertConfig
from tabmath.networks.pretrained import Pretrained, names_damage
from tabmath.networks.weights import Weights


@names_damage
def read_config(model: Pretrained) -> BertConfig:
    model.require(hidden_act="gelu", position_embedding_type="absolute", is_decoder=False)
    config = model.config
    return BertConfig(
        layers=config["num_hidden_layers"],
        heads=config["num_attention_heads"],
        width=config["hidden_size"],
        mlp_size=config["intermediate_size"],
        vocabulary_size=config["vocab_size"],
        context_size=config["max_position_embeddings"],
        epsilon=config.get("layer_norm_eps", 1e-12),
    )


@names_damage
def read_params(model: Pretrained) -> dict[str, Any]:
    # The original checkpoints carry a prefix, and TensorFlow's names for the norms' parameters.
    def rename(name: str) -> str:
        return name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias")

    weights = Weights(model, rename)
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

    layers = range(model.config["num_hidden_layers"])
    return {
        "words": {"embedding": take("embeddings.word_embeddings.weight")},
        "positions": {"embedding": take("embeddings.position_embeddings.weight")},
        "token_type": take("embeddings.token_type_embeddings.weight")[0],
        "embedding_norm": norm("embeddings"),
        **{f"layer_{index}": layer(f"encoder.layer.{index}") for index in layers},
    }
