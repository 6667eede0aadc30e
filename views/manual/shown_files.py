"""Pictures, sounds and videos in a row, which takes no room while there are none."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engines.datasets.items import Media
from views.kit.widgets import column, holder, row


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
            self._shown.append(holder(column(player, caption(number), grow=player, spacing=4)))
            self._row.addWidget(self._shown[-1], 1)
