from engines.datasets.items import DataSet
from engines.evaluation.marking import mark
from engines.evaluation.method import marking_method
from engines.evaluation.summary import summarise
from engines.models.interface import Response
from engines.settings import Settings
from engines.standards.catalogue import find_task


def marked(task, items, outputs, *, finish="stop", classes=(), model_classes=(), **settings):
    """The answers to `outputs`, one for each of the first items."""
    dataset = DataSet("data", tuple(items), classes)
    method, _deviations = marking_method(find_task(task), dataset, Settings(**settings), model_classes)
    return mark([(item, Response(output, finish)) for item, output in zip(items, outputs, strict=False)], method)


def scored(task, items, outputs, **options):
    return summarise(find_task(task), [marked(task, items, outputs, **options)], []).metrics
