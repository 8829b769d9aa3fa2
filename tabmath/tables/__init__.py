"""The one reader of tables: their text form, headers, cells and units."""

from tabmath.tables.images import draw
from tabmath.tables.text import to_columns, to_rows, to_text

__all__ = ["draw", "to_columns", "to_rows", "to_text"]
