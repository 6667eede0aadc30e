"""Where a graph's description comes from: its own file, else the publisher's configuration."""

from pathlib import Path

from engines.files import read_text
from engines.models.described import published
from engines.models.described.description import Description, class_file_of, description_file_of, parse_description
from engines.models.sources import folder_of, undescribed


def find_description(graph: Path) -> tuple[Description, Path] | None:
    """With the file that it was read or inferred from. Classes may still be a file's name."""
    own, folder = description_file_of(graph), folder_of(str(graph))
    if own.is_file():
        return parse_description(read_text(own), own), own
    if (folder / "preprocessor_config.json").is_file():
        return published.from_transformers(folder), folder / "preprocessor_config.json"
    embedded = published.from_ultralytics(graph)
    return (embedded, graph) if embedded else None


def description_of(graph: Path) -> Description:
    if not (found := find_description(graph)):
        raise undescribed(graph)
    return found[0]


def describing_files(graph: Path) -> list[Path]:
    """They decide the answers as the weights do, so they are part of the model's hash."""
    own = description_file_of(graph)
    if not own.is_file():
        return []
    classes = class_file_of(description_of(graph), folder_of(str(graph)))
    return [own, classes] if classes and classes.is_file() else [own]
