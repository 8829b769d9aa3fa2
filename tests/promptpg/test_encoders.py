"""A model's prefix, and encoders that are a function or a simulated server."""

import functools
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from fake_server import Response, fail, say

from tabmath import formats, llm, promptpg
from tabmath.commands import cli
from tabmath.networks.text_encoder import TextEncoder
from tabmath.promptpg import similarity
from tabmath.promptpg.prompts import problem_block
from tabmath.training import checkpoints

KEY = "sk-made-up-for-this-test"


def hashed(texts):
    return similarity.wording(texts)[:, :24].tolist()


def copy_named(original, folder, **settings):
    shutil.copytree(original, folder)
    (folder / "modules.json").write_text(json.dumps([{"type": "Transformer", "path": ""}]))
    (folder / "config_sentence_transformers.json").write_text(json.dumps(settings))
    return str(folder)


@pytest.mark.parametrize(
    ("name", "settings", "prefix"),
    [
        ("e5-small-v2", {}, "query: "),
        ("multilingual-e5-base", {"prompts": {"query": "", "document": ""}}, "query: "),
        ("multilingual-e5-large-instruct", {}, ""),
        ("phase5-small", {}, ""),
        ("m", {"prompts": {"query": "ask: ", "passage": "tell: "}}, "ask: "),
        ("m", {"prompts": {"query": "Search for: ", "document": ""}}, ""),
        (
            "m",
            {"prompts": {"query": "a", "sts": "alike: "}, "default_prompt_name": "sts"},
            "alike: ",
        ),
    ],
)
def test_a_model_gets_its_prefix(tiny_bert, tmp_path, sample, name, settings, prefix):
    encoder = promptpg.Encoder(copy_named(tiny_bert, tmp_path / name, **settings))
    expected = TextEncoder(tiny_bert)([prefix + problem_block(sample[0])])
    np.testing.assert_array_equal(encoder(sample[:1], "TQ-SA"), expected)


def test_a_prefix_that_pooling_would_leave_out_is_refused(tiny_bert, tmp_path):
    folder = copy_named(tiny_bert, tmp_path / "m", prompts={"query": "a: ", "passage": "b: "})
    Path(folder, "1_Pooling").mkdir()
    Path(folder, "1_Pooling/config.json").write_text(json.dumps({"include_prompt": False}))
    with pytest.raises(ValueError, match="include_prompt"):
        promptpg.Encoder(folder)


def test_a_selector_and_a_run_keep_the_prefix_that_they_began_with(
    tiny_bert, tmp_path, sample, server
):
    name, cache = copy_named(tiny_bert, tmp_path / "e5-small"), tmp_path / "cache"

    def train(run, **prefix):
        settings = promptpg.TrainSettings("paper", embedding_size=8, epochs=1)
        with llm.Client(llm.ModelSettings("simulated", server.url)) as client:
            encoder = promptpg.Encoder(name, cache, **prefix)
            return promptpg.train(
                sample[:4], sample[4:8], client, encoder, settings, tmp_path / run
            )

    bare, marked = train("bare", prefix=""), train("marked")
    assert not np.allclose(bare.pool_features, marked.pool_features, atol=1e-2)
    arrays, metadata = checkpoints.load(path := tmp_path / "bare" / formats.SELECTOR_FILE)
    as_released = {n: value for n, value in metadata.items() if not n.startswith("encoder_")}
    checkpoints.save(path, arrays, as_released)
    for run, selector in (("bare", bare), ("marked", marked)):
        loaded = promptpg.Selector.load(tmp_path / run, cache_dir=cache)
        np.testing.assert_array_equal(loaded.encoder(sample[:4], "TQ-SA"), selector.pool_features)
        np.testing.assert_array_equal(train(run).pool_features, selector.pool_features)
    with pytest.raises(ValueError, match="other settings"):
        train("bare", prefix="passage: ")


def test_a_function_is_asked_for_when_its_selector_loads(sample, tmp_path):
    def embed(texts, key, scale=1e-3):
        return np.array(hashed(texts)) * scale

    function = functools.partial(embed, key=KEY)
    selector = promptpg.Selector.nearest(sample[:30], promptpg.Encoder(function, tmp_path / "c"))
    vectors = similarity.unit(np.array(hashed([*map(problem_block, sample[:31])])))
    assert selector.places(sample[30:31])[0][0] == (vectors[:30] @ vectors[30]).argmax()
    selector.save(tmp_path)
    assert KEY.encode() not in (tmp_path / formats.SELECTOR_FILE).read_bytes()
    with pytest.raises(ValueError, match=r"Python function .*encoder=function"):
        promptpg.Selector.load(tmp_path)
    loaded = promptpg.Selector.load(tmp_path, encoder=function)
    assert loaded.places(sample[30:40]) == selector.places(sample[30:40])
    with pytest.raises(ValueError, match="not the encoder"):
        promptpg.Selector.load(tmp_path, encoder=functools.partial(function, scale=-1e-3))


def test_a_run_does_not_resume_with_a_changed_function(sample, tmp_path, server):
    def train(step):
        encoder = promptpg.Encoder(lambda texts: np.array(hashed(texts))[:, ::step])
        with llm.Client(llm.ModelSettings("simulated", server.url)) as client:
            settings = promptpg.TrainSettings(max_calls=0)
            return promptpg.train(
                sample[:20], sample[:9], client, encoder, settings, tmp_path / "r"
            )

    assert train(1).places(sample[20:25]) == train(1).places(sample[20:25])
    with pytest.raises(ValueError, match="other settings"):
        train(-1)


@pytest.mark.parametrize(
    ("returned", "named"),
    [
        ([[1.0]], "each of 2 texts"),
        ([1.0, 2.0], "each of 2 texts"),
        (None, "each of 2 texts"),
        ([[1.0], [1.0, 2.0]], "one length"),
        ([[1.0], [np.nan]], "finite"),
    ],
)
def test_a_functions_faults_are_named(sample, returned, named):
    with pytest.raises(ValueError, match=named):
        promptpg.Encoder(lambda texts: returned)(sample[:2], "TQ-SA")


@pytest.fixture
def embedding_server(server, monkeypatch):
    """It lists the vectors last to first."""

    def respond(request):
        if request.path != "/v1/embeddings":
            return say("The answer is 1.")
        vectors = enumerate(hashed(request.body["input"]))
        return Response({"data": [{"index": i, "embedding": v} for i, v in vectors][::-1]})

    monkeypatch.setenv("MY_KEY", KEY)
    server.respond = respond
    return server


def client_of(server, **options):
    return llm.Client(llm.ModelSettings("embedder", server.url), api_key_env="MY_KEY", **options)


def test_a_server_is_asked_for_each_text_once_with_retries(embedding_server):
    texts = [f"text {'ab' * n}" for n in range(70)]
    embedding_server.script = [fail(429), Response({"data": [{"embedding": [1.0]}]})]
    for asked in (texts[:40] * 2, texts):
        with client_of(embedding_server, concurrency=1) as client:
            np.testing.assert_array_equal(client.embed(asked), hashed(asked))
    sent = [text for request in embedding_server.requests[2:] for text in request.body["input"]]
    assert sent == texts
    assert {r.headers["Authorization"] for r in embedding_server.requests} == {f"Bearer {KEY}"}


def test_a_whole_endpoint_keeps_its_version_and_extra_fields_are_cached_apart(server):
    server.respond = lambda r: Response({"data": [{"embedding": [1] * r.body["dimensions"]}]})
    url = f"{server.url}/embeddings?api-version=1"
    for width in (2, 3):
        with llm.Client(llm.ModelSettings("m", url, extra_body={"dimensions": width})) as client:
            assert client.embed(["a"]).shape == (1, width)
    assert {request.path for request in server.requests} == {"/v1/embeddings?api-version=1"}


def test_a_refusal_shows_no_key_and_loses_no_vector(embedding_server):
    texts = [f"text {'ab' * n}" for n in range(96)]
    embedding_server.script = [None, fail(401, f"{KEY} has expired.")]
    with client_of(embedding_server, concurrency=1) as client:
        with pytest.raises(llm.ServerError, match=r"embedder gave no embeddings.*\[key\] has"):
            client.embed(texts)
        assert len(embedding_server.requests) == 2
        np.testing.assert_array_equal(client.embed(texts), hashed(texts))
    assert len(embedding_server.requests) == 4


def test_the_commands_take_a_servers_encoder(embedding_server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    url, small = embedding_server.url, ["--max_calls=0", "--test_number=3", "--cand_number=20"]
    served = [f"--base_url={url}", "--engine=simulated", f"--encoder_url={url}"]
    flags = ["--model_config=embedder", "--api_key_env=MY_KEY", "--label=run"]
    cli.run("train_promptpg", [*served, *small, *flags])
    trained = len(embedding_server.requests)
    scoring = ["--ckpt=runs/run", "--strategy=nearest", "--cache_dir=other", "--label=scored"]
    with pytest.raises(SystemExit, match="name the server too"):  # No file says where a key goes.
        cli.run("evaluate", [*scoring, "--encoder_key_env=MY_KEY"])
    cli.run("evaluate", [*scoring, "--encoder_key_env=MY_KEY", f"--encoder_url={url}"])
    for requests in (embedding_server.requests[:trained], embedding_server.requests[trained:]):
        asked = [r for r in requests if r.path == "/v1/embeddings"]
        found = {(r.body["model"], r.headers.get("Authorization")) for r in asked}
        assert found == {("embedder", f"Bearer {KEY}")}
    assert not any(KEY.encode() in p.read_bytes() for p in tmp_path.rglob("*") if p.is_file())

    calls = len(embedding_server.requests)
    with pytest.raises(ValueError, match="encoder is embedder at http"):
        promptpg.Selector.load("runs/run")
    assert len(embedding_server.requests) == calls
    with client_of(embedding_server) as client:
        selector = promptpg.Selector.load("runs/run", encoder=client)
        assert len(selector.select(selector.pool[0])) == 2
