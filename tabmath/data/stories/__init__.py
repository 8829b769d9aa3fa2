"""Synthetic English stories whose answer depends on the question. See docs/data.md."""

from tabmath.data.stories.problems import generate
from tabmath.data.stories.variations import vary

__all__ = ["generate", "vary"]
