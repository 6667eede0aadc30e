"""DOTA: four corners, a class and a difficulty or confidence on each line, or a Task1_<class>.txt of results."""

import re
from pathlib import Path

from engines.datasets.items import at_row
from engines.datasets.labels.common import BOX_KINDS, Labels, Picture, Purpose, Role, blaming, number_in
from engines.datasets.labels.lines import NUMBER, first_line, label_files, lines_of
from engines.i18n import _
from engines.vision.shapes import Region, Scene, as_shape

_LABEL = re.compile(rf"(?:{NUMBER} ){{8}}(?!{NUMBER}(?: |$))\S+(?: \S+)*")
_RESULTS = "Task1_"


def merit(path: Path, kind: str, role: Role) -> int:
    files = label_files(path) if kind in BOX_KINDS else []
    if files and files[0].name.startswith(_RESULTS):
        return 3 * (role == "output")
    if not files or not _LABEL.fullmatch(line := first_line(path)):
        return 0
    has_scores = "." in line.rpartition(" ")[2]
    return 2 + has_scores if has_scores == (role == "output") else int(role == "output")


def _region(words: list[str]) -> Region:
    """A whole number after the class is the difficulty, and a fraction the confidence."""
    if len(words) < 9:
        raise ValueError(_("a line needs eight numbers and a class"))
    last = words[-1] if len(words) > 9 and re.fullmatch(NUMBER, words[-1]) else ""
    fields = {"label": " ".join(words[8 : -1 if last else None]), "corners": [number_in(word) for word in words[:8]]}
    mark = {"difficult": last.strip("0") != ""} if last.isdecimal() or not last else {"score": float(last)}
    return as_shape(fields | mark, Region)


def read(path: Path, purpose: Purpose) -> Labels:
    regions: dict[str, list[Region]] = {}
    for file in label_files(path):
        is_results = file.name.startswith(_RESULTS)
        if not is_results:
            regions[file.stem] = []
        for number, words in lines_of(file):
            with blaming(at_row(file, number)):
                if is_results:
                    image, score, *corners = words
                    region = _region([*corners, file.stem.removeprefix(_RESULTS), repr(float(score))])
                regions.setdefault(image if is_results else file.stem, []).append(
                    region if is_results else _region(words)
                )
    return Labels([Picture(name, Scene(tuple(found))) for name, found in regions.items()], omits_empty=True)
