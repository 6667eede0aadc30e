"""Inputs that need no reference, as a file of one prompt a line or a folder of pictures."""

from pathlib import Path

from engines.datasets.items import DataSet, Item, Media
from engines.datasets.labels.common import files_of, visible
from engines.datasets.media import MEDIA_SUFFIXES
from engines.datasets.tables import TABLE_SUFFIXES
from engines.files import format_suffix, read_text
from engines.settings import Settings
from engines.standards.catalogue import Task


def read_dataset(path: Path, task: Task, settings: Settings) -> DataSet | None:
    items: list[Item] = []
    is_prompted = task.inputs == ("text",) and (task.measures_model or (task.procedure and task.output != "text"))
    if is_prompted and path.is_file() and format_suffix(path) == ".txt" and "\t" not in (text := read_text(path)):
        lines = filter(None, map(str.strip, text.split("\n")))
        items = [Item(str(number), line) for number, line in enumerate(lines, 1)]
    elif task.measures_model and task.inputs == ("image",) and not visible(path, *TABLE_SUFFIXES):
        files = files_of(path, *MEDIA_SUFFIXES["image"])
        items = [Item(file.name, media=(Media("image", file.name, str(file.absolute())),)) for file in files]
    return DataSet(str(path), tuple(items)) if items else None
