import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from tabmath import caches, llm, promptpg, seq2seq
from tabmath.networks.text_encoder import TextEncoder


def features(name, cache_dir, sample):
    return promptpg.Encoder(name, cache_dir)(sample[:2], "TQ-SA")


def likelihood(name, cache_dir, sample):
    with llm.Client(llm.ModelSettings(name), cache_dir=cache_dir) as client:
        return client.complete([llm.Given("Sum: ", "3")])[0].log_likelihood


@pytest.mark.parametrize(("model", "use"), [("tiny_bert", features), ("tiny_llama", likelihood)])
def test_converted_weights_go_in_the_given_cache(torch, request, sample, tmp_path, model, use):
    original = request.getfixturevalue(model)
    folder = shutil.copytree(original, tmp_path / "model", ignore=shutil.ignore_patterns("model.*"))
    weights = safetensors.numpy.load_file(f"{original}/model.safetensors")
    torch.save({name: torch.tensor(w) for name, w in weights.items()}, folder / "pytorch_model.bin")
    found = use(str(folder), tmp_path / "mine", sample)
    assert any((tmp_path / "mine/converted").glob("*.safetensors"))
    assert not caches.cache_folder().exists()
    np.testing.assert_allclose(found, use(original, tmp_path / "other", sample), atol=1e-6)


def test_pytorch_is_needed_once_and_runs_no_code(torch, tiny_seq2seq, tmp_path, monkeypatch):
    folder = tiny_seq2seq["tapex"]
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
    for name in ("config.json", "pytorch_model.bin"):
        (tmp_path / name).write_bytes(Path(tiny_seq2seq["unifiedqa"], name).read_bytes())
    with pytest.raises(ValueError, match="no tokenizer"):
        seq2seq.Model.pretrained(str(tmp_path))


@pytest.mark.parametrize("setting", [{"model_type": "roberta"}, {"hidden_act": "relu"}])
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
