"""A generated image, compared with the true one where the item has one (GB/T 45288.4 C.1.10)."""

from typing import Any

import numpy as np

from engines.answers.kind import NO_ANSWER, Kind, Method, Reply, Tallies, Unread
from engines.datasets.items import Item
from engines.datasets.media import open_image
from engines.errors import InputError
from engines.metrics.ssim import WINDOW, mean_squared_error, whole_ssim, windowed_ssim

_UNDEFINED = {"compared": 0, "ssim": 0.0, "ssim_windowed": 0.0, "squared_error": 0.0}


def read(reply: Reply, item: Item, method: Method) -> dict[str, str] | Unread:
    """The path is for `compare` alone, which takes it out before the answer is stored."""
    image = next((file for file in reply.media if file.kind == "image"), None)
    return {"name": image.name, "path": image.path} if image else NO_ANSWER


def _tally(item: Item, answer: Any) -> Tallies:
    path = answer.pop("path") if answer else ""
    if not (file := next((file for file in item.media if file.is_reference), None)):
        return {}
    true = open_image(file.path, file.name)
    try:
        found = open_image(path, answer["name"]) if answer else None
    except InputError:
        found = None
    if not found or found.size != true.size or min(true.size) < WINDOW:
        return _UNDEFINED | {"wrong_size": int(bool(found and found.size != true.size))}
    lumas = np.asarray(found.convert("L")), np.asarray(true.convert("L"))
    return {
        "compared": 1,
        "ssim": whole_ssim(*lumas),
        "ssim_windowed": windowed_ssim(*lumas),
        "squared_error": mean_squared_error(np.asarray(found), np.asarray(true)),
    }


KIND = Kind(
    read=read,
    compare=lambda pairs, method: [_tally(item, answer) for item, answer in pairs],
    ideal_reply=lambda item, method: next((file.name for file in item.media if file.is_reference), ""),
    brief=lambda answer: answer["name"],
    needs_reference=False,
)
