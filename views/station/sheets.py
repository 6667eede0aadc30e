"""The screens between items: the welcome, what comes next, breaks and the end."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from engines.i18n import LANGUAGE_NAMES, _, current_language
from engines.rating.cycle import Cycle
from engines.rating.packs import Pack, fingerprint
from engines.rating.rubrics import Scale
from views.kit.widgets import Part, column, holder, row
from views.station.look import ACCENT, MUTED, TEXT, URGENT, key_hint, pane, px, words
from views.station.scale import Levels

Keys = Sequence[tuple[str, str]]


def sheet(title: str, text: str = "", *parts: Part, keys: Keys = (), note: str = "", colour: str = TEXT) -> QWidget:
    lines = [words(title, 32, colour, bold=True, wrap=True), *([words(text, 18, wrap=True)] if text else [])]
    hints = row(*(key_hint(key, meaning, 17) for key, meaning in keys), None, spacing=px(28))
    middle = holder(column(None, *lines, *parts, hints, None, words(note, 13, MUTED, wrap=True), spacing=px(20)))
    middle.setMaximumWidth(px(1100))
    layout = row(middle)
    layout.setContentsMargins(px(30), px(16), px(30), px(16))
    return holder(layout)


def go_on() -> Keys:
    return [(_("Space"), _("Go on"))]


def welcome(pack: Pack, left: int, is_resumed: bool) -> QWidget:
    scoring = _(
        "Press 1 to 5, where 5 is the best. You have {seconds:g} s for each score.",
        seconds=pack.protocol.scoring_seconds,
    )
    steps = (
        (_("Take it in"), _("Read, look and listen while the grey bar runs. Scores are not taken yet.")),
        (_("Score now"), scoring),
        (_("Nothing is lost"), _("What you miss returns at the end. If an item does not play properly, press F.")),
    )
    cards = row(spacing=px(12))
    for name, text in steps:
        cards.addWidget(pane(words(name, 20, ACCENT, bold=True), words(text, 16, wrap=True), None), 1)
    greeting = (
        _("Welcome back, {name}", name=pack.rater_name) if is_resumed else _("Welcome, {name}", name=pack.rater_name)
    )
    return sheet(
        greeting,
        _("Items to rate: {count}. Work alone, and give your own opinion.", count=left),
        cards,
        keys=[*go_on(), ("L", LANGUAGE_NAMES["en" if current_language() == "zh" else "zh"])],
        note=_(
            "Panel {number} · rater {code} · signed by {key}",
            number=pack.panel,
            code=pack.rater,
            key=fingerprint(pack.issuer),
        ),
    )


def _guide(scales: Sequence[Scale]) -> list[Part]:
    if len(scales) == 1:
        levels = Levels()
        levels.show_scale(scales[0], is_open=True)
        return [words(f"{scales[0].name} · {scales[0].question}", 20, ACCENT, bold=True, wrap=True), levels]
    grid = QGridLayout()
    grid.setHorizontalSpacing(px(24))
    grid.setColumnStretch(1, 1)
    for number, scale in enumerate(scales):
        grid.addWidget(words(str(scale.name), 17, ACCENT, bold=True), number, 0)
        grid.addWidget(words(str(scale.question), 17, wrap=True), number, 1)
    return [pane(grid)]


def notice(cycle: Cycle) -> QWidget:
    if cycle.notice == "halted":
        text = _("This computer could not store your work, so the last vote was not counted. Please call the operator.")
        cause = words(cycle.error, 15, MUTED, wrap=True)
        return sheet(_("Not saved"), text, cause, keys=[(_("Space"), _("Try again"))], colour=URGENT)
    title, text = {
        "training": (
            _("Practice"),
            _("These scores do not count and have no time limit. After each you see the lab's score."),
        ),
        "rating": (_("Rating begins"), _("These scores count. The meaning of each level stays on the screen.")),
        "make_up": (_("Make-up"), _("The items that were missed or did not play now return.")),
        "paused": (_("Paused"), _("Your votes are saved. Go on when you are ready.")),
        "rested": (_("The break is over"), _("Your votes are saved. Go on when you are ready.")),
    }[cycle.notice]
    passes = max(trial.section for trial in cycle.pack.trials)
    if cycle.notice == "rating" and passes > 1:
        title = _("Pass {number} of {total}", number=cycle.trial.section, total=passes)
    asked = {scale for trial in cycle.pack.trials if trial.section == cycle.trial.section for scale in trial.scales}
    scales = [scale for scale in cycle.pack.scales if scale.id in asked]
    return sheet(title, text, *(_guide(scales) if cycle.notice in ("training", "rating") else []), keys=go_on())


def blank(cycle: Cycle) -> QWidget:
    said = {
        "missed": _("Time ran out."),
        "fault": _("That item did not play properly. It does not count against you."),
        "": "",
    }[cycle.setback]
    line = words(said, 18, MUTED)
    line.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return line
