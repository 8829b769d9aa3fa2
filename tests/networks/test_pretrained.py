import shutil

import numpy as np
import pytest
import safetensors.numpy

from tabmath import caches, llm, promptpg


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
