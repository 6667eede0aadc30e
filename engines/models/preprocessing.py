"""An image as a model's input, as the publisher's preprocessor_config.json says.

Resizing is Pillow's, as in the publishers' own pipelines: another resampler changes answers.
"""

from pathlib import Path

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from PIL import Image

from engines.errors import InputError
from engines.files import read_structured
from engines.i18n import _

# Families whose steps are all below. In the first group a bare size is the shorter side; in the second, a square.
_SHORTER_SIDE_FAMILIES = ("ConvNext", "CLIP", "Bit", "MobileNetV1", "MobileNetV2")
_SQUARE_FAMILIES = ("", "ViT", "DeiT", "Beit", "Siglip", "Pvt")
_CONVNEXT_WARPS_FROM = 384


class Size(Struct, frozen=True):
    height: int | None = None
    width: int | None = None
    shortest_edge: int | None = None


class Preprocessing(Struct, frozen=True, kw_only=True):
    image_processor_type: str = ""
    feature_extractor_type: str = ""
    do_resize: bool = True
    size: int | Size
    resample: Image.Resampling = Image.Resampling.BILINEAR
    crop_pct: float | None = None
    do_center_crop: bool | None = None
    crop_size: int | Size | None = None
    do_rescale: bool = True
    rescale_factor: float = 1 / 255
    do_normalize: bool = True
    image_mean: float | tuple[float, float, float] = 0.5
    image_std: float | tuple[float, float, float] = 0.5

    @property
    def family(self) -> str:
        name = self.image_processor_type or self.feature_extractor_type
        return name.partition("ImageProcessor")[0].partition("FeatureExtractor")[0]


def read_preprocessing(folder: Path) -> Preprocessing:
    path = folder / "preprocessor_config.json"
    config = read_structured(path, Preprocessing)
    size = config.size
    is_sized = isinstance(size, int) or size.shortest_edge or (size.width and size.height)
    if config.family not in _SHORTER_SIDE_FAMILIES + _SQUARE_FAMILIES or not is_sized:
        raise InputError(_("{path}: the preprocessing of “{name}” is not supported.", path=path, name=config.family))
    return config


def _width_and_height(size: int | Size) -> tuple[int, int]:
    return (size, size) if isinstance(size, int) else (size.width or 0, size.height or 0)


def _resized(image: Image.Image, config: Preprocessing) -> tuple[Image.Image, int | Size | None]:
    """The resized image, and the size to crop it to."""
    size = config.size
    crop = config.crop_size if config.do_center_crop else None
    if not config.do_resize:
        return image, crop
    shorter = size.shortest_edge if isinstance(size, Size) else size * (config.family in _SHORTER_SIDE_FAMILIES)
    if shorter and config.family == "ConvNext":
        if shorter >= _CONVNEXT_WARPS_FROM:
            return image.resize((shorter, shorter), config.resample), None
        shorter, crop = int(shorter / (config.crop_pct or 0.875)), shorter
    if not shorter:
        return image.resize(_width_and_height(size), config.resample), crop
    longer = int(shorter * max(image.size) / min(image.size))
    return image.resize((shorter, longer) if image.width <= image.height else (longer, shorter), config.resample), crop


def to_pixels(image: Image.Image, config: Preprocessing) -> NDArray[np.float32]:
    """Channels, height, width."""
    image, crop = _resized(image, config)
    if crop:
        width, height = _width_and_height(crop)
        left, top = (image.width - width) // 2, (image.height - height) // 2
        image = image.crop((left, top, left + width, top + height))
    pixels = np.ascontiguousarray(np.asarray(image).transpose(2, 0, 1), np.float32)
    if config.do_rescale:
        pixels *= np.float32(config.rescale_factor)
    if config.do_normalize:
        pixels -= np.array(config.image_mean, np.float32).reshape(-1, 1, 1)
        pixels /= np.array(config.image_std, np.float32).reshape(-1, 1, 1)
    return pixels
