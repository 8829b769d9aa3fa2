"""From a Hugging Face T5 checkpoint, original or gated, to our configuration and parameters."""

from typing import Any

from tabmath.networks.encoder_decoder import Config
from tabmath.networks.pretrained import Pretrained, names_damage
from tabmath.networks.weights import Weights

_PARTS = {"query": "q", "key": "k", "value": "v", "output": "o"}


@names_damage
def read(model: Pretrained) -> tuple[Config, dict[str, Any]]:
    """The defaults are for what early checkpoints, such as UnifiedQA's, leave unsaid."""
    stored = model.config
    gated = stored.get("feed_forward_proj") == "gated-gelu"
    model.require(feed_forward_proj="gated-gelu" if gated else "relu")
    model.require(dense_act_fn="gelu_new" if gated else "relu", is_gated_act=gated)
    weights, rate = Weights(model), stored.get("dropout_rate", 0.1)
    embeddings = weights.embeddings()
    scaled = stored.get("scale_decoder_outputs", stored.get("tie_word_embeddings", True))
    config = Config(
        family="t5",
        encoder_layers=stored["num_layers"],
        decoder_layers=stored.get("num_decoder_layers") or stored["num_layers"],
        heads=stored["num_heads"],
        head_size=stored["d_kv"],
        width=stored["d_model"],
        mlp_size=stored["d_ff"],
        vocabulary_size=len(embeddings["words"]),
        context_size=stored.get("n_positions", 512),
        epsilon=stored.get("layer_norm_epsilon", 1e-6),
        activation="gelu_new" if gated else "relu",
        dropout=rate,
        attention_dropout=rate,
        mlp_dropout=rate,
        gated=gated,
        tied="outputs" not in embeddings,
        output_scale=stored["d_model"] ** -0.5 if scaled else 1.0,
        buckets=stored.get("relative_attention_num_buckets", 32),
        max_distance=stored.get("relative_attention_max_distance", 128),
    )

    def attention(name: str, prefix: str, kind: str) -> dict[str, Any]:
        parts = {
            ours: weights.dense(f"{prefix}.{kind}.{theirs}") for ours, theirs in _PARTS.items()
        }
        return {name: parts, f"{name}_norm": weights.norm(f"{prefix}.layer_norm")}

    def layer(prefix: str, is_decoder: bool) -> dict[str, Any]:
        params = attention("own", f"{prefix}.0", "SelfAttention")
        if is_decoder:
            params |= attention("source", f"{prefix}.1", "EncDecAttention")
        mlp = f"{prefix}.{1 + is_decoder}"
        names = {"down": "wo", **({"gate": "wi_0", "up": "wi_1"} if gated else {"up": "wi"})}
        params |= {ours: weights.dense(f"{mlp}.DenseReluDense.{n}") for ours, n in names.items()}
        return params | {"mlp_norm": weights.norm(f"{mlp}.layer_norm")}

    def stack(name: str, count: int) -> dict[str, Any]:
        table = f"{name}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
        layers = (layer(f"{name}.block.{i}.layer", name == "decoder") for i in range(count))
        ends = {"positions": weights.take(table), "norm": weights.norm(f"{name}.final_layer_norm")}
        return ends | {f"layers_{index}": each for index, each in enumerate(layers)}

    counts = {"encoder": config.encoder_layers, "decoder": config.decoder_layers}
    return config, {**embeddings, **{name: stack(name, count) for name, count in counts.items()}}
