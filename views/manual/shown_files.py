"""Pictures, sounds and videos in a row, which takes no room while there are none."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engines.datasets.items import Media
from engines.i18n import _
from views.kit.widgets import button, column, holder, row


def _controls(shown: QWidget) -> list[QWidget]:
    """With no sound device Qt would play on in silence, and the device under test would hear nothing."""
    if not hasattr(shown, "player"):
        return []
    from views.players.audio import AudioPlayer
    from views.players.clip import ClipPlayer

    assert isinstance(shown, ClipPlayer)

    def play_from_start() -> None:
        shown.player.setPosition(0)
        shown.play()

    is_mute = isinstance(shown, AudioPlayer) and not shown.has_sound_device
    play = button(_("No sound output was found") if is_mute else _("Play from the start"), play_from_start)
    play.setEnabled(not is_mute)
    return [play]


class ShownFiles(QWidget):
    def __init__(self, height: int) -> None:
        super().__init__()
        self._height, self._row = height, row()
        self._shown: list[QWidget] = []
        self.setLayout(self._row)

    def show_files(self, files: Sequence[Media], caption: Callable[[int], QWidget]) -> None:
        """`caption` makes what stands under the file at that place."""
        while self._shown:
            self._shown[-1].hide()
            self._shown.pop().deleteLater()
        self.setVisible(bool(files))
        for number, file in enumerate(files):
            from views.players import player_for

            player = player_for(file.kind, Path(file.path))
            player.setMinimumHeight(90 if file.kind == "audio" else self._height)
            under = row(*_controls(player), below := caption(number), grow=below)
            self._shown.append(holder(column(player, under, grow=player, spacing=4)))
            self._row.addWidget(self._shown[-1], 1)
