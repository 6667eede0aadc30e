"""Fields for forms, and the dialog that holds a form."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Generic, TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QComboBox, QDialog, QFileDialog, QLineEdit, QSpinBox, QWidget

from app.work.worker import Worker
from engines.errors import InputError
from engines.i18n import _
from views.kit.jobs import Job, Jobs
from views.kit.widgets import Notice, button, column, form, label, row

T = TypeVar("T")


def line(placeholder: str = "", text: str = "", *, secret: bool = False) -> QLineEdit:
    field = QLineEdit(text, placeholderText=placeholder)
    if secret:
        field.setEchoMode(QLineEdit.EchoMode.Password)
    return field


def required(field: "QLineEdit | PathField") -> str:
    if not field.text().strip():
        field.setFocus()
        raise InputError(_("“{field}” is empty.", field=field.accessibleName()))
    return field.text().strip()


def whole_number(low: int, high: int, value: int, lowest_means: str = "") -> QSpinBox:
    field = QSpinBox(minimum=low, maximum=high)
    field.setSpecialValueText(lowest_means)
    field.setValue(value)
    return field


def file_to_save(parent: QWidget, name: str, pattern: str) -> Path | None:
    chosen, _pattern = QFileDialog.getSaveFileName(parent, _("Save as"), name, pattern)
    return Path(chosen) if chosen else None


class Choice(QComboBox, Generic[T]):
    """A list of Python values, each under a name."""

    def __init__(self, options: Iterable[tuple[str, T]] = ()) -> None:
        super().__init__()
        self._values: list[T] = []
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(10)
        self.setMaxVisibleItems(20)
        self.offer(options)

    def offer(self, options: Iterable[tuple[str, T]]) -> None:
        """The choice is kept if it is still offered."""
        current, listed = self.currentText(), list(options)
        self.clear()
        self._values = [value for _name, value in listed]
        self.addItems([name for name, _value in listed])
        self.setCurrentText(current)

    def value(self) -> T:
        return self._values[self.currentIndex()]

    def choose(self, value: T) -> None:
        self.setCurrentIndex(self._values.index(value))


class PathField(QWidget):
    """A path that can be typed, browsed to or dropped."""

    changed = Signal()

    def __init__(self, placeholder: str = "", *, files: str | None = "*", folders: bool = False) -> None:
        super().__init__()
        self.edit = line(placeholder)
        self.edit.setAcceptDrops(False)
        self.edit.textChanged.connect(self.changed)
        self._pattern = files or ""
        buttons = [button(_("File…"), self._browse_file)] if files else []
        buttons += [button(_("Folder…"), self._browse_folder)] if folders else []
        self.setLayout(row(self.edit, *buttons, grow=self.edit, spacing=6))
        self.setFocusProxy(self.edit)
        self.setAcceptDrops(True)

    def text(self) -> str:
        return self.edit.text().strip().strip('"')  # Windows copies paths with quotes.

    def path(self) -> Path:
        return Path(required(self)).expanduser()

    def set_path(self, path: str | Path) -> None:
        if path:
            self.edit.setText(str(path))

    def _browse_file(self) -> None:
        self.set_path(QFileDialog.getOpenFileName(self, self.accessibleName(), self.text(), self._pattern)[0])

    def _browse_folder(self) -> None:
        self.set_path(QFileDialog.getExistingDirectory(self, self.accessibleName(), self.text()))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() and event.mimeData().urls()[0].isLocalFile():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.set_path(event.mimeData().urls()[0].toLocalFile())


class FormDialog(QDialog, Generic[T]):
    """A form whose action runs in the background. It stays open, with what was typed, until the action succeeds.

    `prepare` reads the fields on the GUI thread, and returns the work.
    """

    def __init__(
        self,
        parent: QWidget,
        jobs: Jobs,
        *,
        title: str,
        explanation: str,
        fields: Iterable[tuple[str, QWidget]],
        action: str,
        prepare: Callable[[], Callable[[Worker], T]],
        done: Callable[[T], object],
        beside: QWidget | None = None,
    ) -> None:
        super().__init__(parent)
        self._jobs, self._prepare, self._done = jobs, prepare, done
        self._job: Job | None = None
        self.notice, self.action = Notice(), button(action, self._start, "primary")
        self.action.setDefault(True)
        buttons = row(*[beside] * bool(beside), None, button(_("Cancel"), self.reject), self.action)
        layout = column(
            label(title, "heading"), label(explanation, "muted", wrap=True), form(*fields), self.notice, None, buttons
        )
        layout.setContentsMargins(20, 18, 20, 18)
        self.setLayout(layout)
        self.setWindowTitle(title)
        self.setMinimumWidth(560)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def _start(self) -> None:
        try:
            work = self._prepare()
        except InputError as error:
            self._fail(str(error))
            return
        self.action.setEnabled(False)
        self.notice.tell(_("Working…"))
        self._job = self._jobs.start(self, work, self._succeed, self._fail)

    def _fail(self, message: str) -> None:
        self.action.setEnabled(True)
        self.tell(message, "error")

    def tell(self, message: str, role: str) -> None:
        self.notice.tell(message, role)
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))

    def _succeed(self, result: T) -> None:
        self.accept()
        self._done(result)

    def reject(self) -> None:
        if self._job:
            self._job.worker.cancel()
        super().reject()
