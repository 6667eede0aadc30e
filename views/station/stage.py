"""One tuple on the screen: its parts laid out, its clips played in turn, and a watch on how they play."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QFrame, QGridLayout, QHBoxLayout, QVBoxLayout, QWidget

from engines.i18n import _
from engines.rating.events import FaultCause, Played
from engines.rating.stimuli import Part, Stimulus
from views.kit.widgets import column, row
from views.players.image import ImagePlayer
from views.players.text import LARGEST, TextPlayer
from views.station.look import ACCENT, MUTED, font, pane, px, words, zoom

if TYPE_CHECKING:
    from views.players.clip import ClipPlayer

LATE_FRAME_SECONDS = 0.5
OVERRUN_SECONDS = 1.5
_LEAST_SHARE_DECODED, _LEAST_SHARE_SHOWN = 0.98, 0.9
_LINES_IN_A_BAND = 2

Numbered = tuple[int, Part]


def _side(part: Part) -> tuple[str, int]:
    return ("input" if part.role.startswith("earlier") else part.role), part.reply


class Stage(QWidget):
    """Built during the blank, so that every part is loaded before its time begins."""

    ready = Signal()
    played = Signal(object)
    faulted = Signal(str)

    def __init__(self, stimulus: Stimulus, trial: int, folder: Path, width: int) -> None:
        super().__init__()
        self.trial, self._folder = trial, folder
        self.texts: list[TextPlayer] = []
        self.images: list[ImagePlayer] = []
        self.clips: list[tuple[Numbered, ClipPlayer]] = []
        self._playing = 0
        self._lead_in = QTimer(
            self, singleShot=True, interval=round(stimulus.lead_in * 1000), timerType=Qt.TimerType.PreciseTimer
        )
        self._lead_in.timeout.connect(self._play_next)
        sides = [list(parts) for _side_, parts in groupby(enumerate(stimulus.parts), lambda each: _side(each[1]))]
        self.setLayout(self._arranged(sides, width))

    def _band_height(self, parts: Sequence[Numbered], width: int) -> int:
        """A short input or reference lies across the screen, and leaves the width to the output. Otherwise 0."""
        part, metrics = parts[0][1], QFontMetrics(font(LARGEST))
        if len(parts) > 1 or part.kind != "text" or part.role == "output" or len(part.text) > 400:
            return 0
        lines = sum(int(metrics.horizontalAdvance(line) / (0.8 * width)) + 1 for line in part.text.split("\n"))
        return round(lines * metrics.lineSpacing() * 1.08) + 8 if lines <= _LINES_IN_A_BAND else 0

    def _arranged(self, sides: list[list[Numbered]], width: int) -> QVBoxLayout:
        middle = row(spacing=px(10))
        whole = column(middle, grow=middle, spacing=px(10))
        for parts in sides:
            role, reply = _side(parts[0][1])
            names = {"input": _("Input"), "output": _("Output to rate"), "reference": _("Reference")}
            name = _("Reply {letter}", letter=chr(ord("A") + (reply - 1) % 26)) if reply else names[role]
            caption = words(name, 14, ACCENT if role == "output" else MUTED, bold=True)
            if height := self._band_height(parts, width):
                text = self._text([part for _number, part in parts])
                text.setFixedHeight(height)
                caption.setMinimumWidth(px(40))
                caption.setContentsMargins(0, 0, 0, px(6))
                whole.insertWidget(0 if role == "input" else -1, pane(row(caption, text, grow=text, spacing=px(14))))
            else:
                is_small = role != "output" and all(
                    part.kind == "audio" or len(part.text) in range(1, 120) for _number, part in parts
                )
                middle.addWidget(self._pane(caption, parts, role == "output"), 2 if is_small else 3)
        return whole

    def _pane(self, caption: QWidget, parts: Sequence[Numbered], is_rated: bool) -> QFrame:
        body = column(spacing=px(8))
        pictures = [each for each in parts if each[1].kind in ("image", "video")]
        sounds = [each for each in parts if each[1].kind == "audio"]
        if pictures:
            grid, across = QGridLayout(), 1 if len(pictures) == 1 else 2 if len(pictures) <= 4 else 3
            for place, picture in enumerate(pictures):
                grid.addWidget(self._media(picture), *divmod(place, across))
            body.addLayout(grid, 6)
        if sounds:
            strip = QHBoxLayout()
            for sound in sounds:
                strip.addWidget(self._media(sound))
            body.addLayout(strip, 1)
        if texts := [part for _number, part in parts if part.kind == "text"]:
            body.addWidget(self._text(texts), 1 if sum(len(part.text) for part in texts) < 80 else 4)
        return pane(caption, body, grow=body, role="rated" if is_rated else "pane")

    def _text(self, parts: Sequence[Part]) -> TextPlayer:
        is_dialogue = parts[0].role.startswith("earlier")
        speakers = {
            "earlier_system": _("Set-up"),
            "earlier_input": _("User"),
            "earlier_output": _("Model"),
            "input": _("User, now"),
        }
        passages = [
            (speakers[part.role] if is_dialogue else "" if part.text else _("(No output)"), part.text) for part in parts
        ]
        self.texts.append(TextPlayer(passages, zoom()))
        return self.texts[-1]

    def _media(self, numbered: Numbered) -> QWidget:
        part = numbered[1]
        if part.kind == "image":
            self.images.append(ImagePlayer.of_file(self._folder / part.file))
            return self.images[-1]
        if part.kind == "video":
            from views.players.video import VideoPlayer as Player
        else:
            from views.players.audio import AudioPlayer as Player  # type: ignore[assignment]
        clip = Player(self._folder / part.file, silent=not part.has_sound)
        clip.takes_clicks = False
        clip.ready.connect(self.ready)
        clip.failed.connect(self.ready)
        clip.ended.connect(self._clip_ended)
        self.clips.append((numbered, clip))
        return clip

    @property
    def is_ready(self) -> bool:
        return all(clip.is_ready for _part, clip in self.clips)

    @property
    def is_playing(self) -> bool:
        return self._playing < len(self.clips)

    def start(self) -> None:
        self._lead_in.start()

    def _play_next(self) -> None:
        if self.is_playing:
            self.clips[self._playing][1].play()

    def fault(self) -> FaultCause | None:
        """What is wrong with the showing so far, if anything."""
        if any(each.image.isNull() for each in self.images) or any(clip.has_failed for _part, clip in self.clips):
            return "undecodable"
        if self.is_playing:
            (_number, part), clip = self.clips[self._playing]
            if part.has_sound and not clip.has_sound_device:
                return "sound"
            if clip.elapsed > part.seconds + OVERRUN_SECONDS or clip.worst_lateness > LATE_FRAME_SECONDS:
                return "stall"
        return None

    def _clip_ended(self) -> None:
        (number, part), clip = self.clips[self._playing]
        fault = self.fault()
        self._playing += 1
        self.played.emit(
            Played(self.trial, number, round(clip.start_delay or 0, 4), part.frames, clip.decoded, clip.shown)
        )
        if clip.decoded < _LEAST_SHARE_DECODED * part.frames or clip.shown < _LEAST_SHARE_SHOWN * part.frames:
            fault = "frames"
        if fault:
            self.faulted.emit(fault)
        else:
            self._play_next()

    def release(self) -> None:
        self.blockSignals(True)
        self._playing = len(self.clips)
        for _part, clip in self.clips:
            clip.release()
        self.hide()
        self.deleteLater()
