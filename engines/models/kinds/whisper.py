from pathlib import Path

from engines.i18n import N_
from engines.models.hub_layout import ENCODER, MERGED_DECODER, hub_graphs, optional_config, stated_config
from engines.models.sources import folder_of

KIND, TITLE, DRIVER = "whisper", N_("Local speech recogniser"), "engines.models.speech.whisper"
ORDER, IS_FOLDER, CONVERTER = 20, True, "engines.models.speech.converting"


def recognises(path: Path) -> bool:
    built = optional_config(folder_of(str(path)) / "genai_config.json").get("model")
    return "whisper" in (stated_config(path).get("model_type"), isinstance(built, dict) and built.get("type"))


def hub_files(files: list[str]) -> list[str] | None:
    return hub_graphs(files, ENCODER, MERGED_DECODER)
