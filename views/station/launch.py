"""Starting Qt for a station."""

import gc
import signal

from PySide6.QtWidgets import QApplication

from app.rating.station import Booth
from views.kit.theme import apply_theme
from views.station.window import StationWindow


def run_station(booth: Booth) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    application = QApplication(["hengjian"])
    apply_theme(application)
    window = StationWindow(booth)
    window.show()
    window.activateWindow()
    gc.disable()  # A collection could fall on a deadline, so the sitting collects during blanks.
    return application.exec()
