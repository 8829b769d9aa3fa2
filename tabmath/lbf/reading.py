"""How a plain question is read: `read(question)` gives its words and its numbers."""

from tabmath.domains.arithmetic.reader import read

__all__ = ["read"]
