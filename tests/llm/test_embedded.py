import shutil
from pathlib import Path

import jax
import numpy as np
import pytest
import transformers

from tabmath import llm
from tabmath.llm.embedded import batches, engine
from tabmath.llm.embedded.batches import Generation
from tabmath.llm.embedded.pages import PagePool
from tabmath.llm.embedded.sampling import Sampling
from tabmath.networks import llama, llama_weights
from tabmath.networks.paged_attention import BLOCK_PAGES
from tabmath.networks.pretrained import Pretrained
from tabmath.promptpg import build_prompt


def new_engine(name):
    model = Pretrained(name, "llama")
    return engine.Engine(llama_weights.read_config(model), llama_weights.read_params(model))


def generate(running, prompts, lengths, **options):
    """The replies, and the number of steps that they took."""
    pairs = zip(prompts, lengths, strict=True)
    generations = [Generation(prompt, n, lambda reply: False, **options) for prompt, n in pairs]
    steps = 0
    while unfinished := [g for g in generations if not g.finish_reason]:
        running.step(unfinished)
        steps += 1
    return [generation.reply for generation in generations], steps


@pytest.fixture
def prompts():
    """Of many lengths, with shared prefixes, repeats, and few tokens so that guesses are made."""
    rng = np.random.default_rng(0)
    stems = [rng.integers(1, 257, size).tolist() for size in (0, 16, 33, 600)]
    tails = [rng.integers(1, 9, rng.integers(1, 70)).tolist() for _ in range(30)]
    return [stems[index % 4] + tail for index, tail in enumerate(tails)] + [[5], stems[1], stems[1]]


@pytest.mark.parametrize("cache_tokens", [2**15, 768])
def test_greedy_output_matches_pytorch(torch, tiny_llama, prompts, monkeypatch, cache_tokens):
    monkeypatch.setattr(engine, "_MAX_CACHE_TOKENS", cache_tokens)  # Few pages force their reuse.
    lengths = np.random.default_rng(1).integers(1, 60, len(prompts)).tolist()
    replies, _ = generate(new_engine(tiny_llama), prompts, lengths)
    model = transformers.AutoModelForCausalLM.from_pretrained(tiny_llama)
    for prompt, length, reply in zip(prompts, lengths, replies, strict=True):
        with torch.no_grad():
            logits = model(torch.tensor([prompt + reply])).logits[0, len(prompt) - 1 : -1]
        assert len(reply) == length and reply == logits.argmax(-1).tolist()


@pytest.mark.parametrize("api", ["completions", "chat"])
@pytest.mark.slow
def test_smollm_matches_pytorch_through_the_client(torch, sample, api):
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    prompts = [build_prompt(sample[:2], problem) for problem in sample[2:5]]
    with llm.Client(llm.ModelSettings(name, api=api, max_tokens=24)) as client:
        replies = client.complete(prompts)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    for prompt, reply in zip(prompts, replies, strict=True):
        if api == "chat":
            messages = [{"role": "user", "content": prompt}]
            prompt = tokenizer.apply_chat_template(
                messages, add_generation_prompt=True, tokenize=False
            )
        inputs = tokenizer(prompt, return_tensors="pt")
        tokens = model.generate(**inputs, max_new_tokens=24, do_sample=False)[0]
        text = tokenizer.decode(tokens[inputs.input_ids.shape[1] :], skip_special_tokens=True)
        assert reply.text == (text if api == "chat" else text.split("\n")[0]).strip() != ""
        assert reply.prompt_tokens == inputs.input_ids.shape[1]


@pytest.mark.parametrize("sampling", [Sampling(), Sampling(0.8, 0.9, 0.3, 0.2, seed=4)])
def test_company_and_guesses_change_no_reply(tiny_llama, prompts, monkeypatch, sampling):
    together, _ = generate(new_engine(tiny_llama), prompts, [20] * len(prompts), sampling=sampling)
    monkeypatch.setattr(batches, "draft", lambda tokens: [])
    for prompt, reply in list(zip(prompts, together, strict=True))[::4]:
        assert generate(new_engine(tiny_llama), [prompt], [20], sampling=sampling)[0] == [reply]


def test_right_guesses_and_a_known_prefix_save_steps(tiny_llama, monkeypatch):
    prompt, running = list(range(1, 257)) * 3, new_engine(tiny_llama)
    monkeypatch.setattr(batches, "draft", lambda tokens: [])
    (reply,), first_steps = generate(running, [prompt], [40])
    assert first_steps > 40 == generate(running, [prompt], [40])[1]
    monkeypatch.setattr(
        batches, "draft", lambda seen: [(t, 1) for t in (prompt + reply)[len(seen) :]]
    )
    replies, steps = generate(running, [prompt], [40])
    assert replies == [reply] and steps <= 2


def test_a_reply_advances_while_later_prompts_are_read(tiny_llama):
    rng, running = np.random.default_rng(0), new_engine(tiny_llama)
    first, *later = (
        Generation(rng.integers(1, 257, size).tolist(), 30, lambda reply: False)
        for size in [5] + [900] * 15
    )
    for steps in (1, 2, 3):
        running.step([first, *later])
        assert len(first.reply) >= steps and not later[-1].reply


@pytest.mark.parametrize("seed", range(20))
def test_a_step_holds_each_token_once_and_none_after_a_prompt_that_is_cut_short(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.choice([1, 3, 9, 17, 70, 300], rng.integers(1, 120), p=rng.dirichlet([0.3] * 6))
    generations = [Generation(list(range(size)), 1, None, pages=[0] * 20) for size in sizes]
    batch, shape = batches.next_batch(generations)
    assert list(batch) == generations[: len(batch)] != []
    assert all(batch[each] == each.prompt for each in list(batch)[:-1])

    tokens, layout = batches.lay_out(batch, shape, BLOCK_PAGES)
    fed = [token for each in batch.values() for token in each]
    assert tokens[: len(fed)].tolist() == layout.positions[: len(fed)].tolist() == fed
    places = np.concatenate([spans.tokens.ravel() for spans in layout.spans])
    assert places[layout.cells[: len(fed)]].tolist() == list(range(len(fed)))


def test_accelerators_attention_agrees(tiny_llama, prompts, monkeypatch):
    expected, _ = generate(new_engine(tiny_llama), prompts[:8], [10] * 8)
    monkeypatch.setattr(jax.lax, "platform_dependent", lambda x, cpu, default: default(x))
    llama._apply_layer.clear_cache()
    try:
        assert generate(new_engine(tiny_llama), prompts[:8], [10] * 8)[0] == expected
    finally:
        llama._apply_layer.clear_cache()


def test_pages_in_use_are_never_recycled():
    pool, prefix = PagePool(6), list(range(40))
    first, _ = pool.reserve(prefix, 48)
    second, held = pool.reserve(prefix, 64)
    assert held == 32 and second[:2] == first[:2] and len({*first, *second}) == 5
    pool.release(first)
    assert pool.reserve([9] * 40, 48) is None
    assert not set(pool.reserve([9] * 20, 32)[0]) & set(second)


def test_sampling_follows_the_nucleus():
    logits = np.log([0.5, 0.3, 0.15, 0.05])
    draws = [Sampling(1.0, 0.9, seed=seed).choose(logits, [1], []) for seed in range(3000)]
    shares = np.bincount(draws, minlength=4) / len(draws)
    np.testing.assert_allclose(shares, np.array([0.5, 0.3, 0.15, 0]) / 0.95, atol=0.025)
    assert Sampling(frequency_penalty=0.3).choose(logits, [1], [0, 0]) == 1


def test_long_prompt_fails_alone(tiny_llama):
    with llm.Client(llm.ModelSettings(tiny_llama, max_tokens=5)) as client:
        long, short = client.complete(["x" * 2000, "x"])
    assert "2,000 tokens" in long.error and short.error is None and short.reply_tokens <= 5


def test_changed_weights_are_not_served_from_the_cache(tiny_llama, tmp_path):
    folder = Path(shutil.copytree(tiny_llama, tmp_path / "model"))

    def calls():
        with llm.Client(llm.ModelSettings(str(folder), max_tokens=2)) as client:
            client.complete(["x"])
            return client.usage.calls

    assert [calls(), calls()] == [1, 0]
    weights = folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + bytes(4))
    assert calls() == 1


def test_missing_weights_stop_the_run(tiny_llama, tmp_path):
    folder = shutil.copytree(tiny_llama, tmp_path / "m", ignore=shutil.ignore_patterns("model.*"))
    client = llm.Client(llm.ModelSettings(str(folder)))
    with client, pytest.raises(ValueError, match="no weights"):
        client.complete(["x", "y"])


@pytest.mark.parametrize("platform", ["cuda", "tpu"])
def test_lowers_for_accelerators(tiny_llama, platform):
    model = Pretrained(tiny_llama, "llama")
    config, params = llama_weights.read_config(model), llama_weights.read_params(model)
    tokens, layout = batches.lay_out({}, batches.Shape(160, 96, 4), BLOCK_PAGES)
    step = jax.jit(
        lambda: llama.forward(config, params, llama.empty_cache(config, 8), tokens, layout)[0]
    )
    exported = jax.export.export(step, platforms=[platform])()
    assert exported.out_avals[0].shape == (160, 32)


def test_likelihoods_match_pytorch(torch, tiny_llama):
    asked = [llm.Given("Sum: " * n, "é and 3 " * m) for n, m in ((1, 1), (40, 2), (40, 30), (3, 7))]
    with llm.Client(llm.ModelSettings(tiny_llama)) as client:
        *replies, plain = client.complete([*asked, "Sum: "])
        assert client.complete(asked) == replies and client.usage.calls == 5
    assert plain.log_likelihood is None
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_llama)
    model = transformers.AutoModelForCausalLM.from_pretrained(tiny_llama)
    for given, reply in zip(asked, replies, strict=True):
        prompt, ending = (tokenizer(text)["input_ids"] for text in given)
        labels = torch.tensor([[-100] * len(prompt) + ending])
        loss = model(torch.tensor([prompt + ending]), labels=labels).loss.item()
        assert reply.log_likelihood == pytest.approx(-loss, abs=1e-4)


def test_bfloat16_is_close_and_is_cached_apart(tiny_llama):
    asked, found = [llm.Given("Sum: " * 9, "é and 3 " * 9)], []
    for precision in ("float32", "bfloat16"):
        with llm.Client(llm.ModelSettings(tiny_llama, precision=precision)) as client:
            found.append(client.complete(asked)[0].log_likelihood)
    assert found[0] != found[1] and found[0] == pytest.approx(found[1], rel=0.01)
    with pytest.raises(ValueError, match="a server chooses"):
        llm.ModelSettings("m", "http://127.0.0.1/v1", precision="bfloat16")
