"""A folder of images, recordings or videos with no labels, for a task whose outputs people rate."""

from pathlib import Path

from engines.datasets.folders import main_part, tables_in
from engines.datasets.items import DataSet, Item, Media
from engines.datasets.labels.common import visible
from engines.datasets.media import MEDIA_SUFFIXES
from engines.settings import Settings
from engines.standards.catalogue import Task


def read_dataset(path: Path, task: Task, settings: Settings) -> DataSet | None:
    kind = task.inputs[0]
    if not task.rubric or "text" in task.inputs or not path.is_dir() or main_part(path) or tables_in(path):
        return None
    files = sorted(visible(path, *MEDIA_SUFFIXES[kind]))
    items = tuple(Item(file.name, media=(Media(kind, file.name, str(file.absolute())),)) for file in files)
    return DataSet(str(path), items) if items else None
