"""The lab's raters, and which of them may sit on a panel (GB/T 45288.2 6.5 b, GB/T 45288.4 7.4 c)."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from app.commissions.opening import parse_date, today
from app.rating.records import GENDER_NAMES, Gender, Rater
from app.record.workspace import Workspace
from engines.datasets.items import at_row
from engines.errors import InputError
from engines.i18n import N_, _
from engines.rating.protocol import Protocol
from engines.rating.tables import rows_by_role

T = TypeVar("T")

_COLUMNS = {
    "name": "name rater 姓名 评分员",
    "gender": "gender sex 性别",
    "qualifications": "qualifications qualification 资质 专业背景",
    "trained": "trained training_date 培训日期",
    "colour_vision": "colour_vision color_vision 色觉正常 色觉",
    "hearing": "hearing 听力正常 听力 听觉",
}
_WOMEN: dict[str, Gender] = dict.fromkeys(("female", "f", "woman", "女"), "female")
_MEN: dict[str, Gender] = dict.fromkeys(("male", "m", "man", "男"), "male")
_ANSWERS = {
    **dict.fromkeys(("yes", "y", "true", "1", "normal", "是", "正常"), True),
    **dict.fromkeys(("no", "n", "false", "0", "否", "异常"), False),
}


def roster(workspace: Workspace) -> list[Rater]:
    return list({stored.value.code: stored.value for stored in workspace.all(Rater)}.values())


def named(raters: Sequence[Rater], name: str) -> Rater | None:
    wanted = " ".join(name.split()).casefold()
    return next((rater for rater in raters if wanted in (rater.code.casefold(), rater.name.casefold())), None)


def find_rater(workspace: Workspace, name: str) -> Rater:
    """By code or by name."""
    if not (rater := named(roster(workspace), name)):
        raise InputError(_("“{name}” is not on the roster.", name=name))
    return rater


def save_raters(workspace: Workspace, raters: Sequence[Rater]) -> list[Rater]:
    """Adds people, or corrects those whose code or name is known."""
    saved = []
    with workspace.change("save raters") as change:
        known = {rater.code: rater for rater in roster(workspace)}
        for given in raters:
            if not (name := " ".join(given.name.split())):
                raise InputError(_("A rater needs a name."))
            if given.trained and given.trained > today():
                raise InputError(_("{name}: the training date is in the future.", name=name))
            namesake = named(list(known.values()), name)
            if namesake and given.code not in ("", namesake.code):
                raise InputError(_("Two raters are named “{name}”. Add something to tell them apart.", name=name))
            rater = replace(
                given, name=name, code=given.code or (namesake.code if namesake else f"R{len(known) + 1:02}")
            )
            if known.get(rater.code) != rater:
                known[rater.code] = change.add(rater).value
            saved.append(rater)
    return saved


def _one_of(text: str, meanings: Mapping[str, T]) -> T:
    if (plain := unicodedata.normalize("NFKC", text).lower()) not in meanings:
        raise InputError(_("“{text}” is none of: {known}.", text=text[:40], known=", ".join(meanings)))
    return meanings[plain]


def parse_gender(text: str) -> Gender:
    return _one_of(text, _WOMEN | _MEN)


def _read_roster(path: Path) -> list[tuple[Rater, set[str]]]:
    """Each rater, with the fields that their row fills."""
    raters: dict[str, tuple[Rater, set[str]]] = {}
    for number, cells in rows_by_role(path, _COLUMNS, ("name", "gender")):
        try:
            if not (name := " ".join(cells["name"].split())):
                raise InputError(_("A rater needs a name."))
            rater = Rater(
                name=name,
                gender=parse_gender(cells["gender"]),
                qualifications=cells["qualifications"],
                trained=parse_date(re.sub(r"[ T]\d\d?:.*", "", cells["trained"])),
                colour_vision=_one_of(cells["colour_vision"] or "yes", _ANSWERS),
                hearing=_one_of(cells["hearing"] or "yes", _ANSWERS),
            )
            if raters.setdefault(name.casefold(), (rater, {role for role in cells if cells[role]}))[0] != rater:
                raise InputError(_("Two raters are named “{name}”. Add something to tell them apart.", name=name))
        except InputError as error:
            raise InputError(f"{at_row(path, number)}: {error}") from None
    return list(raters.values())


def import_roster(workspace: Workspace, path: Path) -> list[Rater]:
    """For someone who is on the roster already, an empty cell leaves what is known."""
    known = roster(workspace)
    rows = [(named(known, rater.name) or rater, rater, filled) for rater, filled in _read_roster(path)]
    return save_raters(
        workspace,
        [replace(old, **{name: getattr(new, name) for name in filled - {"name"}}) for old, new, filled in rows],
    )


def unfitness(rater: Rater, training_days: int, *, to_see: bool = False, to_hear: bool = False) -> str:
    """Why the rater cannot be drawn today; empty if they can."""
    reasons = (
        (rater.is_retired, _("No longer rates")),
        (not rater.trained, _("Not trained")),
        (rater.trained and (today() - rater.trained).days > training_days, _("Training has lapsed")),
        (to_see and not rater.colour_vision, _("Not for colour pictures")),
        (to_hear and not rater.hearing, _("Not for sound")),
    )
    return next((reason for applies, reason in reasons if applies), "")


ROSTER_COLUMNS: tuple[tuple[str, Callable[[Rater], str]], ...] = (
    (N_("Rater"), lambda rater: rater.code),
    (N_("Full name"), lambda rater: rater.name),
    (N_("Gender"), lambda rater: _(GENDER_NAMES[rater.gender])),
    (N_("Trained on"), lambda rater: str(rater.trained or "")),
    (N_("Qualifications"), lambda rater: rater.qualifications),
    (N_("Restrictions"), lambda rater: unfitness(rater, Protocol().training_days, to_see=True, to_hear=True)),
)
