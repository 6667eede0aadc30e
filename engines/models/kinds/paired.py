from pathlib import Path

from engines.i18n import N_
from engines.models.hub_layout import description_kinds

KIND, TITLE, DRIVER = "paired", N_("Local paired encoders"), "engines.models.encoders.paired"
ORDER = 10


def recognises(path: Path) -> bool:
    return len(set(description_kinds(path).values())) > 1
