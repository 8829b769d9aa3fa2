"""What an earlier version stored must open whole. fixtures/write.py wrote the archives."""

import dataclasses
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from tabmath import data, formats, lbf, llm, promptpg, seq2seq
from tabmath.commands import cli
from tabmath.data import own
from tabmath.llm.prompts import as_prompt
from tabmath.llm.server import Server
from tabmath.promptpg import similarity
from tabmath.training import checkpoints, migration


@pytest.fixture(params=range(1, formats.VERSION + 1), autouse=True)
def stored(request, tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).parent / f"fixtures/format{request.param}.zip", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Server, "call", None)  # Every reply must come from the cache.


def outputs(command, name):
    rows = json.loads(Path("runs", command, "results.json").read_bytes())["results"]
    return {pid: row[name] for pid, row in rows.items()}


def server_url():
    return json.loads(Path("runs/train-promptpg/run.json").read_bytes())["settings"]["base_url"]


@pytest.mark.parametrize("command", ["train-promptpg", "train-lbf", "train-seq2seq"])
def test_a_run_resumes_from_its_checkpoint_and_cache(command):
    folder, expected = Path("runs", command), outputs(command, "prediction")
    trained = (folder / "metrics.jsonl").read_bytes()
    (folder / "results.json").unlink()
    cli.run(command, [f"--flagfile={folder}/flags.cfg"])
    assert outputs(command, "prediction") == expected
    assert (folder / "metrics.jsonl").read_bytes() == trained


@pytest.mark.parametrize("training_seed", [0, 1, 3])
@pytest.mark.parametrize("model_seed", [0, 1])
def test_each_former_default_seed_resumes_by_itself(training_seed, model_seed):
    def train(model, **seed):
        tables = own.read("tables.jsonl")
        settings = promptpg.TrainSettings("paper", embedding_size=8, max_calls=0, **seed)
        with llm.Client(model, cache_dir="cache") as client:
            encoder = promptpg.Encoder("bert", "cache")
            promptpg.train(tables[:4], tables[4:8], client, encoder, settings, "run")

    model = llm.ModelSettings("simulated", server_url())
    train(dataclasses.replace(model, seed=model_seed), seed=training_seed)
    train(model, **({"seed": training_seed} if training_seed != migration.FORMER_SEED else {}))
    with pytest.raises(ValueError, match="other settings"):
        train(model, seed=4)


@pytest.mark.parametrize("stored", [1], indirect=True)
def test_scoring_a_stored_selector_keeps_its_folders_name():
    run = "runs/train-promptpg"
    arrays, metadata = checkpoints.load(path := Path(run, formats.SELECTOR_FILE))
    checkpoints.save(path, arrays, metadata | {"model_config": "bert"})  # Its encoder has moved.
    cli.run("evaluate", [f"--ckpt={run}", "--cache_dir=cache"])
    assert [path.name for path in Path("runs").glob("evaluate-*")] == ["evaluate-6986dd1c"]


@pytest.mark.parametrize("stored", [1], indirect=True)
def test_rescoring_stored_results_keeps_its_folders_name():
    cli.run("evaluate", ["--results=runs/train-promptpg"])
    assert [path.name for path in Path("runs").glob("evaluate-*")] == ["evaluate-96af8ac5"]


def test_the_trained_models_give_what_they_gave():
    tables, plain = ({p.pid: p for p in own.read(f"{n}.jsonl")} for n in ("tables", "plain"))
    selector = promptpg.Selector.load("runs/train-promptpg", model_config="bert")
    for pid, prompt in outputs("train-promptpg", "prompt").items():
        write = selector.messages if selector.chat_turns else selector.prompt
        assert as_prompt(write(tables[pid])).text == prompt
    solver, beams = lbf.Solver.load("runs/train-lbf"), outputs("train-lbf", "beam")
    found = solver.search([solver.read(plain[pid]) for pid in beams])
    assert [beam[0].expression for beam in found] == [b[0]["expression"] for b in beams.values()]
    model, texts = seq2seq.Model.load("runs/train-seq2seq"), outputs("train-seq2seq", "output")
    assert [a.text for a in model.answer([tables[pid] for pid in texts], 4, 4)] == [*texts.values()]


@pytest.mark.parametrize("stored", [1], indirect=True)
def test_a_selector_with_a_former_correction_picks_by_its_former_scores():
    path, rng = Path("runs/train-promptpg", formats.SELECTOR_FILE), np.random.default_rng(0)
    arrays, metadata = checkpoints.load(path)
    start, weights = arrays["params"]["resemblance"], arrays["params"]["correction"]
    weights |= {name: rng.normal(0, 0.1, w.shape).astype("f") for name, w in weights.items()}
    checkpoints.save(path, arrays, metadata)
    selector = promptpg.Selector.load(path.parent, model_config="bert")
    asked = data.load("sample", "test")[:30]
    queries = similarity.queries(start, asked, selector.encoder(asked, "TQ-SA"))
    keys = similarity.keys(start, selector.pool, selector.pool_features, "TQ-SA")
    effects = (keys @ weights["shared"] + weights["own"]) / 0.06
    scores = queries @ keys.T + similarity.traits(start, queries) @ effects.T
    assert [picks[0] for picks in selector.places(asked)] == scores.argmax(1).tolist()
