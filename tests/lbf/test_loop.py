import dataclasses
from fractions import Fraction

import chex
import pytest
import word_problems

from tabmath import Problem, equations, lbf
from tabmath.lbf import accuracy, loop, steps
from tabmath.training import checkpoints, metrics

pytestmark = pytest.mark.slow

TRAIN, TUNING = word_problems.generate(60), word_problems.generate(18, seed=1)
UNSEEN = word_problems.generate(30, seed=2)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    lbf.train(TRAIN, TUNING, word_problems.settings(epochs=80), folder)
    return folder


@pytest.fixture(scope="module")
def solver(run):
    return lbf.Solver.load(run)


def test_lbf_learns_from_answers(solver):
    assert accuracy.accuracies(accuracy.attempt(solver, UNSEEN))["acc@1"] > 80


def test_the_best_epoch_on_the_tuning_part_is_kept(run, solver):
    best = max(line["acc@1"] for line in metrics.read(run))
    assert accuracy.accuracies(accuracy.attempt(solver, TUNING))["acc@1"] == best


@pytest.mark.parametrize("last_step", [2, 4, 7])
def test_a_resumed_run_ends_the_same(tmp_path, monkeypatch, last_step):
    settings, real_step = word_problems.settings(epochs=3), steps.train_step
    lbf.train(TRAIN, TUNING, settings, tmp_path / "whole")

    def failing_step(state, batch, key):
        if state.step == last_step:
            raise KeyboardInterrupt
        return real_step(state, batch, key)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop._Trainer, "seconds_between_checkpoints", 0)
        patch.setattr(steps, "train_step", failing_step)
        lbf.train(TRAIN, TUNING, settings, tmp_path / "cut")
    assert (
        checkpoints.load(tmp_path / "cut/checkpoint.safetensors")[1]["progress"]["step"]
        == last_step
    )
    lbf.train(TRAIN, TUNING, settings, tmp_path / "cut")
    whole, cut = tmp_path / "whole", tmp_path / "cut"
    chex.assert_trees_all_equal(
        *(checkpoints.load(f / "checkpoint.safetensors")[0] for f in (whole, cut))
    )
    first, second = ([line | {"seconds": 0} for line in metrics.read(f)] for f in (whole, cut))
    assert first == second


def test_defaults_suit_the_optimizer_and_the_method():
    assert lbf.TrainSettings(optimizer="adam").weight_decay < 1e-4  # It is added to the gradient.
    assert lbf.TrainSettings("lbf").buffer_size < lbf.TrainSettings().buffer_size
    assert lbf.TrainSettings(weight_decay=0).weight_decay == 0


def test_a_run_that_diverges_stops_and_says_so(tmp_path):
    with pytest.raises(ValueError, match="lr below"):
        lbf.train(TRAIN, TUNING, word_problems.settings(lr=1e38), tmp_path)


def test_another_runs_checkpoint_is_refused(run):
    changed = [dataclasses.replace(TRAIN[0], answer="1"), *TRAIN[1:]]
    with pytest.raises(ValueError, match="other settings, problems"):
        lbf.train(changed, TUNING, word_problems.settings(epochs=80), run)


def test_pretrained_lbf_starts_from_the_solver(tmp_path, solver):
    settings = word_problems.settings(method="pt_gts_lbf", epochs=1, lr=1e-9)
    chex.assert_trees_all_close(
        lbf.train(TRAIN, TUNING, settings, tmp_path, solver).params, solver.params, atol=1e-4
    )
    with pytest.raises(ValueError, match="solver to start from"):
        lbf.train(TRAIN, TUNING, settings, tmp_path)
    with pytest.raises(ValueError, match="hidden_size 24, not 8"):
        lbf.train(TRAIN, TUNING, dataclasses.replace(settings, hidden_size=8), tmp_path, solver)


def test_accuracy_is_the_share_of_all_top_trees_and_drops_no_problem(solver):
    problems = [*UNSEEN[:6], Problem("多少？", "1"), Problem("1和2", "不知道")]
    right = [
        [abs(solution.value - Fraction(problem.answer)) < 1e-4 for solution in solutions]
        for problem, solutions in zip(problems, solver.solve_many(problems[:6]), strict=False)
    ]
    expected = {f"acc@{k}": 100 * sum(sum(r[:k]) for r in right) / (8 * k) for k in (1, 3, 5)}
    assert accuracy.accuracies(accuracy.attempt(solver, problems)) == pytest.approx(expected)


def test_solutions_are_exact(solver):
    for question, answer in [
        ("10元买3本书，每本多少元？", "10/3"),
        ("每箱装0.1瓶水，3箱装多少瓶？", "0.3"),
    ]:
        solutions = solver.solve(question)
        assert solutions[0].answer == answer
        assert solutions == sorted(solutions, key=lambda solution: -solution.probability)
        assert all(equations.value(equations.parse(s.expression)) == s.value for s in solutions)
    by_zero = solver.solve("10元买0本书，每本多少元？")
    assert by_zero and all(solution.answer for solution in by_zero)
    (refusal,) = solver.solve("每本多少元？")
    assert refusal.answer is None and "no number" in refusal.reasons[0]


def test_pictures_show_the_trees_and_keep_text_as_text(run, solver):
    problem = Problem("<i>9元买3本书，每本多少元？", "3", equation="9/3")
    shown = lbf.pictures.beams({"<u>": solver, "again": solver}, problem)._repr_html_()
    assert shown.count("<svg") == 12 and "每本多少元" in shown
    assert "<i>" not in shown and "<u>" not in shown
    assert lbf.pictures.attention(solver, problem, (3, 5, 6)).html.count("<tr>") == 4
    first = 5 + len(solver.constants)
    trace = lbf.pictures.fix(
        solver, dataclasses.replace(problem, answer="30"), (0, 0, first, first + 1, first + 1)
    ).html
    assert "is 15, and should be 30" in trace and "is 12, and should be 27" in trace
    assert "9 * 3 + 3 = 30" in trace
    trees = lbf.read_buffer(run)[0]
    assert lbf.pictures.buffer(solver, TRAIN[0], trees).html.count("<svg") == 1 + len(trees)
