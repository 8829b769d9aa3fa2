import random

import pytest

from tabmath import Problem, equations, lbf
from tabmath.domains.arithmetic import alterations, patterns
from tabmath.domains.arithmetic.signs import Judge

STORIES = [
    Problem("Ann has 15 apples. She eats 4 apples. How many apples are left?", "11"),
    Problem("A farm keeps 2 1/2 tons of hay. It buys 3 tons. How much hay is there?", "5.5"),
    Problem("Bob read 30 pages. Kim read 12 pages. How many pages did Bob and Kim read?", "42"),
    Problem("A bus has 40 seats. 25% of them are free. How many seats are free?", "10"),
]


def signs(question, equation):
    answer = equations.number_text(equations.value(equations.parse(equation)))
    example = lbf.Example.read(Problem(question, answer, equation=equation), ["1"])
    judge = Judge(example, example.reading.words)
    return judge.of_question() | judge.of_tree(example.solution(example.gold_tree, 1))


FRUIT = "Ann has 9 apples and 7 oranges. She buys 4 apples. How many apples does she have?"
HOLDERS = "Ann has 9 figs. Bob has 7 figs. Cy has 4 figs. How many figs do Ann and Cy have?"


@pytest.mark.parametrize(
    ("sign", "question", "fitting", "unfitting"),
    [
        ("other thing summed", FRUIT, "9+4", "9+7"),
        ("asked thing left out", FRUIT, "9+4", "9+7"),
        ("number reused", FRUIT, "9+4", "9+9"),
        ("nearer left out", HOLDERS, "9+4", "9+7"),
        ("part of a thing", HOLDERS, "9+4", "9/4"),
        ("negative step", HOLDERS, "9+7-4", "4-7+9"),
        ("unheeded", "一本书有90页，看了30页，还剩多少页？", "90-30", "90+30"),
    ],
)
def test_a_sign_tells_a_tree_that_does_not_fit(sign, question, fitting, unfitting):
    assert sign in signs(question, unfitting) and sign not in signs(question, fitting)


@pytest.mark.parametrize(
    ("story", "told", "untold"),
    [
        ("Ann has 9 cherries and buys 4. How many {} has she?", "cherry", "pears"),
        ("果园有9棵桃树，又种了4棵。{}有多少？", "桃树", "汽车"),
    ],
)
def test_a_question_about_what_the_story_lacks_is_noticed(story, told, untold):
    assert "nothing told" in signs(story.format(untold), "9+4")
    assert "nothing told" not in signs(story.format(told), "9+4")


@pytest.mark.parametrize(
    ("story", "told", "untold"),
    [
        ("Ann has 9 figs and buys 4 figs. How many figs does {} have?", "Ann", "Bob"),
        ("小明有9本书，又买了4本书。{}有多少本书？", "小明", "小红"),
    ],
)
def test_so_is_one_about_someone_else(story, told, untold):
    assert "untold subject" in signs(story.format(untold), "9+4")
    assert "untold subject" not in signs(story.format(told), "9+4")


def test_the_steps_are_true_and_end_in_the_answer():
    example, draw = lbf.Example.read(Problem("From 3/4, -2, 0.5 and 20%?"), ["1"]), random.Random(0)

    def tree(depth):
        if not depth or draw.random() < 0.2:
            return (draw.randrange(5, 10),)
        return (draw.randrange(4), *tree(depth - 1), *tree(depth - 1))

    solutions = [example.solution(tree(3), 1) for _ in range(200)]
    assert sum(bool(each.steps) for each in solutions) > 100
    for solution in (each for each in solutions if each.steps):
        for step in solution.steps:  # Python itself is the reference.
            sum_, result = step.replace("20%", "0.2").split(": ")
            assert eval(sum_) == pytest.approx(eval(result))
        assert result == solution.answer and len(solution.steps) == len(solution.tree) // 2


def test_a_copy_with_other_names_and_numbers_is_not_novel():
    training = [
        Problem("Joan found 70 seashells on the beach. She gave Sam 27. How many are left?"),
        Problem("一本书有240页，已经看了35%，还剩多少页没有看？"),
    ]
    copies = [
        Problem("Tom found 8.5 seashells on the beach. She gave Ann 3. How many are left?"),
        Problem("一本故事书有90页，已经看了(1/3)，还剩多少页没有看？"),
    ]
    new = [STORIES[0], Problem("一辆汽车3小时行驶240千米，每小时行多少千米？")]
    assert patterns.novel(copies + new, training) == new
    assert patterns.novel(copies, []) == copies and patterns.novel([], training) == []


def test_an_altered_problem_keeps_its_numbers_and_answer_or_asks_for_something_absent():
    altered = alterations.of(STORIES * 40)
    assert altered == alterations.of(STORIES * 40)
    assert {each.answer is None for each in altered} == {True, False}
    by_answer = {each.answer: lbf.Example.read(each, ()) for each in STORIES}
    for example in (lbf.Example.read(each, ()) for each in altered):
        if original := by_answer.get(example.problem.answer):
            ours, theirs = ({x.value for x in each.operands} for each in (example, original))
            assert theirs < ours and len(ours - theirs) == 1
        else:
            assert Judge(example, ()).story.untold
