"""Scoring selectors, strategies, solvers and models on problems, and comparing the results."""

import lazy_loader

# Names are imported on first use, so that scoring a server's replies needs no JAX.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
