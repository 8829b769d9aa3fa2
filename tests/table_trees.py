"""Trees over tables, written with the names of their operators and leaves."""

from tabmath import Problem
from tabmath.domains.tables.examples import TableExample

SHOP = """Item | Type | Price | Sold
Pen | Office | $1.20 | 30
Paper towels | Home | $3.50 | 12
Paper | Office | $4.00 | 12
Mop | Home | $12.25 | 3"""


def read(question, table=SHOP, answer=None, labels=(), **fields):
    return TableExample.read(Problem(question, answer, table, **fields), labels)


def tree(example, *names):
    """A name that a number and a cell share is the cell's."""
    own = {link.leaf.name: t for t, link in enumerate(example.reading.links, example.first_link)}
    return tuple((example.language.tokens | own)[name] for name in names)


def shown(question, table, *names):
    example = read(question, table)
    value = example.value(tree(example, *names))
    return getattr(value, "plain", value)


def solved(question, table, *names):
    example = read(question, table)
    return example.solution(tree(example, *names), 1)


def names(example, tokens):
    return [getattr(item, "name", item) for item in example.items(tokens)]
