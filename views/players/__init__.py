"""Widgets that show a text, an image, a sound or a video. They take their colours from the palette."""

import os
from pathlib import Path

from PySide6.QtCore import QLoggingCategory
from PySide6.QtWidgets import QWidget

os.environ.setdefault("QT_FFMPEG_DECODING_HW_DEVICE_TYPES", ",")  # No hardware decoder: every station decodes alike.
QLoggingCategory.setFilterRules("qt.multimedia*=false")


def player_for(kind: str, path: Path) -> QWidget:
    """For an image, audio or video file. A click zooms an image, and plays or pauses a clip."""
    if kind == "image":
        from views.players.image import ImagePlayer

        return ImagePlayer.of_file(path)
    from views.players.audio import AudioPlayer
    from views.players.video import VideoPlayer

    return (VideoPlayer if kind == "video" else AudioPlayer)(path)
