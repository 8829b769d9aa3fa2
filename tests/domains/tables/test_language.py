"""The operators against pandas, and the search against trees that are known to be right."""

import random

import pandas as pd
import pytest
from table_trees import SHOP, names, read, shown, tree

from tabmath import Problem
from tabmath.domains.tables import labels, language, operators, search, synthetic
from tabmath.domains.tables.language import Language
from tabmath.problems import ROUNDED

BY_PANDAS = {
    "total A all": lambda f: f.A.sum(),
    "mean A where> B 20": lambda f: f.A[f.B > 20].mean(),
    "median A Red": lambda f: f.A[f.Kind == "Red"].median(),
    "range B except all Red": lambda f: f.B[f.Kind != "Red"].agg(lambda b: b.max() - b.min()),
    "count Red where<= A 20": lambda f: ((f.Kind == "Red") & (f.A <= 20)).sum(),
    "count all or where< A 20 exceeds A B": lambda f: ((f.A < 20) | (f.A > f.B)).sum(),
    "count all where>= A mean A all": lambda f: (f.A.mean() <= f.A).sum(),
    "total each* A B all": lambda f: f.A @ f.B,
    "max each/ A B all": lambda f: (f.A / f.B).max(),
    "growth total A all total B all": lambda f: 100 * (f.B.sum() / f.A.sum() - 1),
    "min A top A 3": lambda f: f.A.nlargest(3).min(),
    "total B through first last": lambda f: f.B.sum(),
    "total A after all first": lambda f: f.A[1:].sum(),
    "max totalby A Kind all": lambda f: f.groupby("Kind").A.sum().max(),
    "min meanby B Kind all": lambda f: f.groupby("Kind").B.mean().min(),
    "max rowtotals all": lambda f: (f.A + f.B).max(),
    "min columntotals all": lambda f: f[["A", "B"]].sum().min(),
    "distinct Kind all": lambda f: f.Kind.nunique(),
    "cell Name largest A Red": lambda f: f.Name[f.A[f.Kind == "Red"].idxmax()],
    "cell Name smallest distance A 20.2 all": lambda f: f.Name[(f.A - 20.2).abs().idxmin()],
}


@pytest.mark.parametrize("seed", range(8))
def test_trees_agree_with_pandas(seed):
    draw, count = random.Random(seed), 8 + 5 * seed
    frame = pd.DataFrame({"Name": [f"N{row}" for row in range(count)]})
    frame["Kind"] = ["Red", "Blue", *draw.choices(["Red", "Blue", "Tan"], k=count - 2)]
    frame["A"], frame["B"] = draw.sample(range(1, 60), count), draw.sample(range(1, 60), count)
    example = read("Red, 20, 3 or 20.2?", frame)
    for written, reference in BY_PANDAS.items():
        ours = example.value(tree(example, *written.split()))
        ours = ours if isinstance(ours, str) else pytest.approx(float(ours.value))
        assert ours == reference(frame), written


def test_a_row_is_a_line_too():
    times = "Mill | 9:00 A.M. | 11:45 P.M.\nPort | 10:15 A.M. | 12:30 A.M."
    asked = "From Mill at 11.45 P.M. to Port?"
    arrival = ("total", "Port", "where=", "Mill", "11.45 P.M.")
    assert shown(asked, times, *arrival) == "12:30 A.M."
    assert shown(asked, times, "-", *arrival, "11.45 P.M.") == "45 minutes"
    sales = "Shop | May | June\nNorth | 1 | 2"
    assert shown("North?", sales, "cell", "headers", "largest", "North", "all") == "June"


def explain(example, tree):
    return example.solution(tree, 1)


def random_tree(draw, example, wanted, depth):
    fitting = [name for name, each in operators.OPERATORS.items() if each.result & wanted]
    leaves = [
        t
        for t, leaf in enumerate(example.leaves, example.language.first_leaf)
        if leaf.types & wanted
    ]
    if leaves and (not fitting or depth <= 0 or draw.random() < 0.3):
        return (draw.choice(leaves),)
    operator = operators.OPERATORS[name := draw.choice(fitting)]
    sides = operator.left, operator.right
    left, right = (random_tree(draw, example, side, depth - 1) for side in sides)
    return (example.language.tokens[name], *left, *right)


def test_every_well_typed_tree_runs_and_is_explained():
    draw, valued = random.Random(0), 0
    for example in synthetic.generate(300, Language(("up/down",))):
        for _ in range(15 * bool(example.reading.grid.measures)):
            made = random_tree(draw, example, operators.ANSWER, 3)
            explained, value = explain(example, made), example.value(made)
            traced = language.as_answer(example.tracer.run(example.items(made)).result)
            assert example.as_asked(traced) == value
            assert explained.expression and (explained.steps or len(made) == 1)
            valued += bool(explained.shown)
    assert valued > 1000


def test_steps_and_cells():
    example = read("Mean price of those that sold over 10?")
    explained = explain(example, tree(example, "mean", "Price", "where>", "Sold", "10"))
    assert explained.steps == (
        "Those where Sold is above 10: Pen, Paper towels, Paper",
        "The mean of Price for those of step 1 (1.20, 3.50, 4): $2.90",
    )
    assert explained.cells == ((1, 2), (1, 3), (2, 2), (2, 3), (3, 2), (3, 3))


def test_a_count_shows_the_rows_that_it_counts():
    example = read("How many are Home?")
    assert explain(example, tree(example, "count", "all", "Home")).cells == (
        (2, 0),
        (4, 0),
    )


def test_options_narrow_the_answer():
    options = ["men's vault event", "women's vault event", "rings event"]
    example = read("?", choices=options)
    assert [example.option(text) for text in ("men's vault", "Rings", "floor")] == [
        *options[::2],
        None,
    ]


@pytest.mark.parametrize(
    ("question", "answer", "wanted"),
    [
        ("3 pens and a mop?", "15.85", "+ * 3 total Price Pen total Price Mop"),
        ("Which sold least?", "Mop", "cell Item smallest Sold all"),
        ("Mean price of Home?", "7.875", "mean Price Home"),
        ("Is $13 enough for a pen and a mop?", "no", ">= $13 + total Price Pen total Price Mop"),
        ("Pen less Mop sold, over 8?", "3.375", "/ - total Sold Pen total Sold Mop 8"),
    ],
)
def test_the_search_finds_the_tree(question, answer, wanted):
    example = read(question, SHOP, answer)
    found = [each for each, _ in search.simplest_trees(example)]
    assert wanted.split() in [names(example, each) for each in found]
    assert all(map(example.is_reached_by, found))


def test_shapes_that_explain_other_problems_win(tmp_path):
    draw, problems = random.Random(0), []
    for _ in range(40):
        wanted, made = draw.sample(range(100), 2)
        table = f"Price | Wanted | Made\n$5 | {wanted} | {made}\n$6 | {draw.randrange(99)} | 50"
        problems.append(Problem("At $5, which?", "short" if wanted > made else "spare", table))
    pairs = labels.gather(problems)
    assert pairs == ("short/spare", "spare/short")
    examples = [read(each.question, each.table, each.answer, pairs) for each in problems]
    for example, trees in zip(examples, search.search_all(examples, 8, tmp_path), strict=True):
        assert trees
        for each in trees:
            assert names(example, each)[2:8] == ["total", "Wanted", "$5", "total", "Made", "$5"]


def test_ones_own_answers_are_matched_whole():
    for answer, right in [("pen", True), ("Pen, Mop", False), ("not Pen", False)]:
        assert read("?", answer=answer, ans_type=ROUNDED).is_answer("Pen") == right
    assert read("?", answer="Yes", choices=["yes", "no"]).is_answer("yes")


@pytest.mark.parametrize("pair", ["Dear/cheap", "cheap/dear"])
def test_labels_that_are_set_by_hand(pair):
    assert search.simplest_trees(read("Is a mop over $5?", answer="dear", labels=[pair]))
