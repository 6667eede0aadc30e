"""HumanEval's file of samples: `task_id` and `completion`, with a line for each of a problem's samples."""

from pathlib import Path

import msgspec

from engines.datasets.items import DataSet
from engines.errors import InputError
from engines.files import format_suffix, read_text
from engines.i18n import _
from engines.models.interface import Response
from engines.settings import Settings
from engines.standards.catalogue import Task


class _Sample(msgspec.Struct):
    task_id: str | int
    completion: str
    run: int | str | None = None


def read_predictions(path: Path, dataset: DataSet, task: Task, settings: Settings) -> list[dict[str, Response]] | None:
    """A problem's nth sample is its output in run n. Any other file, faulty ones too, is left to the table reader."""
    if "code" not in task.answers or format_suffix(path) != ".jsonl" or settings.output_column:
        return None
    try:
        samples = msgspec.json.Decoder(_Sample).decode_lines(read_text(path))
    except (msgspec.DecodeError, RecursionError):
        return None
    by_id: dict[str, list[Response]] = {}
    for sample in samples:
        by_id.setdefault(str(sample.task_id), []).append(Response(sample.completion))
    if not samples or samples[0].run is not None or not by_id.keys() <= {item.id for item in dataset.items}:
        return None
    fewest, most = (choose(by_id, key=lambda name: len(by_id[name])) for choose in (min, max))
    if len(by_id[fewest]) != len(by_id[most]):
        message = _("{path}: “{id}” has fewer samples than “{other}”.", path=path, id=fewest, other=most)
        raise InputError(message)
    return [dict(zip(by_id, run, strict=True)) for run in zip(*by_id.values(), strict=True)]
