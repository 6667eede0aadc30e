from pathlib import Path

from engines.i18n import N_
from engines.models.hub_layout import files_of as files_of
from engines.models.hub_layout import has_head, stated_config

KIND, TITLE, DRIVER = "ctc", N_("Local speech recogniser"), "engines.models.speech.ctc"
ORDER, CONVERTER = 21, "engines.models.speech.converting"


def recognises(path: Path) -> bool:
    return has_head(stated_config(path), "ForCTC")
