"""Programs over tables as text: printed, parsed, repaired, and held to a grammar."""

import llguidance
import pytest
import transformers
from table_trees import SHOP, read

from tabmath import Problem, answers, lbf
from tabmath.domains.tables.domain import Tables
from tabmath.domains.tables.operators import OPERATORS
from tabmath.llm.embedded import constraints
from tabmath.promptpg import programs

MENU = "pasta | $6.50\nsoup | $3\ngreen salad | $4.25\npie | $2"
DINNER = Problem("What do 5 orders of pasta and 3 of soup cost?", table=MENU)


@pytest.fixture(scope="module")
def allows(tiny_llama):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_llama)
    vocabulary = constraints.vocabulary(tokenizer, len(tokenizer), [0])

    def check(problem, program):
        constraint = constraints.Constraint(vocabulary, programs.grammar(problem))
        return constraint.accepts([*tokenizer(program)["input_ids"], 0])

    return check


@pytest.mark.parametrize(
    ("program", "answer"),
    [
        ('3 * value("Price", "Pen") + value("Price", "Mop")', "15.85"),
        ('sum("Sold")', "57"),
        ('sum("Sold", "Office")', "42"),
        ('sum("Price" * "Sold")', "162.75"),
        ('count("Sold" >= 12 and "Price" < 4)', "2"),
        ('count(3 < "Sold" <= 12)', "2"),
        ('lookup("Item", largest("Price", "Office"))', "Paper"),
        ('value("Sold", "Pen") // 7', "4"),
        ('value("Price", "Pen") * "25%"', "0.30"),
        ('10 >= value("Price", "Mop")', "no"),
        ('"dear" if mean("Price") > 5 else "cheap"', "dear"),
        ('percent_change(value("Sold", "Paper"), value("Sold", first))', "150"),
    ],
)
def test_programs_have_the_values_worked_out_by_hand(program, answer):
    assert programs.run(Problem("Well?", table=SHOP), program, repair=False).answer == answer


STOCK = """Item | Type | Added | Price | May | June
Pen | Office | 2025-03-30 | $1.20 | 30 | 36
Paper towels | Home | 2025-04-02 | $3.50 | 12 | 9
Paper | Office | 2025-04-09 | $4.00 | 12 | 20
Mop | Home | 2025-05-01 | $12.25 | 3 | 5"""


@pytest.mark.parametrize(
    ("question", "program", "answer"),
    [
        ("3 pens and a mop?", '3 * value("Price", "Pen") + value("Price", "Mop")', "15.85"),
        ("Mean of Home?", 'mean("Price", "Home")', "7.875"),
        ("Which sold least?", 'lookup("Item", smallest("June"))', "Mop"),
        ("Over 10 and under $4?", 'count("May" > 10 and "Price" < 4)', "2"),
        ("Revenue?", 'sum("Price" * "June")', "215.95"),
        ("Pens?", 'percent_change(value("May", "Pen"), value("June", "Pen"))', "20"),
        ("Which type?", 'lookup("Type", largest(sum_by("June", "Type")))', "Office"),
        ("Top 2?", 'sum("May", top("Price", 2))', "15"),
        ("After pen?", 'median("June", after(all, "Pen"))', "9"),
        ("After April 5?", 'sum("June", "Added" > "April 5")', "25"),
        ("Pen with 25% off?", 'lowered(value("Price", "Pen"), "25%")', "0.90"),
        (
            "Is $13 enough for a pen and a mop?",
            '13 >= value("Price", "Pen") + value("Price", "Mop")',
            "no",
        ),
        ("Which rose?", 'count("June" > "May")', "3"),
        ("Pen to Paper?", 'range("Price", through("Pen", "Paper"))', "2.80"),
        ("Types?", 'distinct("Type")', "2"),
        ("Which?", 'lookup("Item", last)', "Mop"),
        ("In April?", 'sum("May", "April")', "24"),
    ],
)
def test_programs_that_were_stored_earlier_keep_their_values(question, program, answer):
    ran = programs.run(Problem(question, table=STOCK), program, repair=False)
    assert (ran.expression, ran.answer) == (program, answer)


def test_a_synthetic_tree_of_any_operator_keeps_its_value_as_text():
    domain, used, same = Tables(), set(), []
    for example in domain.synthetic_examples(1500):
        if (expected := example.solution(example.gold_tree, 1)).value is not None:
            text = domain.write(example, example.gold_tree)
            same.append(domain.run(example, text, repair=False).value == expected.value)
            used |= {item for item in example.items(example.gold_tree) if isinstance(item, str)}
    # A name that stands in two columns is the exception.
    assert sum(same) > 0.99 * len(same) and len(used) > 0.75 * len(OPERATORS)


@pytest.mark.parametrize(
    "reply",
    [
        '5 * value("pasta") + 3 * value("soup")',
        '5 * value("Pasta") + 3 * value("soups")',
        "5 * value(pasta) + 3 * get('soup')",
        '5 * "pasta" + 3 * "soup"',
        'The program is round(5 * value("pasta") + 3 * value("soup"), 2).',
        '5 * value("pasta", "column 2") + 3 * total("Price", "soup")',
        '5 * value("pasta") + 3 * value("pie")',  # A row that the question does not name.
        '5 * value("pasta") + 3 * value("pasta")',
        '5 * value("pair of boots") + 3 * value("umbrella")',  # Those of an example.
        '```python\n5 * value("pasta") + 3 * value("soup',
    ],
)
def test_a_reply_is_repaired_to_the_nearest_valid_program(reply):
    ran = programs.run(DINNER, reply)
    assert (ran.answer, ran.expression) == ("41.50", '5 * value("pasta") + 3 * value("soup")')
    assert ran.steps[-1] == "$32.50 + $9.00: $41.50"


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ('abs(value("Sold", "Mop") - value("Sold", "Pen"))', "27"),
        ('sum(value("Sold", "Mop"), value("Sold", "Pen"), 1)', "34"),
        ('sum("Sold", "Mop", "Pen")', "33"),
        ('largest("Sold")', "Pen"),
    ],
)
def test_pythons_own_idioms_are_understood(reply, answer):
    assert programs.run(Problem("Of pens and mops?", table=SHOP), reply).answer == answer


def test_without_repair_a_program_is_run_as_written():
    assert programs.run(DINNER, '3 * value("pie")', repair=False).answer == "6"
    assert programs.run(DINNER, 'value("Pasta")', repair=False).answer is None


@pytest.mark.parametrize(
    ("table", "asked"), [(MENU, "steak"), ("Room | Seats\nRoom 101 | 5\nRoom 102 | 9", "Room 103")]
)
def test_a_row_that_the_table_lacks_is_never_another_row(table, asked):
    ran = programs.run(Problem(f"What about {asked}?", table=table), f'value("{asked}")')
    assert ran.answer is None and ran.steps[-1] == f"The table has no {asked!r}."


def test_a_row_that_the_question_calls_otherwise_stays():
    problem = Problem("What does the dessert cost?", table=MENU)
    assert programs.run(problem, 'value("pie")').answer == "2"


def test_a_result_must_be_a_choice_and_the_answer_is_never_read():
    asked = {"question": "Which is cheaper, pasta or soup?", "choices": ["pasta", "soup"]}
    for answer in ("pasta", "soup", None):
        problem = Problem(**asked, answer=answer, table=f"Dish | Price\n{MENU}")
        assert programs.run(problem, 'lookup("Dish", smallest("Price"))').answer == "soup"


def test_the_grammar_allows_only_the_right_types_and_what_is_mentioned(allows):
    assert allows(DINNER, '5 * value("pasta") + 3 * value("soup")')
    for other in ('value("pie")', '4 * value("soup")', '5 * "soup"', "5 > 3", "5" + " + 5" * 9):
        assert not allows(DINNER, other)
    enough = Problem("Is $7 enough for soup?", table=MENU, choices=["yes", "no"])
    assert allows(enough, '7 >= value("soup")') and not allows(enough, 'value("soup")')
    plain = Problem("A dozen pens cost $6. What do 2.5 cost?")
    assert allows(plain, "(6 / 12) * 2.5") and not allows(plain, "6 * 9")


@pytest.mark.parametrize(
    "table", ["Name | Pet\nAnn | cat", 'He said "no" | 3\\4\n% {a} | 5', "名 | 数\n甲 | 2", "3"]
)
def test_any_table_has_a_valid_grammar_or_none(table):
    grammar = programs.grammar(Problem('Who is "Ann", or 甲?', table=table))
    assert grammar is None or not llguidance.LLMatcher.validate_grammar(grammar)


def test_the_search_gives_a_pool_programs_that_its_grammars_allow(sample, allows, tmp_path):
    pool = lbf.with_programs(sample[:160], cache_dir=tmp_path)
    for example in pool:
        found = programs.run(example, example.program).answer
        assert answers.is_correct(found, example.answer, example.choices)
    assert sum(allows(example, example.program) for example in pool) >= 157
    assert [example.pid for example in pool] == [example.pid for example in sample[:160]]


def test_a_season_in_a_question_is_quoted_since_python_has_no_such_number():
    example = read("Goals in 2008/09?", "Season | Goals\n2008/09 | 3\n2009/10 | 5")
    assert "2008/09" in Tables().grammar(example)
