"""What the grammar offers a language model, and that whatever it offers can be finished."""

import re

import pytest
from table_trees import SHOP, read

from tabmath.domains.tables.text import grammar

SELDOM = """next( previous( nth_largest( nth_smallest( same( filled( blank( equal( within( rise(
count_by( part( rarest( streak( order second spread added year month day items length alphabet"""
TABLES = [
    SHOP,
    "Name | Pet\nAnn | cat\nBob | dog",
    "Name | Lucky numbers of old\nAnn | some\nBob | none at all",
    "pasta | $6.50\nsoup | $3",
    "Day | Score\n2024-01-05 | 24-17\n2024-02-09 | 3-10",
    "Stem | Leaf\n1 | 2, 3\n2 | 5",
]
QUESTIONS = [
    "Who?",
    "Who is last?",
    "Which month?",
    "Who comes twice?",
    "What is the increase?",
    "Which are the top 3?",
    "Who has the same, or not, in a row, next, second, alphabetically, each year, at least once?",
]


@pytest.mark.parametrize(
    "question", ["What do 3 pens cost?", "Al has $5 a day. How much more is the total for a mop?"]
)
def test_what_the_question_or_the_table_has_no_use_for_is_left_out(question):
    offered = grammar.of(read(question))
    assert [name for name in SELDOM.split() if f'"{name}"' in offered] == []


@pytest.mark.parametrize(
    ("question", "program"),
    [
        ("Who comes after Ann?", 'lookup("Name", next(all, "Ann"))'),
        ("Who is last?", 'lookup("Name", largest(order))'),
        ("Who has the longest name?", 'lookup("Name", largest(part("Name", length)))'),
        ("Which pet comes 2 times?", 'lookup("Pet", count_by("Pet") == 2)'),
    ],
)
def test_its_words_bring_it_in_even_where_no_column_has_numbers(question, program, accepts):
    assert accepts(grammar.of(read(question, TABLES[1])), program)
    assert not accepts(grammar.of(read("Ann, or 2?", TABLES[1])), program)


def test_a_header_that_has_a_rules_name_is_offered(accepts):
    assert accepts(grammar.of(read("Ann?", TABLES[2])), 'lookup("Lucky numbers of old", "Ann")')


def unfinishable(text):
    """The rules that are used, but from which no whole text can be derived."""
    text = re.sub(r'"(?:\\.|[^"\\])*"', "0", text)
    while (flat := re.sub(r"\(([^()]*)\|([^()]*)\)", r"(\1 \2)", text)) != text:
        text = flat
    rules = dict(line.split(": ", 1) for line in text.splitlines())
    done = set()
    for _ in rules:
        done |= {
            rule
            for rule, ways in rules.items()
            if any(way and set(re.findall(r"[a-z_]+", way)) <= done for way in ways.split(" | "))
        }
    return set(re.findall(r"[a-z_]+", text)) - done


def test_the_check_finds_a_call_that_cannot_close():
    assert unfinishable('start: "a" | "f(" x ")"\nx: "g(" x ")"') == {"x"}
    assert unfinishable('start: "a" | "f(" y ")"') == {"y"}


@pytest.mark.parametrize("table", TABLES)
def test_it_compiles_and_every_call_can_be_closed(table, accepts):
    for question in QUESTIONS:
        offered = grammar.of(read(question, table))
        assert accepts(offered, "count(all)")
        assert not unfinishable(offered), question
