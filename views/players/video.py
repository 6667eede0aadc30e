"""A video, painted frame by frame so that the frames can be counted. The last one stays."""

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtMultimedia import QVideoFrame, QVideoSink

from views.players.clip import ClipPlayer
from views.players.frames import image_of
from views.players.image import fitted


class VideoPlayer(ClipPlayer):
    def _connect_outputs(self) -> None:
        self._frame: QVideoFrame | None = None
        self._is_new = False
        sink = QVideoSink(self)
        sink.videoFrameChanged.connect(self._take)
        self.player.setVideoSink(sink)

    def _take(self, frame: QVideoFrame) -> None:
        if not frame.isValid():
            return
        if self._frame is not None:
            self.worst_lateness = max(self.worst_lateness, self._reached(frame.startTime() / 1e6))
        self._frame, self._is_new = QVideoFrame(frame), True
        self.decoded += 1
        self.repaint()  # at once, or frames that come close together would be merged into one paint
        self._become_ready()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._frame is None:
            return
        angle = self._frame.surfaceFormat().rotation().value
        is_turned = bool(angle % 180)
        place = fitted(self._frame.size().transposed() if is_turned else self._frame.size(), self)
        size = place.size().transposed() if is_turned else place.size()
        image = image_of(self._frame, size * self.devicePixelRatio())
        self.shown, self._is_new = self.shown + (self._is_new and not image.isNull()), False
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.save()
            painter.translate(place.x() + place.width() / 2, place.y() + place.height() / 2)
            painter.rotate(angle)
            painter.scale(-1 if self._frame.surfaceFormat().isMirrored() else 1, 1)
            painter.drawImage(QRectF(-size.width() / 2, -size.height() / 2, size.width(), size.height()), image)
            painter.restore()
            if self.takes_clicks:
                self._paint_progress(painter, QRect(place.x(), place.bottom() - 3, place.width(), 4))
