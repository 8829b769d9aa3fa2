"""A small run of each trainer, on synthetic problems and tiny models, by the command line."""

import json
import os
import subprocess
import sys
import zlib
from pathlib import Path

import published_forms
import tiny_models
import word_problems
from fake_server import say

from tabmath import data
from tabmath.networks.pretrained import Pretrained
from tabmath.promptpg import prompts

_TABLES = data.load("sample", "train")
_ANSWERS = {prompts.problem_block(p).removesuffix("\nAnswer:"): p.answer for p in _TABLES}
FLAGS = {
    "train-promptpg": [
        *("--model_config=bert", "--engine=simulated", "--data_file=tables.jsonl"),
        *("--train_number=20", "--batch_size=7", "--epochs=3"),
    ],
    "train-lbf": [
        *("--data_file=plain.jsonl", "--embedding_size=16", "--hidden_size=24"),
        *("--batch_size=14", "--min_count=1", "--epochs=3"),
    ],
    "train-seq2seq": [
        *("--model_config=t5", "--data_file=tables.jsonl", "--max_tokens=4"),
        *("--batch_size=14", "--lr=0.00005", "--epochs=3"),
    ],
}
UNNAMED = ["--data_file=solved.jsonl", "--concurrency=1"]  # With no label.
PAPER = ["--method=paper", "--max_calls=30", "--label=paper"]


def write_inputs(folder):
    """All that FLAGS name."""
    for name, problems in (("tables", _TABLES[:60]), ("plain", word_problems.generate(60))):
        lines = (json.dumps(problem.to_record()) + "\n" for problem in problems)
        (folder / f"{name}.jsonl").write_text("".join(lines))
    bert, t5 = folder / "bert", folder / "t5"
    bert.mkdir()
    tiny_models.write_bert(bert)
    t5.mkdir()
    model = Pretrained(published_forms.write_unifiedqa(t5, _TABLES), "t5")
    model.plain_tokenizer().save(str(t5 / "tokenizer.json"))  # Spares each run an import.
    for path in t5.glob("spiece.*"):
        path.unlink()


def respond(request):
    """A simulated model that is right for half of all prompts."""
    answer = _ANSWERS[request.prompt.rpartition("\n\n")[2].removesuffix("\nAnswer:")]
    return say(f"The answer is {answer}." if zlib.crc32(request.prompt.encode()) % 2 else "?")


def flags(command, url, *more):
    server = [f"--base_url={url}"] * (command == "train-promptpg")
    return [*FLAGS[command], *server, "--cache_dir=cache", *more]


def start(command, url, *more, folder=None, devices=1, **options):
    """In a process of its own, with simulated devices."""
    script = Path(__file__).parents[1] / "experiments" / f"{command.replace('-', '_')}.py"
    environment = os.environ | {"JAX_PLATFORMS": "cpu", "JAX_NUM_CPU_DEVICES": str(devices)}
    arguments = [sys.executable, script, *flags(command, url, *more)]
    return subprocess.Popen(arguments, cwd=folder, env=environment, **options)


def finish(*processes):
    try:
        assert [process.wait(900) for process in processes] == [0] * len(processes)
    finally:
        for process in processes:
            process.kill()
