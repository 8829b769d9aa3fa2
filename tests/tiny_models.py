"""Tiny models with random weights, saved as the hub's are, so most tests need no download."""

import json
import string

import numpy as np
import safetensors.numpy
import tokenizers

WIDTH = 32
_SIZES = {"hidden_size": WIDTH, "intermediate_size": 64, "num_hidden_layers": 2}


def _write(folder, config, shapes, scale, tokenizer_config):
    rng = np.random.default_rng(0)
    weights = {name: rng.normal(0, scale, shape).astype("f") for name, shape in shapes.items()}
    for name in weights:
        weights[name] += name.lower().endswith("norm.weight")
    safetensors.numpy.save_file(weights, folder / "model.safetensors", {"format": "pt"})
    (folder / "config.json").write_text(json.dumps(_SIZES | config))
    (folder / "tokenizer_config.json").write_text(json.dumps(tokenizer_config))
    return str(folder)


def write_bert(folder):
    letters = string.ascii_lowercase + string.digits
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *string.punctuation]
    words += [f"##{letter}" for letter in letters]
    (folder / "vocab.txt").write_text("\n".join(words))
    tables = {"word": len(words), "position": 512, "token_type": 2}
    shapes = {f"embeddings.{name}_embeddings.weight": (n, WIDTH) for name, n in tables.items()}
    layer = {f"attention.self.{name}": (WIDTH, WIDTH) for name in ("query", "key", "value")} | {
        "attention.output.dense": (WIDTH, WIDTH),
        "attention.output.LayerNorm": (WIDTH,),
        "intermediate.dense": (64, WIDTH),
        "output.dense": (WIDTH, 64),
        "output.LayerNorm": (WIDTH,),
    }
    parts = {f"encoder.layer.{i}.{name}": shape for i in range(2) for name, shape in layer.items()}
    for name, shape in {"embeddings.LayerNorm": (WIDTH,), **parts}.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    config = {
        "model_type": "bert",
        "num_attention_heads": 4,
        "vocab_size": len(words),
        "max_position_embeddings": 512,
    }
    return _write(folder, config, shapes, 0.3, {"tokenizer_class": "BertTokenizer"})


def write_llama(folder):
    alphabet = ["<end>", *sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())]
    vocabulary = {symbol: index for index, symbol in enumerate(alphabet)}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, []))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = tokenizers.decoders.ByteLevel()
    tokenizer.save(str(folder / "tokenizer.json"))
    layer = {
        "input_layernorm": (WIDTH,),
        "post_attention_layernorm": (WIDTH,),
        **{f"self_attn.{name}_proj": (WIDTH, WIDTH) for name in "qo"},
        **{f"self_attn.{name}_proj": (WIDTH // 2, WIDTH) for name in "kv"},
        **{f"mlp.{name}_proj": (64, WIDTH) for name in ("gate", "up")},
        "mlp.down_proj": (WIDTH, 64),
    }
    shapes = {f"model.layers.{i}.{name}.weight": s for i in range(2) for name, s in layer.items()}
    shapes["model.norm.weight"] = (WIDTH,)
    shapes["model.embed_tokens.weight"] = shapes["lm_head.weight"] = (len(alphabet), WIDTH)
    config = {
        "model_type": "llama",
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "vocab_size": len(alphabet),
        "max_position_embeddings": 1024,
        "rms_norm_eps": 1e-5,
        "eos_token_id": 0,
        "tie_word_embeddings": False,
    }
    template = "{% for m in messages %}{{ m.role }}: {{ m.content }}<end>{% endfor %}assistant:"
    tokenizer_config = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "eos_token": "<end>",
        "chat_template": template,
    }
    return _write(folder, config, shapes, 0.25, tokenizer_config)
