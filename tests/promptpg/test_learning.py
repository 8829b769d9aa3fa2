"""Our selector, with simulated models."""

import dataclasses
import random
import zlib

import numpy as np
import pytest
import scipy.spatial

from tabmath import Problem, llm, promptpg
from tabmath.data import sample as sample_set
from tabmath.promptpg import pairs, reranking, similarity, strategies, validation
from tabmath.training import metrics

pytestmark = pytest.mark.slow


class WordEncoder(promptpg.Encoder):
    """Stands in for a sentence encoder. Like one, it goes mostly by the table."""

    def __init__(self):
        super().__init__(lambda texts: similarity.wording(texts)[:, :64] + 0.01)

    def __call__(self, problems, prompt_format):
        return self._embed([f"{p.table} {p.question[:3]}" for p in problems])


class Simulated:
    """A client whose model is right with the chance that `rule(problem, examples)` gives."""

    settings = llm.ModelSettings("simulated", api="completions")

    def __init__(self, problems, rule):
        self.by_pid, self.rule, self.prompts = {p.pid: p for p in problems}, rule, []

    def complete(self, prompts, on_reply=None):
        self.prompts += [prompt.text for prompt in prompts]
        return [self.reply(prompt.text) for prompt in prompts]

    def reply(self, prompt):
        *examples, problem = map(self.by_pid.get, prompt.split())
        right = random.Random(prompt).random() < self.rule(problem, examples)
        return llm.Reply(f"The answer is {problem.answer}." if right else "?", False, 5, 2)


def ids(examples, problem):
    return " ".join(each.pid for each in (*examples, problem))


def kind(problem):
    return (int(problem.pid.split("-")[1]) - 1) % len(sample_set.KINDS)


def hidden_merits(problem, examples):
    """A few examples help every problem with options, a few every other, and a fifth do harm."""
    marks = [zlib.crc32(example.pid.encode()) % 20 for example in examples]
    return 0.05 if max(marks) >= 16 else 0.9 if bool(problem.choices) in marks else 0.3


@pytest.fixture
def train(sample, tmp_path):
    def run(rule, name="run", reward=None, template=ids, **changes):
        client = Simulated(sample, rule)
        settings = promptpg.TrainSettings(**{"max_calls": 500, "batch_size": 40} | changes)
        arguments = sample[:100], sample[:210], client, WordEncoder(), settings, tmp_path / name
        return promptpg.train(*arguments, template=template, reward=reward), client

    return run


def accuracy(selector, rule, problems):
    return np.mean(list(map(rule, problems, selector.select_many(problems))))


def test_with_no_calls_it_fetches_examples_that_are_solved_alike(train, sample):
    def same_kind(problem, examples):
        return kind(examples[-1]) == kind(problem)

    start, client = train(same_kind, max_calls=0)
    nearest = promptpg.Selector.nearest(start.pool, WordEncoder())
    assert not client.prompts and "starting selector stays" in str(start.check)
    assert accuracy(nearest, same_kind, sample[300:]) < 0.8
    assert accuracy(start, same_kind, sample[300:]) > 0.95


def test_with_no_solutions_it_starts_as_nearest_neighbour(sample, tmp_path):
    pool = [dataclasses.replace(problem, solution=None) for problem in sample[:60]]
    settings = promptpg.TrainSettings(prompt_format="TQ-A", max_calls=0)
    start = promptpg.train(pool, pool, Simulated(pool, None), WordEncoder(), settings, tmp_path)
    nearest = promptpg.Selector.nearest(pool, WordEncoder(), "TQ-A")
    features = WordEncoder()
    for problem in sample[300:340]:  # Ties may fall either way.
        ours, theirs = (
            scipy.spatial.distance.cdist(features([problem], ""), features(chosen, ""), "cosine")
            for chosen in (start.select(problem), nearest.select(problem))
        )
        np.testing.assert_allclose(ours, theirs, atol=1e-5)


@pytest.mark.parametrize("most_rows", [1024, 300])
def test_finds_hidden_merits_within_its_budget(train, sample, monkeypatch, most_rows):
    monkeypatch.setattr(reranking, "_MOST_ROWS", most_rows)
    selector, client = train(hidden_merits)
    nearest = promptpg.Selector.nearest(selector.pool, WordEncoder())
    unseen = sample[300:]
    assert (
        accuracy(selector, hidden_merits, unseen) > accuracy(nearest, hidden_merits, unseen) + 0.3
    )
    assert selector.check.helped and selector.check.problems == 50
    calls = len(client.prompts)
    assert calls == len(set(client.prompts)) <= 500
    assert selector.spent == {"calls": calls, "prompt_tokens": 5 * calls, "reply_tokens": 2 * calls}
    assert all(len(set(prompt.split())) == 3 for prompt in client.prompts)  # Never its own example.
    held_out = {problem.pid for problem in sample[160:210]}
    assert not held_out & {prompt.split()[-1] for prompt in client.prompts[:400]}


def test_noise_leaves_the_start(train, sample):
    def luck(problem, examples):
        """Held-out problems go the same way with any examples, so the check is never lucky."""
        return kind(problem) % 2 if problem in sample[160:210] else 0.4

    selector, _ = train(luck)
    start, _ = train(None, "start", max_calls=0)
    assert "did not help" in str(selector.check)
    assert not np.any(selector.params["reranker"]["own"])
    same = map(list.__eq__, *(each.select_many(sample[300:]) for each in (selector, start)))
    assert sum(same) > 50  # They differ only in how many solutions they were fitted on.


def test_the_start_never_fits_a_held_out_solution(sample, tmp_path):
    def start(problems, folder):
        client, settings = Simulated(problems, hidden_merits), promptpg.TrainSettings(max_calls=9)
        arguments = problems, problems + problems[:5], client, WordEncoder(), settings, folder
        return promptpg.train(*arguments, template=ids).params["resemblance"]["kernel"]

    changed = [dataclasses.replace(problem, solution="Other words.") for problem in sample[17:20]]
    ours, theirs = start(sample[:20], tmp_path / "a"), start(sample[:17] + changed, tmp_path / "b")
    np.testing.assert_array_equal(ours, theirs)


def test_no_call_is_made_that_could_not_change_the_selector(train):
    selector, client = train(hidden_merits, max_calls=8)
    assert not client.prompts and "Too few" in str(selector.check)
    assert not validation.compare([-1, -1], [1, 1]).helped
    assert validation.compare([-1] * 3, [1] * 3).helped


def test_added_examples_leave_the_others_scores_alone(train, sample):
    selector, _ = train(hidden_merits)
    before = selector.select_many(sample[300:])
    selector.add(sample[220:230])
    selector.add(sample[230:240])
    rebuilt = dataclasses.replace(selector)
    assert selector.select_many(sample[300:]) == rebuilt.select_many(sample[300:])
    for old, new in zip(before, selector.select_many(sample[300:]), strict=True):
        assert new[-1] == old[-1] or new[-1] in sample[220:240]


def test_a_reward_of_ones_own_on_any_scale(train, sample):
    def reward(problem, reply):
        return 1000 + 50 * (reply != "?")

    theirs, _ = train(hidden_merits, reward=reward)
    assert accuracy(theirs, hidden_merits, sample[300:]) > 0.7
    assert train(hidden_merits, reward=reward)[0].check == theirs.check
    with pytest.raises(ValueError, match="another reward function"):
        train(hidden_merits, reward=lambda problem, reply: len(reply))
    with pytest.raises(ValueError, match="other settings"):
        train(hidden_merits, reward=reward, template=lambda *given: f"{ids(*given)} ")
    with pytest.raises(ValueError, match="finite number, not None"):
        train(hidden_merits, "none", reward=lambda problem, reply: None)


def test_a_template_is_needed_again_after_saving(sample, tiny_bert, tmp_path):
    selector = promptpg.Selector.nearest(sample[:9], promptpg.Encoder(tiny_bert), template=ids)
    selector.save(tmp_path)
    with pytest.raises(ValueError, match="template of its own"):
        promptpg.Selector.load(tmp_path)
    loaded, problem = promptpg.Selector.load(tmp_path, template=ids), sample[20]
    assert loaded.prompt(problem) == ids(selector.select(problem), problem)


def test_a_later_pick_avoids_repeating_an_earlier_one(train, sample, monkeypatch):
    selector, _ = train(None, max_calls=0)

    def likeness():
        chosen = selector.select_many(sample[300:])
        assert all(strategies.may_show(*pair) for pair in chosen)
        vectors = (similarity.wording([each.solution for each in pair]) for pair in chosen)
        return np.mean([first @ second for first, second in vectors])

    knowing = likeness()
    monkeypatch.setattr(similarity, "REPETITION", 0)
    assert knowing < likeness()


def test_luck_passes_the_check_about_one_time_in_ten():
    rng = np.random.default_rng(0)
    for draw in (lambda: rng.choice([-1.0, 1.0], 60), lambda: rng.normal(size=20)):
        passed = np.mean([validation.compare(draw(), draw()).helped for _ in range(2000)])
        assert 0.06 < passed < 0.13
    assert validation.compare([1, None, -1, -1], [1, 1, None, 1])[:3] == (2, 0, 1)


def test_it_explores_near_a_start_that_is_good_and_keeps_its_reward(train, sample, tmp_path):
    def same_kind(problem, examples):
        return 0.05 + 0.4 * sum(kind(example) == kind(problem) for example in examples)

    selector, _ = train(same_kind)
    steps = metrics.read(tmp_path / "run")
    assert np.mean([step["reward"] for step in steps[2:]]) > 0.5  # The best is 0.7.
    assert accuracy(selector, same_kind, sample[300:]) > 0.82
    train(lambda problem, examples: 0.4, "noise")
    assert metrics.read(tmp_path / "noise")[-1]["trust"] < steps[-1]["trust"]


def test_programs_teach_the_start_what_its_encoder_cannot_see(tmp_path):
    rng = random.Random(0)

    def problem(number):
        """Only how many of the table's names it has tells how many terms its program needs."""
        names = ["".join(rng.sample("bcdfghjklm", 4)) for _ in range(5)]
        asked = names[: rng.choice([1, 2, 3])]
        words = [*asked, *("".join(rng.sample("npqrstvwxz", 4)) for _ in range(3 - len(asked)))]
        table = "\n".join(f"{name} | 1" for name in names)
        program = " + ".join(f'value("{name}")' for name in asked)
        return Problem(" ".join(words), len(asked), table, pid=str(number), program=program)

    def same_shape(problem, examples):
        return problem.answer == examples[-1].answer

    problems = [problem(number) for number in range(1300)]
    pool, test = problems[:1200], problems[1200:]
    settings = promptpg.TrainSettings(prompt_format="TQ-P", max_calls=0)
    start = promptpg.train(pool, pool, Simulated(pool, None), WordEncoder(), settings, tmp_path)
    nearest = promptpg.Selector.nearest(pool, WordEncoder(), "TQ-P")
    ours = accuracy(start, same_shape, test)
    start.params["resemblance"]["pair_weights"] = np.zeros(pairs.COUNT)
    assert ours > 0.25 + max(accuracy(each, same_shape, test) for each in (nearest, start))
