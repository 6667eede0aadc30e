"""The timed part of a sitting: it shows whatever state the cycle is in, and passes the rater's keys to it."""

import gc
import math
import time

from PySide6.QtCore import QCoreApplication, QEvent, Qt, Signal
from PySide6.QtWidgets import QStackedLayout, QWidget

from app.rating.station import Booth
from engines.i18n import _
from engines.rating.cycle import ON_SHOW, Cycle
from engines.rating.events import Event, FaultCause
from engines.rating.ledger import Ledger
from views.station import sheets
from views.station.board import Board
from views.station.cover import Cover
from views.station.look import ACCENT, words
from views.station.pacer import Pacer
from views.station.stage import Stage

_SCROLLS = {Qt.Key.Key_Up: -0.25, Qt.Key.Key_Down: 0.25, Qt.Key.Key_PageUp: -0.9, Qt.Key.Key_PageDown: 0.9}


class SittingView(QWidget):
    finished = Signal()

    def __init__(self, booth: Booth) -> None:
        super().__init__()
        self._booth = booth
        self.cycle = Cycle(
            booth.pack, Ledger(booth.pack.trials, booth.journal.events), booth.journal.add, time.monotonic
        )
        self.board, self.cover = Board(), Cover()
        # The board is laid out and loaded under the cover, so that lifting the cover is all that a showing costs.
        layers = QStackedLayout(self)
        layers.setStackingMode(QStackedLayout.StackingMode.StackAll)
        layers.addWidget(self.cover)
        layers.addWidget(self.board)
        self.board.levels.clicked.connect(self.vote)
        self.pacer = Pacer(self, self.cycle)
        self.pacer.stepped.connect(self._show_phase)
        self.pacer.beat.connect(self._watch)

    def _show_phase(self) -> None:
        cycle = self.cycle
        if cycle.phase == "loading":
            self._present()
        elif cycle.phase in (*ON_SHOW, "lesson"):
            self.board.show_state(cycle)
        else:
            self.cover.show_sheet(self._sheet())
            self.cover.show()
            self.cover.raise_()
            self.cover.repaint()
            self.board.put(None)
            if cycle.phase == "blank":
                self._preload()
            elif cycle.phase == "finished":
                self.finished.emit()
            else:
                gc.collect()

    def _sheet(self) -> QWidget:
        if self.cycle.phase == "break":
            self._rest = words("", 64, ACCENT, bold=True)
            return sheets.sheet(_("Take a break"), _("Stand up, and rest your eyes and ears."), self._rest)
        return sheets.notice(self.cycle) if self.cycle.phase == "notice" else sheets.blank(self.cycle)

    def _preload(self) -> None:
        stage = Stage(self.cycle.stimulus, self.cycle.position, self._booth.media, self.width())
        stage.ready.connect(self._present)
        stage.played.connect(self._note)
        stage.faulted.connect(self.fault)
        self.board.put(stage)
        self.board.show_state(self.cycle)
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        self.board.grab()  # scales the images and shapes the text
        gc.collect(1)

    def _fault_found(self) -> FaultCause | None:
        stage, cycle = self.board.stage, self.cycle
        is_half_gone = cycle.phase == "scoring" and cycle.planned and (cycle.remaining or 0) < cycle.planned / 2
        if stage and stage.is_playing and is_half_gone:
            return "stall"  # A late clip has taken the rater's time.
        return stage.fault() if stage else None

    def _present(self) -> None:
        stage = self.board.stage
        if self.cycle.phase != "loading" or not stage:
            return
        if cause := self._fault_found():
            self.fault(cause)
        elif stage.is_ready:
            self.board.show_state(self.cycle)
            self.cover.hide()
            self.repaint()
            self.cycle.presented()
            stage.start()
            self.pacer.follow()

    def _watch(self) -> None:
        if self.cycle.phase == "break":
            self._rest.setText("{}:{:02}".format(*divmod(math.ceil(self.cycle.remaining or 0), 60)))
        elif self.cycle.phase in ON_SHOW:
            self.board.show_time(self.cycle)
            if cause := self._fault_found():
                self.fault(cause)

    def _note(self, event: Event) -> None:
        self.cycle.note(event)
        self.pacer.follow()

    def fault(self, cause: FaultCause) -> None:
        self.cycle.fault(cause)
        self.pacer.follow()

    def vote(self, score: int | None) -> None:
        """A clip can end a moment after p, and until it has, it may yet prove faulty."""
        if self.board.stage and not self.board.stage.is_playing:
            self.cycle.vote(score)
            self.pacer.follow()

    def take_key(self, key: int) -> None:
        if key in _SCROLLS and self.board.stage:
            for text in self.board.stage.texts:
                text.scroll_pages(_SCROLLS[Qt.Key(key)])
        elif Qt.Key.Key_0 <= key <= Qt.Key.Key_5:
            self.vote(key - Qt.Key.Key_0 or None)
        elif key == Qt.Key.Key_F and self.cycle.phase in ("showing", "scoring"):
            self.fault("reported")
        elif key in (Qt.Key.Key_P, Qt.Key.Key_Escape) and self.cycle.phase not in ("notice", "break"):
            self.cycle.wants_pause = not self.cycle.wants_pause
        elif key == Qt.Key.Key_Space:
            self.cycle.proceed()
            self.pacer.follow()

    def release(self) -> None:
        self.pacer.stop()
        self.board.put(None)
