"""Scoring outputs that were made elsewhere. It needs no workspace."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from app.testing.exporting import write_answers
from app.testing.responses import Marked
from engines.datasets.loading import load_dataset
from engines.datasets.predictions import load_predictions
from engines.datasets.sampling import draw
from engines.evaluation.marking import mark
from engines.evaluation.method import marking_method
from engines.evaluation.result import Result
from engines.evaluation.summary import summarise
from engines.models.imported import ABSENT
from engines.settings import Settings
from engines.standards.catalogue import find_task
from engines.standards.deviations import shortfalls


@contextmanager
def _without_collection() -> Iterator[None]:
    """Items and answers make no cycles, and searching them for some takes a fifth of the time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_without_collection()
def score_outputs(
    task_name: str,
    data: Path,
    predictions: Path,
    settings: Settings,
    sample: int | None = None,
    seed: int = 0,
    answers_file: Path | None = None,
) -> Result:
    task = find_task(task_name)
    dataset = load_dataset(data, task, settings)
    all_outputs = load_predictions(predictions, dataset, task, settings)
    method, deviations = marking_method(task, dataset, settings)
    items = draw(dataset.items, sample, seed)
    runs, rows = [], []
    for run, outputs in enumerate(all_outputs, 1):
        responses = [outputs.get(item.id, ABSENT) for item in items]
        runs.append(mark(list(zip(items, responses, strict=True)), method))
        rows += [Marked(run, position, *pair) for position, pair in enumerate(zip(responses, runs[-1], strict=True))]
    deviations = [*shortfalls(task, items, len(dataset.items), len(runs)), *deviations]
    if answers_file:
        write_answers(answers_file, method, items, rows)
    return summarise(method.task, runs, deviations)
