"""Which of transformers' image models can be converted to ONNX."""

from pathlib import Path
from typing import Any

_HEADS = ("ForImageClassification", "ForObjectDetection", "ForSemanticSegmentation")


def converts(config: dict[str, Any]) -> bool:
    return any(head in name for name in config.get("architectures") or () for head in _HEADS)


def convert(folder: Path, target: Path, precision: str) -> None:
    from engines.models.described.exporting import export

    export(folder, target)
