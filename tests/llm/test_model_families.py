"""Qwen 2, Qwen 3 and Llama 3 beside transformers, on tiny models with random weights."""

import json
import re
import shutil
from pathlib import Path

import pytest
import tiny_models
import transformers

from tabmath import llm

FAMILIES = ["qwen2", "qwen3", "llama3"]
THINKING = {"chat_template_kwargs": {"enable_thinking": True}}
CHAT = [
    {"role": "user", "content": "What is 2 + 3? " * 9},
    {"role": "assistant", "content": "5"},
    {"role": "user", "content": "And é + 1?"},
]
TURNS = tuple((message["role"], message["content"]) for message in CHAT)


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return {f: tiny_models.write_language_model(tmp_path_factory.mktemp(f), f) for f in FAMILIES}


def reference(folder):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    return tokenizer, transformers.AutoModelForCausalLM.from_pretrained(folder)


def chat_tokens(tokenizer, messages, thinks=False):
    variables = {"enable_thinking": thinks, "date_string": "26 Jul 2024"}
    return tokenizer.apply_chat_template(
        messages, add_generation_prompt=True, **variables
    ).input_ids


def ask(folder, extra_body=None, grammar=None):
    with llm.Client(llm.ModelSettings(str(folder), max_tokens=8, extra_body=extra_body)) as client:
        return client.complete([llm.Prompt(TURNS, grammar=grammar)])[0]


@pytest.mark.parametrize("family", FAMILIES)
def test_chats_match_pytorch_up_to_either_end_token(torch, folders, tmp_path, family):
    chats = [[*CHAT[:2], {"role": "user", "content": f"{n} + {n}?"}] for n in range(6)]
    tokenizer, model = reference(folders[family])
    prompts = [chat_tokens(tokenizer, chat) for chat in chats]

    def replies(**options):
        whole = model.generate(torch.tensor(prompts), max_new_tokens=12, do_sample=False, **options)
        return whole[:, len(prompts[0]) :].tolist()

    # Random weights seldom end a reply, so tokens that they do write are made the end tokens.
    first, second, *_ = replies()
    ends = [first[3], next(token for token in second if token not in first[:4])]
    folder = shutil.copytree(folders[family], tmp_path / "model")
    (folder / "generation_config.json").write_text(json.dumps({"eos_token_id": ends}))
    with llm.Client(llm.ModelSettings(str(folder), max_tokens=12)) as client:
        assert client.settings.takes_turns()
        found = client.complete(chats)
    for reply, padded in zip(found, replies(eos_token_id=ends, pad_token_id=287), strict=True):
        length = next((place + 1 for place, t in enumerate(padded) if t in ends), 12)
        assert (reply.prompt_tokens, reply.reply_tokens) == (len(prompts[0]), length)
        assert reply.text == tokenizer.decode(padded[:length], skip_special_tokens=True).strip()
    assert not found[0].cut_off and not found[1].cut_off


@pytest.mark.parametrize("family", FAMILIES)
def test_likelihoods_match_pytorch_and_a_reply_ends_its_turn(torch, folders, family):
    tokenizer, model = reference(folders[family])
    text, ending = "Sum: " * 60, " é and 3" * 9
    with llm.Client(llm.ModelSettings(folders[family])) as client:
        found = client.complete([llm.Given(text, ending), llm.Prompt(TURNS, ending=ending)])
    scored = tokenizer(ending, add_special_tokens=False).input_ids
    expected = [
        (tokenizer(text).input_ids, scored),
        (chat_tokens(tokenizer, CHAT), [*scored, tokenizer.eos_token_id]),
    ]
    for reply, (prompt, tail) in zip(found, expected, strict=True):
        labels = torch.tensor([[-100] * len(prompt) + tail])
        loss = model(torch.tensor([prompt + tail]), labels=labels).loss.item()
        assert reply.log_likelihood == pytest.approx(-loss, abs=1e-4)


@pytest.mark.parametrize("temperature", [0, 1])
@pytest.mark.parametrize("family", FAMILIES)
def test_a_grammar_holds(folders, family, temperature):
    pattern = (
        r"[0-9]{2} [+*] [0-9] [.,] é"  # Llama 3's tokenizer asks to drop a space before those.
    )
    prompts = [llm.Prompt((("user", f"{n}?"),), grammar=f"start: /{pattern}/") for n in range(4)]
    with llm.Client(llm.ModelSettings(folders[family], temperature=temperature)) as client:
        for reply in client.complete(prompts):
            assert re.fullmatch(pattern, reply.text) and not reply.cut_off


def test_qwen_3_thinks_only_when_asked(torch, folders):
    tokenizer, model = reference(folders["qwen3"])
    assert tokenizer.decode(chat_tokens(tokenizer, CHAT)).endswith("<think>\n\n</think>\n\n")
    prompt = chat_tokens(tokenizer, CHAT, thinks=True)
    tokens = model.generate(torch.tensor([prompt]), max_new_tokens=8, do_sample=False)[0]
    found = ask(folders["qwen3"], THINKING)
    assert found.prompt_tokens == len(prompt) < len(chat_tokens(tokenizer, CHAT))
    expected = tokenizer.decode(tokens[len(prompt) :], skip_special_tokens=True)
    assert found.text == expected.strip()
    assert "enable_thinking" in ask(folders["qwen3"], THINKING, 'start: "1"').error


def with_template(original, tmp_path, change):
    path = Path(shutil.copytree(original, tmp_path / "model"), "tokenizer_config.json")
    settings = json.loads(path.read_text())
    path.write_text(json.dumps(settings | {"chat_template": change(settings["chat_template"])}))
    return path.parent


def test_a_template_that_always_begins_a_thought_has_the_switch_too(folders, tmp_path):
    always = with_template(folders["qwen2"], tmp_path, lambda text: text + "{{ '<think>\n' }}")
    assert ask(always).prompt_tokens == ask(folders["qwen3"]).prompt_tokens
    assert ask(always, THINKING).text.startswith("<think>\n")


def test_a_templates_refusal_fails_the_call_and_is_shown(folders, tmp_path):
    strict = with_template(folders["qwen2"], tmp_path, lambda _: "{{ raise_exception('No.') }}")
    with llm.Client(llm.ModelSettings(str(strict))) as client:
        assert "chat template refuses the request: No." in client.complete([CHAT])[0].error
