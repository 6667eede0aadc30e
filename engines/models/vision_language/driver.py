"""SmolVLM and Idefics3: a language model whose prompt holds vectors from a vision encoder."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from engines.datasets.items import Media
from engines.datasets.media import open_image
from engines.errors import InputError
from engines.files import read_structured
from engines.i18n import _
from engines.models.interface import ModelSource, Request, Traits
from engines.models.kinds.vision_language import TOKEN_GRAPH, VISION_GRAPH
from engines.models.language.decoder import Tokens
from engines.models.language.driver import LanguageModel
from engines.models.media_parts import sampled_frames
from engines.models.onnx_session import open_session
from engines.models.vision_language.tiles import IMAGE_TOKEN, Tiling, placeholder

VIDEO_FRAMES = 8
_FIRST_SLOT = -2  # The cache marks an empty place with -1.


class _Pictures:
    """Each tile's places in a prompt get negative numbers of their own. So a tile is encoded only when the decoder
    reaches it, and prompts that begin with the same picture share that work as they share any other prefix."""

    def __init__(self, encode: Callable[[str], list[int]], tiling: Tiling, vision: Any, words: Any) -> None:
        self._encode, self._tiling, self._vision, self._words = encode, tiling, vision, words
        self._slots: int = vision.get_outputs()[0].shape[1]  # of one tile
        self._tiles: list[tuple[Media, int]] = []
        self._placed: dict[Media, tuple[str, range]] = {}
        # A step of the prefill can end within a file, and within a tile.
        self._tiles_of, self._features_of = lru_cache(1)(self._cut), lru_cache(1)(self._see)

    def _place(self, file: Media) -> tuple[str, range]:
        """What stands for the file in a prompt, and the numbers of its tiles. A video's frames are not split."""
        if file not in self._placed:
            if file.kind == "video":
                text = placeholder((0, 0), self._slots) * sum(1 for _frame in sampled_frames(file, VIDEO_FRAMES))
            else:
                text = placeholder(self._tiling.grid(open_image(file.path, file.name).size), self._slots)
            first, count = len(self._tiles), text.count(IMAGE_TOKEN) // self._slots
            self._tiles += [(file, index) for index in range(count)]
            self._placed[file] = text, range(first, first + count)
        return self._placed[file]

    def prompt(self, text: str, request: Request) -> Tokens:
        placed = [self._place(file) for message in request.messages for file in message.media]
        opening, *rest = text.split(IMAGE_TOKEN)
        if len(rest) != len(placed):
            raise InputError(_("The model's chat template does not show each picture once."))
        whole = opening + "".join(words + after for (words, _tiles), after in zip(placed, rest, strict=True))
        tokens = np.array(self._encode(whole), np.int64)
        tiles = np.array([tile for _words, numbers in placed for tile in numbers], np.int64)
        slots = tiles[:, None] * self._slots + np.arange(self._slots)
        tokens[tokens == self._encode(IMAGE_TOKEN)[0]] = _FIRST_SLOT - slots.ravel()
        return tokens

    def _cut(self, file: Media) -> list[Image.Image]:
        if file.kind == "image":
            return self._tiling.tiles(open_image(file.path, file.name))
        return [self._tiling.unsplit(frame) for frame in sampled_frames(file, VIDEO_FRAMES)]

    def _see(self, tile: int) -> NDArray[np.floating]:
        file, index = self._tiles[tile]
        pixels = self._tiling.pixels(self._tiles_of(file)[index])
        return np.asarray(self._vision.run(None, {"pixel_values": pixels[None]})[0][0])

    def embed(self, tokens: Tokens) -> NDArray[np.floating]:
        vectors: NDArray[np.floating] = self._words.run(None, {"input_ids": np.maximum(tokens, 0)})[0]
        tiles, slots = np.divmod(_FIRST_SLOT - tokens, self._slots)
        for tile in dict.fromkeys(tiles[tokens < 0].tolist()):
            vectors[tiles == tile] = self._features_of(tile)[slots[tiles == tile]]
        return vectors


class VisionLanguageModel(LanguageModel):
    def __init__(self, folder: Path, provider: str = "") -> None:
        super().__init__(folder, provider, sees=True)
        self._tiling = read_structured(folder / "preprocessor_config.json", Tiling)
        self._graphs = [open_session(folder / name, provider) for name in (VISION_GRAPH, TOKEN_GRAPH)]
        self.runtime["video"] = f"{VIDEO_FRAMES} evenly spaced frames, without sound"

    def _pictures(self) -> _Pictures:
        return _Pictures(self._format.encode, self._tiling, *self._graphs)


def traits(source: ModelSource) -> Traits:
    folder = Path(source.location)
    if not all((folder / name).is_file() for name in ("genai_config.json", VISION_GRAPH, TOKEN_GRAPH)):
        raise InputError(
            _("{path}: add this model from its safetensors weights, which are then converted.", path=folder)
        )
    return Traits(inputs=("text", "image", "video"))


def open_model(source: ModelSource) -> VisionLanguageModel:
    traits(source)
    return VisionLanguageModel(Path(source.location), source.options.get("provider", ""))
