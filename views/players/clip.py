"""What the sound and video players share. Qt reports few faults itself, so they keep count of what was played."""

import time
from pathlib import Path

from PySide6.QtCore import QRect, QUrl, Signal
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtMultimedia import QAudioOutput, QMediaDevices, QMediaPlayer
from PySide6.QtWidgets import QSizePolicy, QWidget

_STATUS = QMediaPlayer.MediaStatus


def sound_device() -> str:
    """Its name; empty if there is none, in which case Qt would play on in silence."""
    device = QMediaDevices.defaultAudioOutput()
    return "" if device.isNull() else device.description() or "?"


class ClipPlayer(QWidget):
    """It loads at once and waits, so that `play` starts with no delay."""

    ready = Signal()
    ended = Signal()
    failed = Signal()

    def __init__(self, path: Path, *, silent: bool = False) -> None:
        super().__init__()
        self.takes_clicks = True
        self.is_ready = self.has_failed = self.has_ended = False
        self.start_delay: float | None = None
        self.decoded = self.shown = 0  # frames
        self.worst_lateness = 0.0  # of a frame
        self._started: float | None = None
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.player = QMediaPlayer(self)
        if not silent:
            self.player.setAudioOutput(QAudioOutput(self))
        self._connect_outputs()
        self.player.mediaStatusChanged.connect(self._status_changed)
        self.player.errorOccurred.connect(self._fail)
        self.player.setSource(QUrl.fromLocalFile(path.absolute()))
        self.player.pause()

    def _connect_outputs(self) -> None:
        """Before the file is opened."""

    @property
    def elapsed(self) -> float:
        """Seconds since `play`, by the clock and not by the clip."""
        return 0 if self._started is None else time.monotonic() - self._started

    @property
    def has_sound_device(self) -> bool:
        return bool(sound_device())

    def play(self) -> None:
        self._started, self.has_ended = time.monotonic(), False
        self.player.play()

    def release(self) -> None:
        self.player.blockSignals(True)
        self.player.stop()
        self.player.setSource(QUrl())

    def _become_ready(self) -> None:
        if not self.is_ready:
            self.is_ready = True
            self.ready.emit()

    def _reached(self, seconds: float) -> float:
        """Notes that this point of the clip has come out, and returns how late it is."""
        lateness = max(self.elapsed - seconds, 0)
        if self.start_delay is None and self._started is not None:
            self.start_delay = lateness
        return lateness

    def _status_changed(self, status: QMediaPlayer.MediaStatus) -> None:
        if status == _STATUS.InvalidMedia:
            self._fail()
        elif status == _STATUS.EndOfMedia:
            self.has_ended = True
            self.update()
            self.ended.emit()

    def _fail(self) -> None:
        if not self.has_failed:
            self.has_failed = True
            self.failed.emit()

    def _paint_progress(self, painter: QPainter, track: QRect) -> None:
        played = 1 if self.has_ended else self.player.position() / max(self.player.duration(), 1)
        painter.fillRect(track, self.palette().mid())
        painter.fillRect(
            QRect(track.x(), track.y(), round(track.width() * played), track.height()), self.palette().highlight()
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.takes_clicks:
            (self.player.pause if self.player.isPlaying() else self.play)()
            self.update()
