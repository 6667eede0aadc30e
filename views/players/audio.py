"""A sound. It shows no waveform, which would let a rater judge by eye."""

from PySide6.QtCore import QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtMultimedia import QMediaPlayer

from views.players.clip import ClipPlayer

_BARS = (0.3, 0.65, 1, 0.5, 0.85, 0.55, 0.25)


class AudioPlayer(ClipPlayer):
    def _connect_outputs(self) -> None:
        self.setMinimumHeight(64)
        self.player.positionChanged.connect(self._moved)

    def _status_changed(self, status: QMediaPlayer.MediaStatus) -> None:
        super()._status_changed(status)
        if status in (QMediaPlayer.MediaStatus.BufferingMedia, QMediaPlayer.MediaStatus.BufferedMedia):
            QTimer.singleShot(0, self, self._become_ready)  # Qt ignores `play` from inside its own signal.

    def _moved(self, milliseconds: int) -> None:
        if milliseconds:
            self._reached(milliseconds / 1000)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        centre, tall = self.rect().center(), min(self.height() - 28, 84)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(
                self.palette().highlight() if self.player.isPlaying() else self.palette().placeholderText()
            )
            for place, share in enumerate(_BARS, -(len(_BARS) // 2)):
                painter.drawRoundedRect(
                    QRectF(centre.x() + place * 16 - 4, centre.y() - 10 - share * tall / 2, 8, share * tall), 4, 4
                )
            wide = min(self.width(), 320)
            self._paint_progress(painter, QRect(centre.x() - wide // 2, centre.y() + tall // 2 + 4, wide, 4))
