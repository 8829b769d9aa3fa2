"""A table as a picture."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Image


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
