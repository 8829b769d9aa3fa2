"""From a Hugging Face Llama checkpoint to our configuration and parameters."""

import jax
import jax.numpy as jnp
import numpy as np

from tabmath.networks.llama import LlamaConfig, Params
from tabmath.networks.pretrained import Pretrained, names_damage

_PLAIN_ROPE = {"rope_type": "default", "type": "default", "partial_rotary_factor": 1}


@names_damage
def read_config(model: Pretrained) -> LlamaConfig:
    model.require(hidden_act="silu", attention_bias=False, mlp_bias=False)
    model.require(partial_rotary_factor=1, sliding_window=None)
    config = model.config
    heads = config["num_attention_heads"]
    return LlamaConfig(
        layers=config["num_hidden_layers"],
        heads=heads,
        kv_heads=config.get("num_key_value_heads", heads),
        head_size=config.get("head_dim") or config["hidden_size"] // heads,
        mlp_size=config["intermediate_size"],
        vocabulary_size=config["vocab_size"],
        context_size=config["max_position_embeddings"],
        rope_theta=_rope_theta(model),
        epsilon=config["rms_norm_eps"],
    )


def _rope_theta(model: Pretrained) -> float:
    """Refuses any other setting of the rotary embedding. transformers 5 nests them."""
    theta = model.config.get("rope_theta", 10_000.0)
    for group in ("rope_scaling", "rope_parameters"):
        settings = dict(model.config.get(group) or {})
        theta = settings.pop("rope_theta", theta)
        if unknown := [name for name, value in settings.items() if value != _PLAIN_ROPE.get(name)]:
            named = ", ".join(f"{name} = {settings[name]!r}" for name in unknown)
            raise ValueError(
                f"The model {model.name!r} has {named} in {group}, and only a plain rotary "
                "embedding is supported here."
            )
    return theta


@names_damage
def read_params(model: Pretrained, precision: str = "float32") -> Params:
    """`precision` is that of the matrices, and so of what they multiply."""
    weights = model.weights()

    def take(*names: str) -> jax.Array:
        stacked = np.concatenate([weights.pop(f"{name}.weight") for name in names])
        return jnp.asarray(stacked).astype(precision if stacked.ndim > 1 else jnp.float32)

    def layer(prefix: str) -> Params:
        return {
            "attention_norm": {"scale": take(f"{prefix}.input_layernorm")},
            "qkv": {"weight": take(*(f"{prefix}.self_attn.{part}_proj" for part in "qkv"))},
            "output": {"weight": take(f"{prefix}.self_attn.o_proj")},
            "mlp_norm": {"scale": take(f"{prefix}.post_attention_layernorm")},
            "gate_up": {"weight": take(f"{prefix}.mlp.gate_proj", f"{prefix}.mlp.up_proj")},
            "down": {"weight": take(f"{prefix}.mlp.down_proj")},
        }

    embedding = take("model.embed_tokens")
    unembedding = embedding if model.config.get("tie_word_embeddings") else take("lm_head")
    return {
        "embedding": embedding,
        "layers": [layer(f"model.layers.{i}") for i in range(model.config["num_hidden_layers"])],
        "head": {"norm": {"scale": take("model.norm")}, "unembedding": {"weight": unembedding}},
    }
