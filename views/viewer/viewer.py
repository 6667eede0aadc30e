"""One item's truth and output, over its picture or video. Files are decoded off the GUI thread."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDoubleSpinBox, QLabel, QSlider, QWidget

from app.testing.browsing import ItemDetail
from app.testing.viewing import Frame, View, frame_of, view_of
from engines.i18n import _
from engines.vision.marks import Mark
from engines.vision.review import ERROR_NAMES
from views.kit.fields import Choice
from views.kit.jobs import Jobs
from views.kit.widgets import Notice, button, column, holder, label, row
from views.viewer.canvas import OUTCOME_COLOURS, Canvas
from views.viewer.plots import EventChart, PathChart

_MARKED_ERRORS = [error for error in ERROR_NAMES if error != "false_alarm"]  # That one is of a whole item.
_LAYERS: dict[str, Callable[[Mark], bool]] = {
    "both": lambda mark: mark.side == "true" or (mark.side == "found" and mark.outcome != "ignored"),
    "true": lambda mark: mark.side == "true",
    "found": lambda mark: mark.side == "found" and mark.outcome != "ignored",
    "errors": lambda mark: bool(mark.error),
    "all": lambda mark: mark.side != "difference",
}


def _legend() -> QLabel:
    names = {"tp": _("Right"), "fp": _("Wrong"), "fn": _(ERROR_NAMES["missed"]), "ignored": _("Not scored")}
    keys = [f'<span style="color: {OUTCOME_COLOURS[outcome]}">■</span> {name}' for outcome, name in names.items()]
    legend = label(" &nbsp; ".join(keys), "muted")
    legend.setTextFormat(Qt.TextFormat.RichText)  # Its words are ours alone.
    return legend


class Viewer(QWidget):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self._detail: ItemDetail | None = None
        self._view: View | None = None
        self._frame: Frame | None = None
        self._next_work: Callable[[], Callable[[], None]] | None = None
        self._is_busy = False
        self.canvas, self.paths, self.events, self.notice = Canvas(_("Picture")), PathChart(), EventChart(), Notice()
        self.canvas.setToolTip(_("The wheel or + and − zoom, dragging pans, and a double click fits."))
        self.layer = Choice(
            [
                (_("Truth and output"), "both"),
                (_("Truth"), "true"),
                (_("Model output"), "found"),
                (_("Errors only"), "errors"),
                *((_(ERROR_NAMES[error]), error) for error in _MARKED_ERRORS),
                (_("With unscored outputs"), "all"),
            ]
        )
        self.colouring = Choice([(_("Colour by verdict"), True), (_("Colour by class or track"), False)])
        self.least_score = QDoubleSpinBox(maximum=1, singleStep=0.05, prefix="≥ ")
        self.colouring.setMinimumContentsLength(18)
        self.least_score.setToolTip(_("Outputs with a lower confidence are not drawn. The result does not change."))
        for field, name in (
            (self.layer, _("What is drawn")),
            (self.colouring, _("Colours")),
            (self.least_score, _("Confidence")),
        ):
            field.setAccessibleName(name)
        for signal in (
            self.layer.currentIndexChanged,
            self.colouring.currentIndexChanged,
            self.least_score.valueChanged,
        ):
            signal.connect(self._draw_marks)
        self.slider, self._position = QSlider(Qt.Orientation.Horizontal), label(role="muted")
        self.slider.setAccessibleName(_("Video frame"))
        self.slider.valueChanged.connect(self._seek)
        self.next_error = button(_("Next error"), self._go_to_next_error)
        self._tools = holder(row(self.layer, self.colouring, self.least_score, grow=self.layer, spacing=6))
        self._transport = holder(row(self.slider, self._position, self.next_error, grow=self.slider))
        self._outcome_keys = _legend()
        self._legend = holder(row(label(_("Dashed: truth. Solid: output."), "muted"), None, self._outcome_keys))
        parts = (self._tools, self.canvas, self.paths, self.events, self._transport, self._legend)
        self.setLayout(column(self.notice, *parts, grow=self.canvas, spacing=4))
        for part in parts:
            part.setVisible(part is self.canvas)

    def _work(self, work: Callable[[], Callable[[], None]] | None) -> None:
        """One job at a time, and only the latest wish waits, so that a held arrow key piles nothing up."""
        self._next_work = work
        if work and not self._is_busy:
            self._is_busy, self._next_work = True, None
            self._jobs.start(
                self, lambda _worker: work(), self._finish, lambda fault: self._finish(partial(self._fail, fault))
            )

    def _finish(self, show: Callable[[], None]) -> None:
        self._is_busy = False
        show()
        self._work(self._next_work)

    def _fail(self, fault: str) -> None:
        self._frame = None
        self.canvas.show_frame(Frame([], []))
        self.notice.error(fault)

    def show_detail(self, detail: ItemDetail) -> None:
        def work() -> Callable[[], None]:
            view = view_of(detail)
            return partial(self._show_view, detail, view, frame_of(view, 1 if view.frames else 0))

        self._detail, self._view = detail, None
        self._work(work)

    def _show_view(self, detail: ItemDetail, view: View, frame: Frame) -> None:
        if detail is not self._detail:
            return
        self.slider.setRange(1, max(view.frames, 1))
        self.slider.setValue(1)
        self._view = view
        marks = [mark for marks in view.marks.values() for mark in marks]
        is_paired = any(mark.outcome in ("tp", "fn") for mark in marks) or bool(view.events)
        for part, is_shown in (
            (self._tools, marks),
            (self._legend, marks or view.events),
            (self.least_score, any(mark.score is not None for mark in marks)),
            (self.colouring, is_paired),
            (self.canvas, view.has_picture),
            (self.paths, view.paths),
            (self.events, view.events),
            (self._transport, view.frames),
            (self.next_error, any(mark.error for mark in marks)),
        ):
            part.setVisible(bool(is_shown))
        if view.paths:
            self.paths.show_paths(*view.paths)
        self.events.setMaximumHeight(90 if view.has_picture else 220)
        self.events.show_events(view.events, view.frames / view.frame_rate if view.frame_rate else 0)
        self._show_frame(view, 1, frame)
        self.canvas.fit()

    def _seek(self, number: int) -> None:
        if view := self._view:
            self._work(lambda: partial(self._show_frame, view, number, frame_of(view, number)))

    def _show_frame(self, view: View, number: int, frame: Frame) -> None:
        if view is not self._view:
            return
        seconds = (number - 1) / view.frame_rate if view.frame_rate else None
        self._position.setText(f"{number} / {view.frames}" + ("" if seconds is None else f" · {seconds:.2f} s"))
        self.events.now.setValue(seconds or 0)
        self._frame = frame
        self.notice.tell("")
        self.canvas.show_frame(replace(frame, marks=[]))
        self._draw_marks()

    def show_only(self, error: str) -> None:
        self.layer.choose(error if error in _MARKED_ERRORS else "both")

    def _is_drawn(self, mark: Mark) -> bool:
        layer = self.layer.value()
        is_chosen = _LAYERS[layer](mark) if layer in _LAYERS else mark.error == layer
        return is_chosen and not (mark.score is not None and self.least_score.value() > max(mark.score, 0))

    def _draw_marks(self) -> None:
        self._outcome_keys.setVisible(
            (self.colouring.isVisibleTo(self) and self.colouring.value()) or self.events.isVisibleTo(self)
        )
        marks = filter(self._is_drawn, self._frame.marks if self._frame else ())
        self.canvas.show_marks(sorted(marks, key=lambda mark: not mark.error), by_outcome=self.colouring.value())

    def _go_to_next_error(self) -> None:
        frames = self._view.marks.items() if self._view else ()
        wrong = sorted(number for number, marks in frames if any(mark.error and self._is_drawn(mark) for mark in marks))
        if wrong:
            self.slider.setValue(next((number for number in wrong if number > self.slider.value()), wrong[0]))
