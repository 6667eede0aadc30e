"""Files of numbers with a row for each moment of one sequence, and folders of them."""

import io
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from engines.datasets.items import DataSet, Item, at_row
from engines.datasets.labels.common import head_of, several, visible
from engines.datasets.labels.lines import NUMBER
from engines.datasets.labels.photos import ItemFinder
from engines.errors import InputError
from engines.files import read_text
from engines.i18n import _
from engines.metrics.metric import Array

_SUFFIXES = (".txt", ".csv", ".tum", ".kitti")
_TRUTH = re.compile(r"(?:^|[-_. ])(?:gt|ground[-_ ]?truth|真值)(?:$|[-_. ])", re.IGNORECASE)
_SEPARATORS = str.maketrans(",;\t，", "    ")
_ROW = re.compile(rf"^ *{NUMBER}(?: +{NUMBER}){{3,}} *\r?$", re.MULTILINE)
_LINES_ABOVE = 20


def width_of(file: Path) -> int | None:
    """How many numbers its first row has: 0 if it is empty, and None if it is no such file."""
    if not file.is_file() or file.suffix.lower() not in _SUFFIXES:
        return None
    top = "\n".join(re.split("\n+", head_of(file).decode(errors="replace"))[:_LINES_ABOVE]).translate(_SEPARATORS)
    row = _ROW.search(top)
    return len(row[0].split()) if row else None if top.strip() else 0


def read_numbers(file: Path) -> Array:
    """Whatever stands above the first row is a title or header."""
    text = read_text(file).translate(_SEPARATORS)
    if not (first := _ROW.search(text)):
        return np.zeros((0, 12))
    try:
        numbers = np.loadtxt(io.StringIO(text[first.start() :]), ndmin=2)
        if np.isfinite(numbers).all():
            return numbers
    except ValueError:
        pass
    width, above = len(first[0].split()), text.count("\n", 0, first.start())
    rows = ((number, line.partition("#")[0]) for number, line in enumerate(text.split("\n")[above:], above + 1))
    wrong = (number for number, line in rows if line.strip() and (len(line.split()) != width or not _ROW.match(line)))
    raise InputError(
        _("{where}: a row needs {count} numbers.", where=at_row(file, next(wrong, above + 1)), count=width)
    )


def _files_in(folder: Path, fits: Callable[[int], bool], depth: int = 3) -> list[Path]:
    found = []
    for path in visible(folder):
        if path.is_dir():
            found += (
                _files_in(path, fits, depth - 1) if depth and path.name not in ("det", "img1", "rgb", "depth") else []
            )
        elif (width := width_of(path)) is not None and fits(width):
            found.append(path)
    return found


def sequence_name(file: Path) -> str:
    """A file that is only called gt.txt takes its folder's name."""
    folder = file.absolute().parent
    return _TRUTH.sub("", file.stem) or (folder.parent if folder.name == "gt" else folder).name


def true_sequences(path: Path, fits: Callable[[int], bool]) -> dict[str, Path]:
    """In a folder where some files are named as the truth, only those."""
    files = _files_in(path, fits) if path.is_dir() else [path] if (width := width_of(path)) and fits(width) else []
    files = [file for file in files if _TRUTH.search(file.stem)] or files
    named = {sequence_name(file): file for file in files}
    if len(named) < len(files):
        raise several(path, files)
    return named


def found_sequences(path: Path, dataset: DataSet, fits: Callable[[int], bool]) -> list[tuple[Item, Path]]:
    """Files are joined to sequences by name, unless there is just one of each."""

    def is_output(width: int) -> bool:
        return not width or fits(width)

    files = (
        _files_in(path, is_output)
        if path.is_dir()
        else [path]
        if (width := width_of(path)) is not None and is_output(width)
        else []
    )
    files = [file for file in files if not _TRUTH.search(file.stem)] or files
    finder = ItemFinder(dataset)
    if len(dataset.items) == 1 and files:
        files = [file for file in files if finder.by_name(sequence_name(file))] or files
        if len(files) > 1:
            raise several(path, files)
        return [(dataset.items[0], files[0])]
    pairs = [
        (finder.by_name(sequence_name(file)) or finder.by_name(file.parent.name) or finder.find(file, file.stem), file)
        for file in files
    ]
    if len({item.id for item, _file in pairs}) < len(pairs):
        raise several(path, files)
    return pairs
