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


# Written for these tests, in the manner of each family's own.
_QWEN_TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>{{ '\n' }}"
    "{% endfor %}<|im_start|>assistant{{ '\n' }}"
)
_THINKING_SWITCH = "{% if enable_thinking is false %}{{ '<think>\n\n</think>\n\n' }}{% endif %}"
_LLAMA3_TEMPLATE = (
    "{{ bos_token }}Today: {{ date_string or strftime_now('%d %b %Y') }}<|eot_id|>"
    "{% for m in messages %}{{ m.role }}: {{ m.content }}<|eot_id|>{% endfor %}assistant:"
)
LLAMA3_ROPE = {
    "rope_type": "llama3",
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,  # Leaves rotations that are fast, slow and between.
}


def _add_tensors(folder, shapes):
    rng, path = np.random.default_rng(1), folder / "model.safetensors"
    added = {
        n: rng.normal(n.endswith("norm.weight"), 0.25, s).astype("f") for n, s in shapes.items()
    }
    safetensors.numpy.save_file(safetensors.numpy.load_file(path) | added, path, {"format": "pt"})


def _add_settings(path, **settings):
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))


def write_language_model(folder, family):
    """A qwen2, qwen3 or llama3, with two end tokens, and more logits than tokens."""
    write_llama(folder)
    is_qwen, head_size = family != "llama3", 16 if family == "qwen3" else 8
    first, turn_end = ("<|im_start|>", "<|im_end|>") if is_qwen else ("<|begin|>", "<|eot_id|>")
    tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.add_special_tokens(["<end>", first, turn_end, "<|endoftext|>"])
    tokenizer.add_tokens(["<think>", "</think>"])
    if not is_qwen:
        tokenizer.post_processor = tokenizers.processors.TemplateProcessing(
            f"{first} $A", special_tokens=[(first, tokenizer.token_to_id(first))]
        )
    tokenizer.save(str(folder / "tokenizer.json"))

    layer = {
        "q_proj.weight": (4 * head_size, WIDTH),
        "o_proj.weight": (WIDTH, 4 * head_size),
        **{f"{name}_proj.weight": (2 * head_size, WIDTH) for name in "kv"},
    }
    config = {"vocab_size": 288, "rope_theta": 5000.0, "rms_norm_eps": 1e-6}
    qwen = {"model_type": family, "sliding_window": 4, "use_sliding_window": False}
    if family == "qwen2":
        layer |= {"q_proj.bias": (WIDTH,), "k_proj.bias": (16,), "v_proj.bias": (16,)}
        config, template = config | qwen, _QWEN_TEMPLATE
    elif family == "qwen3":
        layer |= {"q_norm.weight": (head_size,), "k_norm.weight": (head_size,)}
        config, template = config | qwen | {"head_dim": 16}, _QWEN_TEMPLATE + _THINKING_SWITCH
    else:
        config, template = config | {"rope_scaling": LLAMA3_ROPE}, _LLAMA3_TEMPLATE
    shapes = {f"model.layers.{i}.self_attn.{n}": s for i in range(2) for n, s in layer.items()}
    shapes["model.embed_tokens.weight"] = shapes["lm_head.weight"] = (288, WIDTH)
    _add_tensors(folder, shapes)
    _add_settings(folder / "config.json", **config)
    _add_settings(
        folder / "tokenizer_config.json",
        tokenizer_class="Qwen2Tokenizer" if is_qwen else "PreTrainedTokenizerFast",
        bos_token=None if is_qwen else first,
        eos_token=turn_end,
        chat_template=template,
        clean_up_tokenization_spaces=not is_qwen,
    )
    ends = {"eos_token_id": [0, tokenizer.token_to_id(turn_end)]}
    (folder / "generation_config.json").write_text(json.dumps(ends))
    return str(folder)


def write_encoder(torch, folder, model_type, pooling):
    """A roberta, xlm-roberta or mpnet as transformers saves it, with BERT's tokenizer."""
    import transformers

    write_bert(folder)
    words = (folder / "vocab.txt").read_text().split("\n")
    words[:2] = words[1::-1]  # These models take 1 for the padding token.
    (folder / "vocab.txt").write_text("\n".join(words))
    sizes = {"num_attention_heads": 4, "vocab_size": len(words), "max_position_embeddings": 302}
    config = transformers.AutoConfig.for_model(model_type, **_SIZES, **sizes, layer_norm_eps=1e-5)
    torch.manual_seed(0)
    model = transformers.AutoModelForMaskedLM.from_config(config)  # Its names have a prefix.
    for name, weight in model.named_parameters():
        torch.nn.init.normal_(weight, float(name.endswith("Norm.weight")), 0.3)
    model.save_pretrained(folder)
    tokenizer = transformers.BertTokenizer({word: place for place, word in enumerate(words)})
    tokenizer.save_pretrained(folder)
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text(json.dumps({"pooling_mode": pooling}))
    return str(folder)
