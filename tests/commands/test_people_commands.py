"""WikiTableQuestions and TAT-QA in each command."""

import json
from pathlib import Path

import people_tables
import pytest
from fake_server import say

from tabmath import data
from tabmath.commands import cli

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("dataset", ["wtq", "tatqa"])]


@pytest.fixture
def flags(dataset, tmp_path, monkeypatch):
    monkeypatch.chdir(people_tables.write(tmp_path))
    return [f"--dataset={dataset}", "--data_root=.", "--cache_dir=cache"]


@pytest.fixture
def asking(dataset, flags, server):
    """The model is always right, in its own words."""
    parts = [data.load(dataset, split, ".") for split in ("train", "valid", "test")]
    known = {f"{p.table}\nQuestion: {p.question}": p.answer for part in parts for p in part}

    def respond(request):
        prompt = request.prompt.removesuffix("\nAnswer:")
        answer = next(a for text, a in known.items() if prompt.endswith(text.strip()))
        return say(
            f"The answer is {' and '.join(answer.split(' | ')[::-1])}.".replace(" teams", "")
        )

    server.respond = respond
    return [*flags, f"--base_url={server.url}", "--engine=mine", "--label=run"]


def results(label="run"):
    assert Path(f"runs/{label}/report.html").is_file()
    return json.loads(Path(f"runs/{label}/results.json").read_bytes())


def test_stats(flags, capsys):
    cli.run("stats", flags)
    assert "Rows in a table" in capsys.readouterr().out


def test_evaluate_judges_by_the_rule(asking, capsys):
    cli.run("evaluate", [*asking, "--strategy=random", "--test_split=valid"])
    assert results()["acc"] == 100
    cli.run("evaluate", ["--results=runs/run"])
    assert "we accept 0 more and refuse 0 others" in capsys.readouterr().out


def test_train_promptpg(asking, tiny_bert):
    sizes = ["--cand_number=3", "--train_number=4", "--batch_size=2", "--epochs=1"]
    sizes.append("--test_number=4")
    cli.run("train_promptpg", [*asking, *sizes, f"--model_config={tiny_bert}"])
    assert results()["acc"] == 100


def test_sweep(asking, capsys):
    grid = ["--command=evaluate", "--grid=shot_number=1,2", "--seeds=1"]
    cli.run("sweep", [*asking, *grid, "--strategy=random"])
    assert "100.0" in capsys.readouterr().out


def test_train_seq2seq(flags, tiny_seq2seq):
    model = [f"--model_config={tiny_seq2seq['tapex']}", "--epochs=1", "--max_tokens=4"]
    cli.run("train_seq2seq", [*flags, *model, "--label=run"])
    assert results()["count"] == 4


def test_train_lbf(dataset, flags):
    asked = {"question": "Who is the captain?", "table": "Team | Wins\nOwls | 3", "answer": None}
    Path("none.jsonl").write_text(json.dumps(asked))
    other = "tatqa" if dataset == "wtq" else "wtq"
    more = [f"--more_datasets={other}", "--more_tuning=none.jsonl", "--label=run"]
    cli.run("train_lbf", [*flags, *more, "--hidden_size=16", "--embedding_size=16", "--epochs=1"])
    assert results()["count"] == 4
