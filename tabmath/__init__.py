"""Learn to solve math word problems from final answers alone."""

from tabmath import answers
from tabmath.problems import Problem

__all__ = ["Problem", "answers"]
