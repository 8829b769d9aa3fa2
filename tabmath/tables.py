"""Tables in TabMWP's text form: cells split by "|", rows by line breaks."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Image

_QUANTITY = re.compile(r"[-−+]?[$€£¥]?\d")
_YEAR = re.compile(r"(1[6-9]|20)\d\ds?")


def to_rows(table: str) -> list[list[str]]:
    """The cells, with short rows filled out by empty ones."""
    rows = [
        [cell.strip() for cell in line.split("|")] for line in table.splitlines() if line.strip()
    ]
    width = max(map(len, rows), default=0)
    return [row + [""] * (width - len(row)) for row in rows]


def to_columns(rows: list[list[str]]) -> dict[str, list[str]]:
    """Columns by their headers, or as "Column 1", ... if the first row does not name them all."""
    if not rows:
        return {}
    first = rows[0]
    holds_data = first[0] and any(_QUANTITY.match(c) and not _YEAR.fullmatch(c) for c in first[1:])
    if holds_data or len(set(first)) < len(first):
        names = [f"Column {number}" for number in range(1, len(first) + 1)]
    else:
        names, rows = first, rows[1:]
    return {name: [row[index] for row in rows] for index, name in enumerate(names)}


def draw(rows: list[list[str]], title: str | None) -> "Image":
    """The table as a plain grid under its title."""
    from PIL import Image, ImageDraw, ImageFont

    font, row_height, margin = ImageFont.load_default(16), 30, 10
    edges = [margin]
    for column in zip(*rows, strict=True):
        edges.append(edges[-1] + int(max(map(font.getlength, column))) + 2 * margin)
    top = margin + (row_height if title else 0)
    width = max(edges[-1], margin + int(font.getlength(title or ""))) + margin
    image = Image.new("RGB", (width, top + row_height * len(rows) + margin), "white")
    canvas = ImageDraw.Draw(image)
    canvas.text((margin, margin), title or "", "black", font)
    for index, row in enumerate(rows):
        y = top + index * row_height
        for cell, left, right in zip(row, edges, edges[1:], strict=False):
            canvas.rectangle((left, y, right, y + row_height), outline="gray")
            canvas.text((left + margin, y + row_height / 2), cell, "black", font, anchor="lm")
    return image
