"""Widgets that show a text, an image, a sound or a video. They take their colours from the palette."""

from pathlib import Path

from PySide6.QtWidgets import QWidget


def player_for(kind: str, path: Path) -> QWidget:
    """For an image, audio or video file. A click zooms an image, and plays or pauses a clip."""
    if kind == "image":
        from views.players.image import ImagePlayer

        return ImagePlayer.of_file(path)
    from views.players.audio import AudioPlayer
    from views.players.video import VideoPlayer

    return (VideoPlayer if kind == "video" else AudioPlayer)(path)
