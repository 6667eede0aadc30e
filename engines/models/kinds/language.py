from pathlib import Path

from engines.i18n import N_
from engines.models.sources import folder_of

KIND, TITLE, DRIVER = "language", N_("Local language model"), "engines.models.language.driver"
ORDER, IS_FOLDER, CONVERTER = 50, True, "engines.models.language.converting"


def recognises(path: Path) -> bool:
    return (folder_of(str(path)) / "genai_config.json").is_file()


def hub_files(files: list[str]) -> list[str] | None:
    return ["*.onnx", "*.onnx.data"] if "genai_config.json" in files else None
