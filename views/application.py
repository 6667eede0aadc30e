"""Starting Qt."""

import gc
import signal
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication

from app import preferences
from app.cli.session import operator
from app.record.workspace import Workspace
from views.kit.icons import icon
from views.kit.theme import COLOURS, apply_theme
from views.qt_language import translate_qt
from views.window import MainWindow


def _collect_if_due() -> None:
    due = [generation for generation in range(3) if gc.get_count()[generation] > gc.get_threshold()[generation]]
    if due:
        gc.collect(max(due))


def collect_garbage_on_this_thread(owner: QObject) -> None:
    """Python would collect on whichever thread allocates, and a Qt object freed on another thread can crash."""
    gc.disable()
    timer = QTimer(owner, interval=1000)
    timer.timeout.connect(_collect_if_due)
    timer.start()


def run_window(folder: Path | None) -> int:
    workspace = Workspace(folder or preferences.default_workspace(), operator())
    preferences.remember_workspace(workspace.folder)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    application = QApplication(["hengjian"])
    application.setApplicationName("Hengjian")
    apply_theme(application)
    application.setWindowIcon(icon("scale-balance", COLOURS.accent))
    translate_qt()
    collect_garbage_on_this_thread(application)
    window = MainWindow(workspace)
    window.show()
    return application.exec()
