"""What `lbf`'s interface offers of the two built-in domains. Training imports none of it."""

from tabmath.domains.arithmetic.evaluator import evaluate
from tabmath.domains.arithmetic.examples import Example
from tabmath.domains.arithmetic.fixing import m_fix, one_fix
from tabmath.domains.arithmetic.search import simplest_trees
from tabmath.domains.tables.examples import TableExample

__all__ = ["Example", "TableExample", "evaluate", "m_fix", "one_fix", "simplest_trees"]
