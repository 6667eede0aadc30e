from pathlib import Path

from engines.i18n import N_
from engines.models import hub_layout

KIND, TITLE, DRIVER = "sound", N_("Local audio model"), "engines.models.encoders.sound"
ORDER = 11


def recognises(path: Path) -> bool:
    return "audio" in hub_layout.description_kinds(path).values()


def files_of(path: Path) -> list[Path]:
    from engines.models.encoders.sound import class_files

    return hub_layout.files_of(path) + ([] if path.is_dir() else class_files(path))
