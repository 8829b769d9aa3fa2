"""Tiny T5s and BARTs with random weights, saved as UnifiedQA's and TAPEX's are."""

import json
import shutil

import numpy as np
import safetensors.numpy
import sentencepiece
import tokenizers

from tabmath.seq2seq import inputs

WIDTH, MLP = 32, 48


def _save(folder, config, shapes, extra):
    rng = np.random.default_rng(0)
    weights = {  # Large enough for outputs to vary.
        name: rng.normal("norm" in name and "weight" in name, 0.3, shape).astype("f")
        for name, shape in shapes.items()
    }
    safetensors.numpy.save_file(weights | extra, folder / "model.safetensors", {"format": "pt"})
    (folder / "config.json").write_text(json.dumps(config))
    return str(folder)


def in_pytorchs_format(torch, source, target):
    """A copy with the weights in the file that the published models have."""
    shutil.copytree(source, target, ignore=shutil.ignore_patterns("model.*"), dirs_exist_ok=True)
    weights = safetensors.numpy.load_file(f"{source}/model.safetensors")
    torch.save({name: torch.tensor(w) for name, w in weights.items()}, target / "pytorch_model.bin")
    return str(target)


def _t5_shapes():
    shapes = {"shared": (304, WIDTH)}
    for stack, parts in (
        ("encoder", ["SelfAttention"]),
        ("decoder", ["SelfAttention", "EncDecAttention"]),
    ):
        shapes[f"{stack}.final_layer_norm"] = (WIDTH,)
        shapes[f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias"] = (32, 3)
        for block in range(2):
            for place, part in enumerate([*parts, "DenseReluDense"]):
                layer = f"{stack}.block.{block}.layer.{place}"
                *ins, out = ("wi", "wo") if part == "DenseReluDense" else "qkvo"
                shapes |= {f"{layer}.{part}.{name}": (MLP, WIDTH) for name in ins}
                shapes |= {f"{layer}.{part}.{out}": (WIDTH, MLP), f"{layer}.layer_norm": (WIDTH,)}
    return {f"{name}.weight": shape for name, shape in shapes.items()}


def _bart_shapes():
    tables, biased = {"shared": (400, WIDTH)}, {}
    for stack, parts in (("encoder", ["self_attn"]), ("decoder", ["self_attn", "encoder_attn"])):
        tables[f"{stack}.embed_positions"] = (258, WIDTH)
        biased[f"{stack}.layernorm_embedding"] = (WIDTH,)
        layer = {"fc1": (MLP, WIDTH), "fc2": (WIDTH, MLP), "final_layer_norm": (WIDTH,)}
        for part in parts:
            layer |= {f"{part}.{name}_proj": (WIDTH, WIDTH) for name in ("q", "k", "v", "out")}
            layer[f"{part}_layer_norm"] = (WIDTH,)
        biased |= {f"{stack}.layers.{i}.{name}": s for i in range(2) for name, s in layer.items()}
    weights = {f"model.{name}.weight": shape for name, shape in (tables | biased).items()}
    return weights | {f"model.{name}.bias": shape[:1] for name, shape in biased.items()}


def write_unifiedqa(folder, problems):
    """An early config, a tensor that nothing uses, and only SentencePiece's own file."""
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=map(inputs.unifiedqa, problems),
        model_prefix=str(folder / "spiece"),
        **{
            "vocab_size": 200,
            "pad_id": 0,
            "eos_id": 1,
            "unk_id": 2,
            "bos_id": -1,
            "minloglevel": 2,
        },
    )
    config = {"model_type": "t5", "d_model": 32, "d_kv": 16, "d_ff": 48, "num_heads": 3}
    config |= {"num_layers": 2, "vocab_size": 304, "decoder_start_token_id": 0, "eos_token_id": 1}
    unused = "decoder.block.0.layer.1.EncDecAttention.relative_attention_bias.weight"
    return _save(folder, config, _t5_shapes(), {unused: np.zeros((32, 3), "f")})


def write_tapex(folder, problems):
    """With no tokenizer.json, and a tokenizer class that transformers no longer has."""
    tokenizer = tokenizers.ByteLevelBPETokenizer()
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    texts = map(inputs.tapex, problems)
    tokenizer.train_from_iterator(texts, 400, special_tokens=special, show_progress=False)
    tokenizer.save_model(str(folder))
    named = {"tokenizer_class": "TapexTokenizer", "add_prefix_space": True, "do_lower_case": True}
    (folder / "tokenizer_config.json").write_text(json.dumps(named))
    config = {
        "model_type": "bart",
        "d_model": 32,
        "vocab_size": 400,
        "max_position_embeddings": 256,
    }
    for stack in ("encoder", "decoder"):
        config |= {f"{stack}_layers": 2, f"{stack}_attention_heads": 4, f"{stack}_ffn_dim": 48}
    bias = np.random.default_rng(0).normal(size=(1, 400)).astype("f")
    bias[0, 2] = 4  # So that outputs end, at various lengths.
    rules = {"decoder_start_token_id": 2, "eos_token_id": 2, "pad_token_id": 1}
    rules |= {"forced_bos_token_id": 0, "forced_eos_token_id": 2, "no_repeat_ngram_size": 2}
    return _save(folder, config | rules, _bart_shapes(), {"final_logits_bias": bias})
