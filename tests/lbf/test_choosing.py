"""The default method: the search, then the marginal likelihood. It compiles one step."""

import dataclasses
import json
import random

import chex
import jax
import jax.numpy as jnp
import numpy as np
import pytest
import word_problems
from command_line import error_of

from tabmath import Problem, lbf
from tabmath.commands import cli
from tabmath.domains.arithmetic import search
from tabmath.lbf import accuracy, loop, losses

pytestmark = pytest.mark.slow

SMALL = word_problems.SMALL | {"lr": 0.02, "epochs": 50, "dropout": 0.05, "word_dropout": 0.03}
TUNING = word_problems.generate(18, seed=1)
# Simplest first, 2 + 2 and 2 * 2 are as good as each other.
AMBIGUOUS = [
    Problem("每箱装2瓶水，2箱装多少瓶？", "4"),
    Problem("小明有2个苹果，又买了2个，一共有多少个？", "4"),
]
TRAIN = [*AMBIGUOUS, *word_problems.generate(60)]


def accuracy_of(solver, problems):
    return accuracy.accuracies(accuracy.attempt(solver, problems))["acc@1"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    lbf.train(TRAIN, TUNING, lbf.TrainSettings(**SMALL), folder, cache_dir=folder)
    return folder


def test_it_learns_from_answers(run):
    assert accuracy_of(lbf.Solver.load(run), word_problems.generate(30, seed=2)) > 95


def test_the_model_chooses_among_trees_that_reach_the_answer(run):
    solver, buffer = lbf.Solver.load(run), lbf.read_buffer(run)
    texts = [[solver.read(TRAIN[place]).text(tree) for tree in buffer[place]] for place in (0, 1)]
    assert [each[0] for each in texts] == ["2 * 2", "2 + 2"]
    assert all({"2 * 2", "2 + 2"} <= set(each) for each in texts)
    assert all(solver.read(TRAIN[p]).is_reached_by(t) for p, trees in buffer.items() for t in trees)


def test_gold_equations_change_nothing(run, tmp_path):
    train, tuning = (
        [dataclasses.replace(p, equation=None) for p in part] for part in (TRAIN, TUNING)
    )
    solver = lbf.train(train, tuning, lbf.TrainSettings(**SMALL), tmp_path)
    chex.assert_trees_all_equal(solver.params, lbf.Solver.load(run).params)


def test_beams_and_fixes_fill_what_the_search_left_empty(tmp_path, monkeypatch):
    monkeypatch.setattr(search, "simplest_trees", lambda *_: [])
    solver = lbf.train(TRAIN, TUNING, lbf.TrainSettings(**SMALL), tmp_path)
    filled = {place: trees for place, trees in lbf.read_buffer(tmp_path).items() if trees}
    assert len(filled) > 30
    assert all(solver.read(TRAIN[p]).is_reached_by(t) for p, trees in filled.items() for t in trees)


def test_the_drawn_tree_follows_the_gradient_of_the_marginal_likelihood():
    scores = jnp.array([-1.0, -2.5, -jnp.inf, -1.5])
    drawn = losses.choose(jax.random.key(0), jnp.tile(scores, (20_000, 1)), doubt=2.0)
    expected = jax.grad(lambda scores: jnp.log(jnp.exp(-2.0) + jnp.exp(scores).sum()))(scores)
    np.testing.assert_allclose(drawn.mean(0), expected, atol=0.01)
    assert not losses.choose(jax.random.key(0), jnp.full((1, 3), -jnp.inf), doubt=2.0).any()


def test_sixteen_bits_give_the_same_answers_in_half_the_space(run, tmp_path):
    solver = lbf.Solver.load(run)
    solver.save(tmp_path, half=True)
    sizes = [(folder / "solver.safetensors").stat().st_size for folder in (run, tmp_path)]
    assert sizes[1] < 0.55 * sizes[0]
    ours, theirs = (each.solve_many(TUNING) for each in (solver, lbf.Solver.load(tmp_path)))
    assert [each[0].answer for each in ours] == [each[0].answer for each in theirs]


def with_new_words(count, seed):
    """Only a word that the solver has never seen says what to do."""
    draw = random.Random(seed)
    for index in range(count):
        a, b = draw.randint(500, 999), draw.randint(11, 49)
        verb, answer = [("gains", a + b), ("drops", a - b)][index % 2]
        yield Problem(f"Zed, with {a}, {verb} {b}. So?", answer)


def test_a_file_of_questions_and_answers_teaches_a_solver_new_words(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "".join(f'"{p.question}",{p.answer}\n' for p in with_new_words(70, 0))
    (tmp_path / "mine.csv").write_text("question,answer\n" + rows)
    lines = (json.dumps(p.to_record()) + "\n" for p in with_new_words(20, 1))
    (tmp_path / "more.jsonl").write_text("".join(lines))
    tiny = ["--batch_size=16", "--dropout=0", "--lr=0.01"]
    cli.run("train_lbf", ["--data_file=mine.csv", f"--ckpt={run}", "--label=a", *tiny])
    cli.run("evaluate", ["--ckpt=runs/a", "--test_file=more.jsonl", "--label=b"])
    assert json.loads((tmp_path / "runs/b/results.json").read_bytes())["acc"] == 100
    before, after = (lbf.Solver.load(folder).vocabulary.words for folder in (run, "runs/a"))
    assert after[: len(before)] == before and "gains" in after[len(before) :]
    cli.run("train_lbf", ["--flagfile=runs/a/flags.cfg"])

    assert "give --test_file" in error_of("evaluate", "--ckpt=runs/a")
    assert "training problems too" in error_of("evaluate", "--ckpt=runs/a", "--test_file=mine.csv")
    (tmp_path / "bad.csv").write_text("question,answer\nIs 1 odd?,yes\n")
    message = error_of("train_lbf", "--data_file=mine.csv", "--test_file=bad.csv")
    assert "Problem 1: The answer is not one number" in message


@pytest.mark.parametrize("method", [name for name in lbf.METHODS if name.startswith("search")])
def test_no_searching_method_needs_an_equation(tmp_path, method):
    trainer = loop._Trainer(
        AMBIGUOUS, TUNING, lbf.TrainSettings(method, **SMALL), tmp_path, None, None
    )
    assert (trainer.state.buffer.trees[:2, 0, 0] >= 0).all()


def test_a_pretrained_encoder_starts_from_its_weights_and_is_saved_whole(tiny_bert, tmp_path):
    from tabmath.domains.arithmetic.arrays import encode
    from tabmath.networks import bert_weights, pretrained

    changes = {"method": "supervised", "optimizer": "adam", "epochs": 3, "model_config": tiny_bert}
    train = [dataclasses.replace(p, equation=p.answer, question=p.answer) for p in TUNING]
    solver = lbf.train(train, train, lbf.TrainSettings(**SMALL | changes), tmp_path)
    before = bert_weights.read_params(pretrained.Pretrained(tiny_bert, "bert"))
    moved = jax.tree.map(lambda a, b: abs(a - b).max(), before, solver.params["params"]["bert"])
    assert 0 < max(jax.tree.leaves(moved)) < 0.01

    loaded = lbf.Solver.load(tmp_path)
    assert loaded.solve("ab 12 c") == solver.solve("ab 12 c")
    ids, starts = encode(loaded.read("ab 12 c").reading, loaded.vocabulary)
    tokenizer = pretrained.Pretrained(tiny_bert, "bert").tokenizer
    assert [row[0] - 1 for row in ids] == tokenizer("ab 12 c")["input_ids"] and starts == [1, 3, 5]
    assert len(encode(loaded.read("abc " * 255 + "1").reading, loaded.vocabulary).ids) == 256


def test_a_compact_solver_keeps_the_direction_of_each_change(tiny_bert, tmp_path):
    from tabmath.lbf import initialization

    settings = lbf.TrainSettings(**SMALL | {"model_config": tiny_bert})
    origin = initialization.origin(settings, settings.make_domain(), None, None)
    model = settings.make_domain().network(3, pretrained=origin.pretrained)
    before, random = origin.params["bert"], np.random.default_rng(0)
    tuned = jax.tree.map(lambda x: x + random.normal(0, 0.01, x.shape).astype("f"), before)
    tuned["words"] = before["words"]
    solver = lbf.Solver(model, {"params": {"bert": tuned}}, origin.vocabulary, settings.constants)
    solver.model_config = tiny_bert
    solver.save(tmp_path / "whole")
    solver.save(tmp_path / "compact", compact=True)
    whole, compact = (tmp_path / name / "solver.safetensors" for name in ("whole", "compact"))
    assert compact.stat().st_size < whole.stat().st_size / 4

    loaded = lbf.Solver.load(compact.parent).params["params"]["bert"]
    for old, new, kept in zip(*map(jax.tree.leaves, (before, tuned, loaded)), strict=True):
        change, kept_change = np.asarray(new - old), np.asarray(kept - old)
        assert (change * kept_change >= 0).all()
        assert (change * kept_change).sum() == pytest.approx((change**2).sum(), rel=0.01)

    # A cache gives the same weights: when it is new, in use, cut short, and of another solver.
    def through_cache():
        return lbf.Solver.load(compact.parent, tmp_path / "cache").params["params"]["bert"]

    chex.assert_trees_all_equal(loaded, through_cache(), through_cache())
    (file,) = tmp_path.glob("cache/encoders/*.npy")
    file.write_bytes(file.read_bytes()[:-100])
    chex.assert_trees_all_equal(loaded, through_cache(), through_cache())
    solver.params["params"]["bert"] = before
    solver.save(compact.parent, compact=True)
    chex.assert_trees_all_equal(before, through_cache())
