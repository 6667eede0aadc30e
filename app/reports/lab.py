"""The lab's name, pictures and accredited scope."""

import io
import re
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from app.record.workspace import Workspace
from app.reports.records import Lab
from engines.errors import InputError
from engines.i18n import _
from engines.standards.catalogue import all_tasks, find_task
from engines.standards.readings import is_within

SAMPLE_PREFIX = "SAMPLE"
PICTURE_PIXELS = 900
MAX_MARKS, MAX_TEXT = 4, 2000


def lab_of(workspace: Workspace) -> Lab:
    stored = workspace.latest(Lab)
    return stored.value if stored else Lab()


def store_picture(workspace: Workspace, path: Path) -> str:
    """As a small PNG, with its transparency and without its metadata."""
    from PIL import Image, ImageOps

    try:
        with Image.open(path) as opened:
            picture = ImageOps.exif_transpose(opened).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(_("{path}: the file cannot be read ({cause}).", path=path, cause=error)) from None
    picture.thumbnail((PICTURE_PIXELS, PICTURE_PIXELS))
    picture.info.clear()
    file = io.BytesIO()
    picture.save(file, "PNG")
    return workspace.evidence.put(file.getvalue())


def _scope(texts: Iterable[str]) -> tuple[str, ...]:
    parts = [part.strip() for text in texts for part in re.split(r"[,;，；、\n]", text) if part.strip()]
    known = (part if any(is_within(task.id, part) for task in all_tasks()) else find_task(part).id for part in parts)
    return tuple(dict.fromkeys(known))


def save_lab(workspace: Workspace, lab: Lab) -> Lab:
    lab = replace(lab, name=lab.name.strip(), prefix=lab.prefix.strip(), scope=_scope(lab.scope))
    if not lab.name:
        raise InputError(_("The lab needs a name."))
    if not re.fullmatch(r"\w[\w-]{0,15}", lab.prefix) or lab.prefix.upper() == SAMPLE_PREFIX:
        raise InputError(_("The prefix of report numbers takes 1 to 16 letters, digits or hyphens, and is not SAMPLE."))
    if len(lab.marks) > MAX_MARKS:
        raise InputError(_("A report has room for {count} marks.", count=MAX_MARKS))
    if max(map(len, (lab.name, lab.english_name, lab.address, lab.contact, lab.statement))) > MAX_TEXT:
        raise InputError(_("A detail of the lab is over the limit of {count} characters.", count=MAX_TEXT))
    with workspace.change("set lab details") as change:
        if lab != lab_of(workspace):
            change.add_evidence(filter(None, (lab.logo, lab.seal, *lab.marks)))
            change.add(lab)
    return lab
