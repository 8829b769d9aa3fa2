import numpy as np
import pytest
import tiny_models
import transformers

from tabmath.networks.text_encoder import TextEncoder
from tabmath.promptpg.prompts import problem_block


@pytest.mark.parametrize(
    ("name", "mean_pooled", "limit"),
    [
        ("tiny", False, 512),
        ("google-bert/bert-base-uncased", False, 512),
        ("sentence-transformers/all-MiniLM-L6-v2", True, 256),
    ],
)
@pytest.mark.slow
def test_matches_pytorch(torch, tiny_bert, sample, name, mean_pooled, limit):
    assert_matches(torch, tiny_bert if name == "tiny" else name, sample, mean_pooled, limit)


@pytest.mark.parametrize(
    ("model_type", "pooling"),
    [("roberta", "cls"), ("xlm-roberta", "mean"), ("mpnet", "cls"), ("mpnet", "mean")],
)
def test_variations_match_pytorch(torch, tmp_path, sample, model_type, pooling):
    folder = tiny_models.write_encoder(torch, tmp_path, model_type, pooling)
    assert_matches(torch, folder, sample, pooling == "mean", 300)


def assert_matches(torch, name, sample, mean_pooled, limit):
    texts = [*map(problem_block, sample[:5]), "", "far too long, " * 200]
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModel.from_pretrained(name).eval()
    for text, ours in zip(texts, TextEncoder(name)(texts), strict=True):
        inputs = tokenizer(text, truncation=True, max_length=limit, return_tensors="pt")
        with torch.no_grad():
            states = model(**inputs).last_hidden_state[0]
        theirs = states.mean(0) / states.mean(0).norm() if mean_pooled else states[0]
        np.testing.assert_allclose(ours, theirs, atol=2e-4)


def test_a_texts_neighbours_do_not_matter(tiny_bert):
    rng, encode = np.random.default_rng(0), TextEncoder(tiny_bert)
    texts = [" ".join(rng.choice(list("abcdef"), size)) for size in [300, 90, 90, *range(30)]]
    np.testing.assert_allclose(encode(texts), [encode([text])[0] for text in texts], atol=1e-4)
