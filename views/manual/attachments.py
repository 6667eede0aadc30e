"""Files that an operator attaches: pasted, dropped or chosen."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QMimeData, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication, QImage
from PySide6.QtWidgets import QFileDialog, QWidget

from engines.datasets.items import Media
from engines.datasets.media import MEDIA_SUFFIXES, media_kind_of
from engines.i18n import _
from views.kit.widgets import button, label, row
from views.manual.recorder import RecordButton


class Attachments(QWidget):
    refused = Signal(str)

    def __init__(self, kind: str, hint: str) -> None:
        super().__init__()
        self.kind, self._hint = kind, hint
        self.files: list[Media] = []
        self._names = label(hint, "muted", wrap=True)
        self._clear = button(_("Remove"), self.clear)
        paste = button(_("Paste"), lambda: self.take(QGuiApplication.clipboard().mimeData()))
        self.recorder, browse = RecordButton(), button(_("File…"), self._browse)
        self.recorder.recorded.connect(lambda sound: self.add(Media("audio", "recorded.wav", content=sound)))
        self.recorder.failed.connect(self.refused)
        self.setLayout(row(self._names, self._clear, self.recorder, paste, browse, grow=self._names))
        self.expect(kind)
        self.setAcceptDrops(True)
        self.clear()

    def expect(self, kind: str) -> None:
        self.kind = kind
        self.recorder.setVisible(kind == "audio")

    def add(self, *files: Media) -> None:
        self.files += files
        self._show()

    def clear(self) -> None:
        self.recorder.setChecked(False)
        self.files = []
        self._show()

    def _show(self) -> None:
        self._names.setText(", ".join(file.name for file in self.files) or self._hint)
        self._clear.setVisible(bool(self.files))

    def add_path(self, path: Path) -> None:
        if media_kind_of(path) != self.kind:
            self.refused.emit(_("{path}: this kind of file cannot be used here.", path=path.name))
            return
        self.add(Media(self.kind, path.name, str(path)))

    def take(self, data: QMimeData) -> None:
        if paths := [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]:
            for path in paths:
                self.add_path(path)
        elif data.hasImage() and self.kind == "image":
            encoded = QBuffer()
            QImage(data.imageData()).save(encoded, "PNG", 80)  # type: ignore[call-overload]
            self.add(Media("image", f"pasted-{len(self.files) + 1}.png", content=bytes(encoded.data().data())))
        else:
            self.refused.emit(_("The clipboard holds no such file."))

    def _browse(self) -> None:
        pattern = " ".join(f"*{suffix}" for suffix in MEDIA_SUFFIXES[self.kind])
        for name in QFileDialog.getOpenFileNames(self, self._hint, "", pattern)[0]:
            self.add_path(Path(name))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasImage():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.take(event.mimeData())
