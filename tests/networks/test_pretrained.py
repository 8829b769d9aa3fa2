import functools
import json
import shutil
import sys
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
import safetensors.numpy
import tiny_models
from fake_hub import FakeHub
from published_forms import in_pytorchs_format

from tabmath import caches, llm, promptpg, seq2seq
from tabmath.networks import hub, llama_weights
from tabmath.networks.pretrained import Pretrained
from tabmath.networks.text_encoder import TextEncoder


def features(name, cache_dir, sample):
    return promptpg.Encoder(name, cache_dir)(sample[:2], "TQ-SA")


def likelihood(name, cache_dir, sample):
    with llm.Client(llm.ModelSettings(name), cache_dir=cache_dir) as client:
        return client.complete([llm.Given("Sum: ", "3")])[0].log_likelihood


@pytest.mark.parametrize(("model", "use"), [("tiny_bert", features), ("tiny_llama", likelihood)])
def test_converted_weights_go_in_the_given_cache(torch, request, sample, tmp_path, model, use):
    original = request.getfixturevalue(model)
    folder = in_pytorchs_format(torch, original, tmp_path / "model")
    found = use(str(folder), tmp_path / "mine", sample)
    assert any((tmp_path / "mine/converted").glob("*.safetensors"))
    assert not caches.cache_folder().exists()
    np.testing.assert_allclose(found, use(original, tmp_path / "other", sample), atol=1e-6)


def test_pytorch_is_needed_once_and_runs_no_code(torch, tiny_seq2seq, tmp_path, monkeypatch):
    folder = in_pytorchs_format(torch, tiny_seq2seq["tapex"], tmp_path / "model")
    seq2seq.Model.pretrained(folder, tmp_path / "kept")
    for name in ("config.json", "vocab.json", "merges.txt"):
        (tmp_path / name).write_bytes(Path(folder, name).read_bytes())
    torch.save({"shared.weight": Path("not a tensor")}, tmp_path / "pytorch_model.bin")
    with pytest.raises(ValueError, match="more than tensors"):
        seq2seq.Model.pretrained(str(tmp_path))
    monkeypatch.setitem(sys.modules, "torch", None)
    assert seq2seq.Model.pretrained(folder, tmp_path / "kept").config.family == "bart"
    with pytest.raises(ValueError, match=r"tabmath\[convert\]"):
        seq2seq.Model.pretrained(folder, tmp_path / "empty")


def test_a_folder_with_no_tokenizer_is_refused(tiny_seq2seq, tmp_path):
    for name in ("config.json", "model.safetensors"):
        (tmp_path / name).write_bytes(Path(tiny_seq2seq["unifiedqa"], name).read_bytes())
    with pytest.raises(ValueError, match="no tokenizer"):
        seq2seq.Model.pretrained(str(tmp_path))


@pytest.mark.parametrize(
    "setting",
    [
        {"model_type": "deberta-v2"},
        {"hidden_act": "relu"},
        {"position_embedding_type": "rotary", "model_type": "xlm-roberta"},
        {"pad_token_id": 0, "model_type": "roberta"},
        {"relative_attention_num_buckets": 64, "model_type": "mpnet"},
    ],
)
def test_other_architectures_are_refused(tiny_bert, tmp_path, setting):
    config = shutil.copytree(tiny_bert, tmp_path / "model") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | setting))
    with pytest.raises(ValueError, match=next(iter(setting))):
        TextEncoder(str(config.parent))


def test_damaged_weights_are_named(tiny_bert, tmp_path):
    weights = shutil.copytree(tiny_bert, tmp_path / "model") / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-9])
    with pytest.raises(ValueError, match="damaged"):
        TextEncoder(str(weights.parent))(["a"])


def changed(original, tmp_path, **files):
    """A copy of a model, with these settings added to its JSON files."""
    folder = shutil.copytree(original, tmp_path / "model")
    for name, settings in files.items():
        path = folder / f"{name}.json"
        path.parent.mkdir(exist_ok=True)
        path.write_text(
            json.dumps(json.loads(path.read_text()) | settings if path.exists() else settings)
        )
    return str(folder)


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ({"quantization_config": {"bits": 4}}, "quantization_config"),
        ({"rope_parameters": {"rope_type": "default", "partial_rotary_factor": 0.5}}, "partial_"),
        ({"rope_parameters": {"type": "linear", "factor": 2}}, "'linear', factor = 2"),
        ({"rope_scaling": {"rope_type": "llama3"}}, "lacks 'factor'"),
        ({"rope_scaling": {"rope_type": "yarn", "factor": 4}}, "yarn"),
        ({"rope_scaling": tiny_models.LLAMA3_ROPE | {"beta_fast": 32}}, "beta_fast"),
        ({"model_type": "qwen2", "use_sliding_window": True}, "use_sliding_window"),
        ({"model_type": "qwen3", "layer_types": ["sliding_attention"] * 2}, "sliding_attention"),
        ({"model_type": "qwen3", "attention_bias": True}, "attention_bias"),
        ({"model_type": "qwen3_moe"}, "qwen3_moe"),
        ({"partial_rotary_factor": 0.5}, "partial_rotary_factor"),
    ],
)
def test_settings_that_we_would_ignore_are_refused(tiny_llama, tmp_path, setting, named):
    with pytest.raises(ValueError, match=named):
        llm.Client(llm.ModelSettings(changed(tiny_llama, tmp_path, config=setting)))


def test_a_rotary_base_beside_the_nested_settings_is_honoured(tiny_llama, tmp_path):
    settings = {"rope_theta": 500.0, "rope_parameters": {"rope_type": "default"}}
    model = Pretrained(changed(tiny_llama, tmp_path, config=settings), "llama")
    assert llama_weights.read_config(model).rope_theta == 500


@pytest.mark.parametrize(
    ("file", "settings", "named"),
    [
        ("1_Pooling/config", {"pooling_mode_max_tokens": True}, "max pooling"),
        ("1_Pooling/config", {"pooling_mode": "lasttoken"}, "lasttoken pooling"),
        ("1_Pooling/config", {"pooling_mode": ["cls", "mean"]}, "cls and mean"),
        ("modules", [{"type": "sentence_transformers.models.Dense", "path": "2_Dense"}], "Dense"),
        ("adapter_config", {"r": 8}, "adapter"),
    ],
)
def test_other_poolings_are_refused(tiny_bert, tmp_path, file, settings, named):
    with pytest.raises(ValueError, match=named):
        TextEncoder(changed(tiny_bert, tmp_path, **{file: settings}))


def test_only_the_models_own_weights_are_read(tiny_bert, tmp_path):
    folder, expected = Path(changed(tiny_bert, tmp_path)), TextEncoder(tiny_bert)
    weights = safetensors.numpy.load_file(folder / "model.safetensors")
    safetensors.numpy.save_file(
        {n: 2 * w for n, w in weights.items()}, folder / "model_old.safetensors"
    )
    assert TextEncoder(str(folder)).model.revision == expected.model.revision
    np.testing.assert_array_equal(TextEncoder(str(folder))(["a b"]), expected(["a b"]))

    (folder / "model.safetensors").unlink()
    shards = {name: f"part{place % 2}.safetensors" for place, name in enumerate(weights)}
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": shards}))
    for shard in set(shards.values()):
        safetensors.numpy.save_file(
            {n: w for n, w in weights.items() if shards[n] == shard}, folder / shard
        )
    np.testing.assert_array_equal(TextEncoder(str(folder))(["a b"]), expected(["a b"]))
    (folder / "part1.safetensors").unlink()
    with pytest.raises(ValueError, match="lacks part1.safetensors.*interrupted"):
        TextEncoder(str(folder))(["a b"])


def test_a_pinned_model_that_has_changed_is_refused(tiny_bert, tmp_path):
    revision = Pretrained(tiny_bert, "bert").revision
    assert Pretrained(tiny_bert, "bert", revision=revision).revision == revision
    with pytest.raises(ValueError, match="no longer the one"):
        Pretrained(
            changed(tiny_bert, tmp_path, config={"layer_norm_eps": 1}), "bert", revision=revision
        )


def download_with(fault, tmp_path, monkeypatch):
    """From a simulated hub that has this fault."""
    with FakeHub(fault) as simulated:
        fetch = functools.partial(
            huggingface_hub.snapshot_download,
            endpoint=simulated.url,
            cache_dir=tmp_path,
            token=False,
        )
        monkeypatch.setattr(huggingface_hub, "snapshot_download", fetch)
        monkeypatch.setattr("time.sleep", lambda seconds: None)
        Pretrained("made/up", "bert")


@pytest.mark.parametrize(("fault", "named"), [("gated", "is gated"), ("cut", "was interrupted")])
def test_a_failed_download_says_why(tmp_path, monkeypatch, fault, named):
    with pytest.raises(ValueError, match=named):
        download_with(fault, tmp_path, monkeypatch)


def test_a_timeout_of_decades_does_not_break_a_download(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_ETAG_TIMEOUT", 1_500_000_000)
    huggingface_hub.close_session()  # The timeout is met only by a new connection.
    with pytest.raises(ValueError, match="is gated"):
        download_with("gated", tmp_path, monkeypatch)
    assert huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT < 2**31 / 1000


def test_a_downloaded_model_needs_no_further_file(tiny_bert, monkeypatch, caplog):
    def only_what_is_there(name, patterns, revision):
        if "prompts.json" in patterns:
            raise ValueError("Offline.")
        return Path(tiny_bert)

    monkeypatch.setattr(hub, "download", only_what_is_there)
    assert Pretrained("made/up", "bert").fetch_json("prompts.json") == {}
    assert "made/up is used without its prompts.json" in caplog.text
