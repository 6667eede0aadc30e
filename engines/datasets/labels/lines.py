"""Folders of text files in which a line is an object."""

import re
from collections.abc import Iterator
from pathlib import Path

from engines.datasets.labels.common import files_of, head_of
from engines.datasets.labels.numbering import is_class_list
from engines.files import read_text

NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
Line = tuple[int, list[str]]  # its number in the file, and its words


def label_files(path: Path) -> list[Path]:
    files = files_of(path, ".txt")
    return [file for file in files if not is_class_list(file) and not re.match("(?i)licen[cs]e|readme", file.name)]


def _is_note(line: str) -> bool:
    return not line.strip() or line.startswith(("#", "imagesource", "gsd"))


def lines_of(file: Path) -> Iterator[Line]:
    for number, line in enumerate(read_text(file).split("\n"), 1):
        if not _is_note(line):
            yield number, line.replace(",", " ").split()


def first_line(path: Path) -> str:
    """Of the first file that has one, with single spaces between its words."""
    lines = (line for file in label_files(path) for line in head_of(file).decode("latin-1").split("\n"))
    return next((" ".join(line.replace(",", " ").split()) for line in lines if not _is_note(line)), "")
