"""The rating screen: the tuple above, and the question, the countdown and the levels below."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from engines.i18n import _
from engines.rating.cycle import Cycle
from views.kit.widgets import column, row
from views.station.look import GOOD, MUTED, key_hint, px, words
from views.station.scale import Countdown, Levels, Steps
from views.station.stage import Stage


class Board(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.stage: Stage | None = None
        self.levels, self.countdown, self._steps = Levels(), Countdown(), Steps()
        self._task, self._count, self._status = words("", 15, bold=True), words("", 15, MUTED), words("", 15, GOOD)
        self.question, self.lesson = words("", 20, bold=True), words("", 17, GOOD, wrap=True)
        self.question.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._hints = {
            "optional": key_hint("0", _("Not applicable")),
            "scroll": key_hint("↑ ↓", _("Scroll the text")),
            "zoom": key_hint(_("Click"), _("Magnify an image")),
            "go_on": key_hint(_("Space"), _("Go on")),
        }
        keys = row(
            key_hint("1 – 5", _("Give a score")),
            *self._hints.values(),
            None,
            key_hint("F", _("Playback fault")),
            key_hint("P", _("Pause after this item")),
            spacing=px(22),
        )
        self._room = column()
        layout = column(
            row(self._task, self._steps, self._status, self._count, grow=self._steps, spacing=px(18)),
            self._room,
            self.countdown,
            self.question,
            self.lesson,
            self.levels,
            keys,
            grow=self._room,
            spacing=px(8),
        )
        layout.setContentsMargins(px(22), px(14), px(22), px(12))
        self.setLayout(layout)

    def put(self, stage: Stage | None) -> None:
        if self.stage:
            self._room.removeWidget(self.stage)
            self.stage.release()
        self.stage = stage
        if stage:
            self._room.addWidget(stage)
            stage.show()

    def show_state(self, cycle: Cycle) -> None:
        trial, is_answered = cycle.trial, cycle.phase in ("saved", "lesson")
        scale = cycle.pack.scale(cycle.scale if is_answered else cycle.ledger.unanswered(cycle.position)[0])
        lesson = trial.lesson if cycle.phase == "lesson" else None
        self._task.setText(str(cycle.stimulus.task))
        self._steps.show_steps(
            [str(cycle.pack.scale(each).name) for each in trial.scales], trial.scales.index(scale.id)
        )
        self.question.setText(str(scale.question))
        self.levels.show_scale(
            scale,
            is_open=cycle.phase == "scoring" or is_answered,
            given=cycle.score if is_answered else None,
            expected=lesson.score if lesson else None,
        )
        self.lesson.setVisible(bool(lesson))
        if lesson:
            given = cycle.score or _("Not applicable")
            verdict = _("You gave {given}; the lab gives {score}.", given=given, score=lesson.score)
            self.lesson.setText(f"{verdict} {lesson.explanation[:600]}")
        shown = {
            "optional": scale.optional,
            "scroll": bool(self.stage and any(text.overflows for text in self.stage.texts)),
            "zoom": bool(self.stage and self.stage.images),
            "go_on": bool(lesson),
        }
        for name, hint in self._hints.items():
            hint.setVisible(shown[name])
        self._count.setText(_place(cycle))
        self.show_time(cycle)

    def show_time(self, cycle: Cycle) -> None:
        self._status.setText(_("Pausing after this item") if cycle.wants_pause else "")
        if cycle.phase in ("saved", "lesson"):
            self.countdown.show_time(_("Vote saved"), None, None, is_scoring=True)
        elif cycle.phase == "scoring":
            self.countdown.show_time(_("Score now"), cycle.remaining, cycle.planned, is_scoring=True)
        else:
            seconds = cycle.stimulus.seconds
            remaining = cycle.remaining if cycle.phase == "showing" else seconds
            self.countdown.show_time(_("Take it in"), remaining, seconds, is_scoring=False)


def _place(cycle: Cycle) -> str:
    lessons = sum(bool(trial.lesson) for trial in cycle.pack.trials)
    if cycle.trial.lesson:
        return _("Practice {number} / {total}", number=cycle.position + 1, total=lessons)
    if cycle.ledger.setbacks(cycle.position):
        return _("Make-up: {count} left", count=len({*cycle.ledger.due(), cycle.position}))
    return f"{cycle.position + 1 - lessons} / {len(cycle.pack.trials) - lessons}"
