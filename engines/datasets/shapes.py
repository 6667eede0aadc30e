"""Generated pictures of shapes, whose labels are right by construction."""

import math
import random
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

SIZE = 48
_DRAWN_AT = 3 * SIZE  # Larger, then reduced, for smooth edges.

Outline = list[tuple[float, float]]


def _around(radii: list[float], shift: float = 0.0) -> Outline:
    step = 2 * math.pi / len(radii)
    return [
        (shift + radius * math.cos(step * turn), radius * math.sin(step * turn)) for turn, radius in enumerate(radii)
    ]


def _mirrored(half: Outline) -> Outline:
    return [*half, *((x, -y) for x, y in reversed(half))]


# Each shape is an outline, and perhaps a second one that is cut out of it.
SHAPES: dict[str, list[Outline]] = {
    "arrow": [_mirrored([(1, 0), (0.2, 0.7), (0.2, 0.27), (-1, 0.27)])],
    "circle": [_around([0.9] * 40)],
    "crescent": [_around([1.0] * 40), _around([0.85] * 40, shift=0.5)],
    "cross": [_mirrored([(1, 0.3), (0.3, 0.3), (0.3, 1), (-0.3, 1), (-0.3, 0.3), (-1, 0.3)])],
    "frame": [_around([1.1] * 4), _around([0.6] * 4)],
    "pentagon": [_around([1.0] * 5)],
    "ring": [_around([0.95] * 40), _around([0.55] * 40)],
    "square": [_around([1.1] * 4)],
    "star": [_around([1.1, 0.45] * 5)],
    "triangle": [_around([1.1] * 3)],
}


def draw_shape(name: str, chance: random.Random) -> Image.Image:
    """With its angle, size, place, colours, noise and occlusion varied."""
    radius, angle = chance.uniform(0.2, 0.4) * _DRAWN_AT, chance.uniform(0, 2 * math.pi)
    centre = complex(*(chance.uniform(radius, _DRAWN_AT - radius) for _axis in "xy"))
    mask = Image.new("L", (_DRAWN_AT, _DRAWN_AT))
    pen = ImageDraw.Draw(mask)
    for outline, fill in zip(SHAPES[name], (255, 0), strict=False):
        points = (centre + complex(x, y) * radius * complex(math.cos(angle), math.sin(angle)) for x, y in outline)
        pen.polygon([(point.real, point.imag) for point in points], fill)
    for _streak in range(chance.randrange(3)):
        pen.line(
            [chance.uniform(0, _DRAWN_AT) for _coordinate in range(4)], chance.choice((0, 140)), chance.randint(3, 9)
        )
    dark, light = ([chance.uniform(low, low + 110) for _channel in "rgb"] for low in (0, 145))
    ground, ink = np.array((dark, light) if chance.random() < 0.5 else (light, dark))
    pixels = ground + np.asarray(mask.reduce(3))[..., None] / 255 * (ink - ground)
    pixels += np.random.default_rng(chance.getrandbits(32)).normal(0, chance.uniform(2, 22), pixels.shape)
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def write_pool(folder: Path, count: int, seed: int) -> None:
    """A folder for each class."""
    chance, names = random.Random(seed), list(SHAPES)
    for number in range(count):
        name = names[number % len(names)]
        (folder / name).mkdir(parents=True, exist_ok=True)
        draw_shape(name, chance).save(folder / name / f"{number:04}.png", compress_level=1)
