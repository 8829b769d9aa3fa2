"""From a Hugging Face Llama or Qwen checkpoint to our configuration and parameters."""

import jax
import jax.numpy as jnp
import numpy as np

from tabmath.networks.llama import LlamaConfig, Params, RopeScaling
from tabmath.networks.pretrained import Pretrained, names_damage

_PLAIN_ROPE = {"rope_type": "default", "type": "default", "partial_rotary_factor": 1}


@names_damage
def read_config(model: Pretrained) -> LlamaConfig:
    model.require(hidden_act="silu", attention_bias=False, mlp_bias=False)
    model.require(partial_rotary_factor=1, is_causal=True)
    _require_full_attention(model)
    config = model.config
    kind, heads = config["model_type"], config["num_attention_heads"]
    usual_head_size = 128 if kind == "qwen3" else config["hidden_size"] // heads
    theta, scaling = _rope(model)
    return LlamaConfig(
        layers=config["num_hidden_layers"],
        heads=heads,
        kv_heads=config.get("num_key_value_heads") or heads,
        head_size=config.get("head_dim") or usual_head_size,
        mlp_size=config["intermediate_size"],
        vocabulary_size=config["vocab_size"],
        context_size=config["max_position_embeddings"],
        rope_theta=theta,
        epsilon=config["rms_norm_eps"],
        rope_scaling=scaling,
        qkv_bias=kind == "qwen2",
        head_norms=kind == "qwen3",
    )


def _require_full_attention(model: Pretrained) -> None:
    if model.config["model_type"] == "llama":
        model.require(sliding_window=None)
    else:  # Qwen's files give a window's size even when it is switched off.
        model.require(use_sliding_window=False)
    if others := set(model.config.get("layer_types") or ()) - {"full_attention"}:
        raise ValueError(
            f"The model {model.name!r} has {min(others)!r} in layer_types, and only "
            "'full_attention' is supported here."
        )


def _rope(model: Pretrained) -> tuple[float, RopeScaling | None]:
    """The rotary embedding's base and scaling. Any other setting of it is refused."""
    config = model.config
    group = "rope_scaling" if config.get("rope_scaling") else "rope_parameters"  # The newer name.
    settings = dict(config.get(group) or {})
    theta, scaling = settings.pop("rope_theta", config.get("rope_theta", 10_000.0)), None
    if settings.get("rope_type", settings.get("type")) == "llama3":
        scaling = RopeScaling(*(settings.pop(name) for name in RopeScaling._fields))
        settings |= {"rope_type": "default", "type": "default"}
    if unknown := [name for name, value in settings.items() if value != _PLAIN_ROPE.get(name)]:
        named = ", ".join(f"{name} = {settings[name]!r}" for name in unknown)
        raise ValueError(
            f"The model {model.name!r} has {named} in {group}, and only a plain rotary "
            "embedding or Llama 3's is supported here."
        )
    return theta, scaling


@names_damage
def read_params(model: Pretrained, precision: str = "float32") -> Params:
    """`precision` is that of the matrices, and so of what they multiply."""
    config, weights = read_config(model), model.weights()

    def take(*names: str, part: str = "weight") -> jax.Array:
        stacked = np.concatenate([weights.pop(f"{name}.{part}") for name in names])
        return jnp.asarray(stacked).astype(precision if stacked.ndim > 1 else jnp.float32)

    def layer(prefix: str) -> Params:
        qkv = [f"{prefix}.self_attn.{letter}_proj" for letter in "qkv"]
        params = {
            "attention_norm": {"scale": take(f"{prefix}.input_layernorm")},
            "qkv": {"weight": take(*qkv)},
            "output": {"weight": take(f"{prefix}.self_attn.o_proj")},
            "mlp_norm": {"scale": take(f"{prefix}.post_attention_layernorm")},
            "gate_up": {"weight": take(f"{prefix}.mlp.gate_proj", f"{prefix}.mlp.up_proj")},
            "down": {"weight": take(f"{prefix}.mlp.down_proj")},
        }
        if config.qkv_bias:
            params["qkv"]["bias"] = take(*qkv, part="bias")
        if config.head_norms:
            params["query_norm"] = {"scale": take(f"{prefix}.self_attn.q_norm")}
            params["key_norm"] = {"scale": take(f"{prefix}.self_attn.k_norm")}
        return params

    embedding = take("model.embed_tokens")
    unembedding = embedding if model.config.get("tie_word_embeddings") else take("lm_head")
    return {
        "embedding": embedding,
        "layers": [layer(f"model.layers.{i}") for i in range(config.layers)],
        "head": {"norm": {"scale": take("model.norm")}, "unembedding": {"weight": unembedding}},
    }
