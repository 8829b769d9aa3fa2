"""The known data sets, and a user's own files."""

from tabmath.data import csv_files, own, stories, table_files
from tabmath.data.datasets import DATASETS, load

__all__ = ["DATASETS", "csv_files", "load", "own", "stories", "table_files"]
