import collections
import random
import re
from fractions import Fraction

import pytest
import sympy

from tabmath import Problem, equations, numerals
from tabmath.data import stories
from tabmath.data.stories import algebra, english, outlines, problems
from tabmath.data.stories.story import Story
from tabmath.domains.arithmetic.examples import Example

PLOTS = {plot.title: plot for plot in outlines.plots()}


def drawn(title, count):
    draw = random.Random(0)
    return [each for _ in range(count) for each in problems.about(Story(PLOTS[title], draw))]


def numbers(text):
    return [each.value for each in numerals.find_numbers(text)]


def test_a_seed_settles_the_problems():
    assert stories.generate(200, seed=1) == stories.generate(200, seed=1) != stories.generate(200)
    assert len({problem.pid for problem in stories.generate(205)}) == 205
    assert stories.generate(0) == []


@pytest.mark.parametrize("title", PLOTS)
def test_every_plot_gives_clean_text_whose_equation_the_reader_can_follow(title):
    found = drawn(title, 25)
    assert found
    for text, answer, equation in found:
        assert re.fullmatch(r"[A-Z\d$][\w .,?$'-]+[?.]", text), text
        example = Example.read(Problem(text, answer, equation=equation), ["1", "100"])
        values = [slot.value for slot in example.reading.slots]
        assert example.gold_tree and example.answer > 0, text
        assert len(set(values)) == len(values), text


def test_many_problems_hold_a_number_that_does_not_matter():
    spare = [
        len(numbers(each.question)) > len(set(re.findall(r"[\d.]+", each.equation)))
        for each in stories.generate(1000)
    ]
    assert 0.4 < sum(spare) / len(spare) < 0.65


def test_the_questions_about_a_story_have_different_answers():
    draw, sizes = random.Random(0), collections.Counter()
    for plot in PLOTS.values():
        answers = [answer for _, answer, _ in problems.about(Story(plot, draw))]
        assert len(set(answers)) == len(answers)
        sizes[len(answers) > 1] += 1
    assert sizes[True] > 30


def test_derivations_agree_with_sympy():
    relations = [
        algebra.Relation("*", ("bought", "boxes", "each"), (-1, 1, 1)),
        algebra.Relation("+", ("end", "start", "bought", "lost"), (-1, 1, 1, -1)),
    ]
    symbols = bought, boxes, each, end, start, lost = sympy.symbols(
        "bought boxes each end start lost"
    )
    system, draw = [boxes * each - bought, start + bought - lost - end], random.Random(0)
    for _ in range(15):
        names = algebra.independent(draw.sample([str(s) for s in symbols], 6), relations)
        told = {name: str(draw.randint(2, 999)) for name in names}
        known = [sympy.Symbol(name) - int(value) for name, value in told.items()]
        (solution,) = sympy.solve(system + known, symbols, dict=True)
        derived = algebra.derive(told, relations)
        for symbol, value in solution.items():
            equation = equations.parse(derived[str(symbol)].equation)
            assert equations.value(equation) == Fraction(str(value))


def test_a_comparison_is_answered_as_its_words_say():
    checked = 0
    for text, answer, _ in drawn("kinds in a place", 400):
        asked = re.search(r"many (more|fewer|less) (\w+) than (\w+)", text)
        counts = (
            [re.findall(rf"(\d+) {noun}\b", text) for noun in asked.groups()[1:]] if asked else []
        )
        has_one_place = (
            len(set(re.findall(r"(?i)\b(?:in|on|at|by) (?:the )?(\w+)", text)) - {"all", "total"})
            == 1
        )
        if has_one_place and text.count(" than ") == 1 and [len(each) for each in counts] == [1, 1]:
            difference = int(counts[0][0]) - int(counts[1][0])
            assert int(answer) == (difference if asked[1] == "more" else -difference), text
            checked += 1
    assert checked > 30


def test_a_bank_balance_is_answered_as_its_words_say():
    checked = 0
    for text, answer, _ in drawn("a bank account", 400):
        moves = re.findall(r"(had|put in|added|deposited|took out|withdrew) \$?([\d.]*\d)", text)
        asks_balance = re.search(r"\. How [\w ]+ have in[\w ]+ now\?", text)
        if asks_balance and text.count(" had ") == 1 and len(moves) == len(numbers(text)) > 1:
            signs = [-1 if verb in ("took out", "withdrew") else 1 for verb, _ in moves]
            amounts = [sign * Fraction(move[1]) for sign, move in zip(signs, moves, strict=True)]
            assert sum(amounts) == Fraction(answer), text
            checked += 1
    assert checked > 10


def test_a_pronoun_stands_only_for_the_last_subject():
    texts = {
        english.polish("@«fAnn» met «fEva». @«fAnn» ate a apple.", random.Random(seed))
        for seed in range(20)
    }
    assert texts == {"Ann met Eva. Ann ate an apple."}


def variations(text, count=200):
    draw, problem = random.Random(0), Problem(text, "2", equation="5-3", solution="5 - 3 = 2")
    return [each for _ in range(count) if (each := stories.vary(problem, draw))]


@pytest.mark.parametrize(
    "text",
    [
        "Ann has 5 apples. She eats 3 of them. How many apples does she have left?",
        "ann has 5 apples . if she eats 3 of them how many apples does she have left ?",
    ],
)
def test_variations_keep_the_answer_the_numbers_and_the_style(text):
    found = variations(text)
    assert len({each.question for each in found}) > 100
    assert {len(numbers(each.question)) for each in found} == {2, 3, 4}
    for each in found:
        assert (each.answer, each.equation, each.solution) == ("2", None, None)
        values = numbers(each.question)
        assert {5, 3} <= set(values) and len(set(values)) == len(values)
        assert each.question.islower() == text.islower()
        # The thing asked for is the one of which there were 5, and "them" comes right after it.
        thing = re.search(r"(?i)how many (\w+)", each.question)[1]
        assert re.search(rf"5 {thing}\D+3 of them", each.question), each.question


@pytest.mark.parametrize(
    "text",
    [
        "Ann has 5 apples. Bob has 3 pears. How many fruits do they have?",
        "Ann picked 3 apples. Bob picked the rest of the 5 apples. How many apples did Bob pick?",
        "Ann has 5 apples. Each fruit costs $3. How much are they worth?",
    ],
)
def test_nothing_is_added_where_it_could_count(text):
    found = variations(text)
    assert found and all(len(numbers(each.question)) == 2 for each in found)


def test_a_problem_that_no_change_fits_has_no_variation():
    assert variations("Add 5 to 3.") == []
