"""Our T5 and BART beside PyTorch's."""

import dataclasses

import chex
import jax
import numpy as np
import optax
import pytest
import sentencepiece
import tokenizers
import transformers

from tabmath import seq2seq
from tabmath.networks.encoder_decoder import EncoderDecoder
from tabmath.seq2seq.batches import Batches
from tabmath.training import devices

REAL = ["google-t5/t5-small", "google/flan-t5-small", "facebook/bart-base"]


def both(name):
    theirs = transformers.AutoModelForSeq2SeqLM.from_pretrained(name)
    return seq2seq.Model.pretrained(name), theirs.eval()


def one_batch(model, problems, parts=1):
    sources = [each.tokens for each in model.read(problems)]
    labels = [model.tokenizer.encode(problem.solution).ids for problem in problems]
    batches = Batches(sources, labels, model.rules.start_token, len(problems), parts)
    rows = batches.plan(np.random.default_rng(0))[0]
    return batches.lay_out(rows), [[(sources[i], labels[i]) for i in row] for row in rows]


@pytest.mark.parametrize("name", ["unifiedqa", "tapex", *REAL])
@pytest.mark.slow
def test_logits_and_outputs_match_pytorch(torch, tiny_seq2seq, sample, name):
    ours, theirs = both(tiny_seq2seq.get(name, name))
    problems = sample[:4] if name in REAL else sample[:40]
    batch, rows = one_batch(ours, problems[:4])
    source, target = jax.tree.map(lambda array: array[0], (batch.source, batch.target))
    logits = jax.jit(EncoderDecoder(ours.config).apply)({"params": ours.params}, source, target)
    assert max(map(len, rows)) > 1
    for row, segments, found in zip(rows, target.segments, np.asarray(logits), strict=False):
        for segment, (tokens, labels) in enumerate(row, 1):
            with torch.no_grad():
                expected = theirs(torch.tensor([tokens]), labels=torch.tensor([labels])).logits[0]
            np.testing.assert_allclose(found[segments == segment], expected, atol=2e-3)

    sources, limit = [each.tokens for each in ours.read(problems)], 10 if name in REAL else 14
    for beams in (1, 4):
        options = {"num_beams": beams, "max_new_tokens": limit}
        options |= {"early_stopping": True} if ours.config.is_t5 and beams > 1 else {}
        expected = [theirs.generate(torch.tensor([s]), **options)[0, 1:].tolist() for s in sources]
        assert ours.generate(sources, beams, limit) == expected
        assert len(set(map(tuple, expected))) > 1


@pytest.mark.slow
def test_a_step_compiled_for_large_products_is_the_same_step(tiny_seq2seq, sample):
    model = seq2seq.Model.pretrained(tiny_seq2seq["unifiedqa"])
    batch, _ = one_batch(model, sample[:32])
    assert batch.has_large_products and not one_batch(model, sample[:1])[0].has_large_products
    descent = optax.sgd(0.1)

    def stepped(large_products):
        state = seq2seq.init(model.config, model.params, optimizer=descent)
        state, _ = devices.on_all(
            seq2seq.train_step, state, batch, jax.random.key(0), large_products
        )
        return state.params

    chex.assert_trees_all_close(stepped(True), stepped(False), atol=1e-4)


@pytest.mark.parametrize(("name", "parts"), [("unifiedqa", 1), ("tapex", 2)])
@pytest.mark.slow
def test_steps_match_pytorchs_adamw(torch, tiny_seq2seq, sample, name, parts):
    ours, theirs = both(tiny_seq2seq[name])
    still = dataclasses.replace(ours.config, dropout=0, attention_dropout=0, mlp_dropout=0)
    state = seq2seq.init(still, ours.params, 1e-3)
    optimizer = torch.optim.AdamW(theirs.parameters(), 1e-3)
    batch, rows = one_batch(ours, sample[:9], parts)
    pairs = [(torch.tensor([s]), torch.tensor([labels])) for row in rows for s, labels in row]
    for step in range(4):
        state, measured = seq2seq.train_step(state, batch, jax.random.key(step))
        total = sum(theirs(source, labels=labels).loss * labels.numel() for source, labels in pairs)
        loss = total / sum(labels.numel() for _, labels in pairs)
        assert measured["loss"] == pytest.approx(loss.item(), rel=1e-4)
        assert measured["problems"] == len(pairs)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()


def test_tokenizers_match_their_files(tiny_seq2seq, sample):
    t5, bart = (seq2seq.Model.pretrained(folder) for folder in tiny_seq2seq.values())
    pieces = sentencepiece.SentencePieceProcessor(f"{t5.name}/spiece.model")
    pairs = tokenizers.ByteLevelBPETokenizer(f"{bart.name}/vocab.json", f"{bart.name}/merges.txt")
    for given in t5.read(sample[:20]):
        assert given.tokens == [*pieces.encode(given.text), 1]
    for given in bart.read(sample[:20]):
        assert given.tokens == [0, *pairs.encode(f" {given.text}").ids, 2]
