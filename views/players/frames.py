"""Decoded video frames as images.

Without a graphics card Qt's own conversion takes every clip as BT.601, shows 10-bit clips as nothing, or drops half
of the frames. This one scales first and converts after, which is quick, and gives every station the same colours.
"""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QSize
from PySide6.QtGui import QImage
from PySide6.QtMultimedia import QVideoFrame, QVideoFrameFormat

from engines.rating.stimuli import TALLEST_STANDARD_DEFINITION

_Space, _Pixels = QVideoFrameFormat.ColorSpace, QVideoFrameFormat.PixelFormat
_SAMPLES = {_Pixels.Format_YUV420P: np.uint8, _Pixels.Format_YUV420P10: np.uint16}
_RED_AND_BLUE = {
    _Space.ColorSpace_BT601: (0.299, 0.114),
    _Space.ColorSpace_BT709: (0.2126, 0.0722),
    _Space.ColorSpace_BT2020: (0.2627, 0.0593),
}


@cache
def _matrix(space: QVideoFrameFormat.ColorSpace, is_full_range: bool) -> NDArray[np.float64]:
    """From Y, Cb, Cr and 1 to R, G and B."""
    red, blue = _RED_AND_BLUE[space]
    green = 1 - red - blue
    mix = np.array(
        [[1, 0, 2 - 2 * red], [1, -2 * blue * (1 - blue) / green, -2 * red * (1 - red) / green], [1, 2 - 2 * blue, 0]]
    )
    gains, zeros = ((1, 1, 1), (0, 128, 128)) if is_full_range else ((255 / 219, 255 / 224, 255 / 224), (16, 128, 128))
    return np.column_stack([mix * gains, -(mix * gains) @ zeros])


def _plane(frame: QVideoFrame, number: int, size: tuple[int, int]) -> cv2.typing.MatLike:
    sample = np.dtype(_SAMPLES[frame.pixelFormat()])
    width, height = (-(-side // (2 if number else 1)) for side in (frame.width(), frame.height()))
    rows = np.frombuffer(frame.bits(number), sample).reshape(-1, frame.bytesPerLine(number) // sample.itemsize)
    plane = rows[:height, :width]
    if sample.itemsize > 1:
        plane = cv2.convertScaleAbs(plane, alpha=0.25)
    while plane.shape[1] >= 2 * size[0] and plane.shape[0] >= 2 * size[1]:  # Halving first avoids aliasing.
        plane = cv2.resize(plane, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(plane, size, interpolation=cv2.INTER_LINEAR)


def image_of(frame: QVideoFrame, size: QSize) -> QImage:
    """As it is stored, before any rotation. Null if it cannot be converted."""
    form = frame.surfaceFormat()
    if not frame.map(QVideoFrame.MapMode.ReadOnly):
        return QImage()
    try:
        if frame.pixelFormat() not in _SAMPLES:
            packed = QVideoFrameFormat.imageFormatFromPixelFormat(frame.pixelFormat())
            return QImage(frame.bits(0), frame.width(), frame.height(), frame.bytesPerLine(0), packed).copy()
        planes = cv2.merge([_plane(frame, number, (size.width(), size.height())) for number in range(3)])
    finally:
        frame.unmap()
    usual = _Space.ColorSpace_BT709 if frame.height() > TALLEST_STANDARD_DEFINITION else _Space.ColorSpace_BT601
    space = form.colorSpace() if form.colorSpace() in _RED_AND_BLUE else usual
    pixels = cv2.transform(planes, _matrix(space, form.colorRange() == QVideoFrameFormat.ColorRange.ColorRange_Full))
    image = QImage(pixels.data, size.width(), size.height(), 3 * size.width(), QImage.Format.Format_RGB888)
    return image.convertToFormat(QImage.Format.Format_RGB32)
