"""Playing an item's sounds and videos, and those that the model made."""

from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QWidget

from app.testing.browsing import ItemDetail
from engines.datasets.items import Media
from engines.i18n import _
from views.kit.fields import Choice
from views.kit.widgets import Notice, button, column, holder, row

if TYPE_CHECKING:
    from views.players.clip import ClipPlayer


class Clips(QWidget):
    """The controls. Its owner places `screen_area`, which is visible only while a video is on it."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.player: ClipPlayer | None = None
        self.files: Choice[Media] = Choice()
        self.files.setAccessibleName(_("Sound or video"))
        self.files.activated.connect(self.stop)
        self.play_button, self.stop_button = button(_("Play or pause"), self._play), button(_("Stop"), self.stop)
        self.notice, self._stage = Notice(), column()
        self.screen_area = holder(self._stage)
        self._strip = column(
            row(self.files, self.play_button, self.stop_button, grow=self.files), self.notice, spacing=4
        )
        self.setLayout(self._strip)
        for part in (self, self.screen_area):
            part.hide()

    def offer(self, detail: ItemDetail) -> None:
        self.stop()
        files = [(_("Reference") if file.is_reference else _("Input"), file) for file in detail.item.media]
        files += [(_("Reply"), file) for file in detail.response.media]
        clips = [(f"{role} · {file.name}", file) for role, file in files if file.kind != "image"]
        self.files.offer(clips)
        self.setVisible(bool(clips))

    def _play(self) -> None:
        from views.players import player_for

        if self.player:
            (self.player.player.pause if self.player.player.isPlaying() else self.player.play)()
            return
        file = self.files.value()
        player = self.player = cast("ClipPlayer", player_for(file.kind, Path(file.path)))
        player.ready.connect(player.play)
        player.failed.connect(self._fail)
        if file.kind == "video":
            self._stage.addWidget(player)
            self.screen_area.show()
        else:
            player.setFixedHeight(64)
            self._strip.addWidget(player)
        if player.has_failed:
            self._fail()
        elif not player.has_sound_device:
            self.notice.tell(_("This computer has no sound device, so nothing will be heard."), "warning")
        self.changed.emit()

    def _fail(self) -> None:
        self.notice.error(_("This file cannot be played."))

    def stop(self) -> None:
        if player := self.player:
            self.player = None
            player.release()
            player.hide()
            player.deleteLater()
            self.notice.tell("")
            self.screen_area.hide()
            self.changed.emit()

    def hideEvent(self, event: QHideEvent) -> None:
        self.stop()
