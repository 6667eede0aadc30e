"""Finding and opening the files that items refer to."""

from pathlib import Path
from typing import TYPE_CHECKING

from engines.errors import InputError
from engines.i18n import _

if TYPE_CHECKING:
    from PIL.Image import Image

MEDIA_SUFFIXES = {
    "image": (".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff", ".gif"),
    "audio": (".wav", ".flac", ".ogg", ".mp3", ".m4a", ".opus"),
    "video": (".mp4", ".mkv", ".webm", ".mov", ".avi"),
}
MEDIA_KINDS = tuple(MEDIA_SUFFIXES)
IMAGE_FORMATS = ("JPEG", "PNG", "BMP", "WEBP", "TIFF", "GIF")
MAX_PIXELS = 80_000_000


def media_kind_of(path: Path) -> str | None:
    return next((kind for kind, suffixes in MEDIA_SUFFIXES.items() if path.suffix.lower() in suffixes), None)


def find_media_file(folder: Path, name: str, where: str) -> Path:
    """`name` is relative to its table's folder, with either kind of slash."""
    path = folder / name.replace("\\", "/")
    if not media_kind_of(path):
        raise InputError(_("{where}: “{name}” is not an image, audio or video file.", where=where, name=name))
    if not path.is_file():
        raise InputError(_("{where}: the file “{name}” is missing.", where=where, name=name))
    return path.absolute()


def open_image(path: str, name: str) -> "Image":
    """The picture as a person sees it: upright by its EXIF orientation, in 8-bit RGB."""
    import warnings

    from PIL import Image, ImageOps

    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(path, formats=IMAGE_FORMATS) as stored,
        ):
            if stored.width * stored.height > MAX_PIXELS:
                raise ValueError(_("over the limit of {limit} million pixels", limit=MAX_PIXELS // 1_000_000))
            image = ImageOps.exif_transpose(stored)
            if image.mode.startswith("I"):  # Converting 16 bits directly would clip them.
                image = image.convert("I").point(lambda value: value / 257 + 0.5)
            return image if image.mode == "RGB" else image.convert("RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(_("{path}: the image cannot be read ({cause}).", path=name, cause=error)) from None
