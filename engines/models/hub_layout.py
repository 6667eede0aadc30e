"""Telling what a folder in transformers' and Optimum's layout holds, without loading it."""

from pathlib import Path
from typing import Any

from engines.files import read_structured
from engines.models.sources import folder_of

MERGED_DECODER, ENCODER = "decoder_model_merged.onnx", "encoder_model.onnx"


def optional_config(path: Path) -> dict[str, Any]:
    return read_structured(path, dict[str, Any]) if path.is_file() else {}


def stated_config(path: Path) -> dict[str, Any]:
    """The config.json of a model's folder or graph. A description file of the lab's own overrules it."""
    folder = folder_of(str(path))
    graphs = [*folder.glob("*.onnx"), *folder.glob("onnx/*.onnx")]
    if not graphs or any(graph.with_suffix(".toml").is_file() for graph in graphs):
        return {}
    return optional_config(folder / "config.json")


def has_head(config: dict[str, Any], *heads: str) -> bool:
    return any(str(name).endswith(heads) for name in config.get("architectures") or ())


def find_graph(folder: Path, name: str) -> Path | None:
    return next((file for file in (folder / name, folder / "onnx" / name) if file.is_file()), None)


def hub_graphs(files: list[str], *names: str) -> list[str] | None:
    """Patterns for these graphs and their weights, if a repository has them all. Quantised variants are left."""
    place = next((place for place in ("", "onnx/") if all(place + name in files for name in names)), None)
    return None if place is None else [f"{place}{name}*" for name in names]
