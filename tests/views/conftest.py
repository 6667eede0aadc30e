import gc

import pytest
from PySide6.QtWidgets import QFileDialog

from views.application import collect_garbage_on_this_thread
from views.kit.theme import apply_theme
from views.window import MainWindow


@pytest.fixture(scope="session")
def themed(qapp):
    apply_theme(qapp)


@pytest.fixture
def window(qtbot, themed, workspace):
    opened = MainWindow(workspace)
    collect_garbage_on_this_thread(opened)
    opened.show()
    yield opened
    opened.desk.jobs.close()  # so that closing asks no question
    opened.desk.runs.job = None
    opened.close()
    opened.deleteLater()
    gc.collect()
    gc.enable()


@pytest.fixture
def settle(qtbot, window):
    """Waits until the window has no work left."""

    def settle():
        qtbot.wait(1)  # A new page starts its work when it is shown.
        qtbot.waitUntil(lambda: window.desk.jobs.is_idle, timeout=120_000)

    return settle


@pytest.fixture
def save_as(monkeypatch):
    """Answers the next file dialog."""
    return lambda path: monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_arguments: (str(path), ""))
