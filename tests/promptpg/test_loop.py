import dataclasses
import functools

import chex
import numpy as np
import pytest
from fake_server import fail, say

from tabmath import llm, promptpg
from tabmath.networks.text_encoder import TextEncoder
from tabmath.promptpg import prompts, trainer
from tabmath.training import checkpoints, metrics

SETTINGS = promptpg.TrainSettings("paper", epochs=6, batch_size=8, lr=0.01, embedding_size=8)


@pytest.fixture
def pool(sample):
    return sample[:6]


@pytest.fixture
def train(server, sample, pool, tiny_bert, tmp_path):
    """Trains with a simulated model that is right only when it is shown the fifth candidate."""
    problems = sample[6:26]
    gold = {prompts.problem_block(problem): problem.answer for problem in problems}

    def respond(request):
        helped = prompts.example_block(pool[4]) in request.prompt
        return say(
            f"The answer is {gold[request.prompt.split(chr(10) * 2)[-1]]}." if helped else "?"
        )

    def run(name="run", cache="cache", **changes):
        model = llm.ModelSettings("simulated", server.url)
        with llm.Client(model, cache_dir=tmp_path / cache, concurrency=1) as client:
            encoder = promptpg.Encoder(tiny_bert, tmp_path / "features")
            settings = dataclasses.replace(SETTINGS, **changes)
            return promptpg.train(pool, problems, client, encoder, settings, tmp_path / name)

    server.respond = respond
    return run


def test_selector_learns_the_planted_example_and_survives_saving(train, sample, pool, tmp_path):
    selector, unseen = train(), sample[100:120]
    assert all(pool[4] in examples for examples in selector.select_many(unseen))
    loaded = promptpg.Selector.load(tmp_path / "run")
    assert loaded.select_many(unseen) == selector.select_many(unseen)
    assert loaded.prompt(unseen[0]) == promptpg.build_prompt(loaded.select(unseen[0]), unseen[0])
    assert pool[4] not in loaded.select(pool[4]) and len(loaded.select(pool[4])) == 2

    h = selector.params["h"]
    embedded = selector.encoder([unseen[0], *pool], "TQ-SA") @ h["kernel"] + h["bias"]
    assert loaded.select(unseen[0])[-1] == pool[np.argmax(embedded[1:] @ embedded[0])]


def test_the_best_epoch_is_kept(train, tmp_path):
    selector = train(epochs=10)
    lines = metrics.read(tmp_path / "run")
    earned = [
        sum(m["reward"] * m["replies"] for m in lines if m["epoch"] == e) for e in range(1, 11)
    ]
    best = int(np.argmax(np.round(earned))) + 1
    assert best < 10
    train("stopped", epochs=best)
    final, _ = checkpoints.load(tmp_path / "stopped/checkpoint.safetensors")
    chex.assert_trees_all_equal(selector.params, final["state"]["params"])


@pytest.mark.parametrize("method", ["paper", "corrected"])
@pytest.mark.parametrize("seconds_between_checkpoints", [0, 999])
def test_resumes_exactly_within_one_budget(
    train, server, tmp_path, monkeypatch, seconds_between_checkpoints, method
):
    train = functools.partial(train, method=method)
    monkeypatch.setattr(
        trainer.SelectorTrainer, "seconds_between_checkpoints", seconds_between_checkpoints
    )
    unbroken = train("unbroken", "other cache", max_calls=45)
    calls = len(server.requests)
    assert calls == unbroken.spent["calls"] and 40 <= calls <= 45
    for calls_until_failure in (3, 19, 17):
        server.script = [None] * calls_until_failure + [fail(402)]
        with pytest.raises(llm.ServerError):
            train(max_calls=45)
    chex.assert_trees_all_equal(train(max_calls=45).params, unbroken.params)
    assert len(server.requests) == 2 * calls + 3
    assert metrics.read(tmp_path / "run") == metrics.read(tmp_path / "unbroken")
    chex.assert_trees_all_equal(train("repeat", max_calls=45).params, unbroken.params)
    assert len(server.requests) == 2 * calls + 3


def test_failed_calls_earn_nothing_and_name_their_problem(train, server, tmp_path, caplog):
    server.script = [fail(400, "maximum context length")] * 3
    train(epochs=1)
    assert [line["replies"] for line in metrics.read(tmp_path / "run")] == [5, 8, 4]
    assert "Problem synthetic-" in caplog.text and "too long" in caplog.text


def test_other_settings_do_not_resume(train):
    train(epochs=1)
    with pytest.raises(ValueError, match="other settings"):
        train(epochs=1, lr=0.5)


def test_the_policy_never_sees_a_solution(tiny_bert, pool):
    encoder = promptpg.Encoder(tiny_bert)
    np.testing.assert_array_equal(encoder(pool, "TQS-A"), encoder(pool, "TQ-A"))


def test_each_text_is_encoded_once(train, sample, monkeypatch):
    seen, encode = [], TextEncoder.__call__
    monkeypatch.setattr(TextEncoder, "__call__", lambda s, t: seen.extend(t) or encode(s, t))
    train(epochs=2)
    train("again", epochs=1).select_many([sample[50], sample[50], sample[7]])
    assert len(seen) == len(set(seen)) == 27


def test_a_run_that_began_with_the_former_default_seed_keeps_it(
    server, sample, tiny_bert, tmp_path
):
    def train(**seed):
        with llm.Client(llm.ModelSettings("simulated", server.url, **seed)) as client:
            settings = promptpg.TrainSettings("paper", epochs=1, **seed)
            encoder = promptpg.Encoder(tiny_bert)
            return promptpg.train(sample[:6], sample[6:16], client, encoder, settings, tmp_path)

    chex.assert_trees_all_equal(train(seed=0).params, train().params)
    assert len(server.requests) == 10
