"""Marks drawn into a picture, for a file. The window draws its own, to any zoom."""

from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont

from engines.vision import masks
from engines.vision.marks import Mark
from resources import RESOURCES


def drawn(picture: Image.Image, marks: Sequence[Mark]) -> Image.Image:
    picture, width = picture.copy(), max(2, max(picture.size) // 400)
    pen, font = (
        ImageDraw.Draw(picture),
        ImageFont.truetype(str(RESOURCES / "fonts" / "NotoSansSC-Regular.ttf"), 7 * width),
    )
    for mark in marks:
        colour, corner = mark.colour, min((*mark.outline, *mark.dots), default=None)
        if mark.mask:
            picture.paste(colour, mask=Image.fromarray(masks.decode(mark.mask).astype("uint8") * 110))
            corner = corner or masks.bounds(mark.mask)[:2]
        if mark.outline:
            pen.line([*mark.outline, mark.outline[0]], colour, width)
        for bone in mark.bones:
            pen.line(bone, colour, width)
        for dot in mark.dots:
            pen.circle(dot, 1.5 * width, colour)
        if corner:
            pen.text(corner, mark.caption, "white", font, stroke_width=width // 2, stroke_fill="black")
    return picture
