"""Wakes the cycle at each deadline, and twenty times a second between."""

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from engines.rating.cycle import Cycle

BEAT_SECONDS = 0.05
QUIET_SECONDS = 0.012  # Nothing is painted this near to a deadline.
_POLLED_SECONDS = 0.001  # Polling for longer invites the scheduler to take the core away.


class Pacer(QObject):
    stepped = Signal()  # a phase has begun
    beat = Signal()

    def __init__(self, parent: QObject, cycle: Cycle) -> None:
        super().__init__(parent)
        self._cycle, self._step = cycle, -1
        self._is_busy = self._is_stopped = False
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._wake)

    def _wake(self) -> None:
        self._cycle.tick()
        remaining = self._cycle.remaining
        if self._cycle.step == self._step and (remaining is None or remaining > QUIET_SECONDS):
            self.beat.emit()
        self.follow()

    def follow(self) -> None:
        """Call it after anything that may have moved the cycle."""
        is_on_course = self._step == self._cycle.step and self._timer.isActive()  # Keys must not put off the beat.
        if self._is_busy or self._is_stopped or is_on_course:
            return
        self._is_busy = True
        try:
            while self._step != self._cycle.step:
                self._step = self._cycle.step
                self.stepped.emit()
        finally:
            self._is_busy = False
        remaining = self._cycle.remaining
        # Timers count whole milliseconds and wake late, so the last one or two are spent in the event loop.
        wait = BEAT_SECONDS if remaining is None else min(remaining - _POLLED_SECONDS, BEAT_SECONDS)
        if self._cycle.phase != "finished":
            self._timer.start(max(int(wait * 1000), 0))

    def stop(self) -> None:
        self._is_stopped = True
        self._timer.stop()
