from pathlib import Path

from engines.files import read_structured
from engines.i18n import N_
from engines.models.sources import folder_of, onnx_file_of

KIND, TITLE, DRIVER = "described", N_("Local vision model"), "engines.models.described.driver"
ORDER, CONVERTER = 90, "engines.models.described.converting"


def recognises(path: Path) -> bool:
    if path.suffix == ".toml":
        return "server" in read_structured(path, dict[str, object])
    if (folder_of(str(path)) / "preprocessor_config.json").is_file():
        return True
    if not (any(path.glob("*.onnx")) or any(path.glob("onnx/*.onnx")) or path.suffix.lower() == ".onnx"):
        return False
    from engines.models.described.finding import find_description

    return find_description(onnx_file_of(str(path))) is not None


def hub_files(files: list[str]) -> list[str] | None:
    is_ready = "preprocessor_config.json" in files and {"model.onnx", "onnx/model.onnx"} & set(files)
    return ["model.onnx*", "onnx/model.onnx*"] if is_ready else None
