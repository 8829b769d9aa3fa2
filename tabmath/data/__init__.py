"""The known data sets."""

from tabmath.data.datasets import DATASETS, load

__all__ = ["DATASETS", "load"]
