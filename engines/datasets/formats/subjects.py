"""A folder of images for each person or object that is to be recognised."""

from pathlib import Path

from engines.datasets.folders import class_folder_items, main_part
from engines.datasets.formats.vision_tables import with_shapes
from engines.datasets.items import DataSet
from engines.settings import Settings
from engines.standards.catalogue import Task


def read_dataset(path: Path, task: Task, settings: Settings) -> DataSet | None:
    if "identity" not in task.answers or not path.is_dir() or main_part(path):
        return None
    items = tuple(class_folder_items(path, task))
    return with_shapes(DataSet(str(path), items), task, settings) if items else None
