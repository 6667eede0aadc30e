"""From what the user asked for to a test in the record: the one that exists, or a new one."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from app.record.records import Stored
from app.record.workspace import Workspace
from app.testing.records import DataVersion, Test
from app.work.worker import Worker
from engines.datasets.items import Item
from engines.datasets.loading import load_dataset
from engines.datasets.media import open_image
from engines.datasets.predictions import load_predictions
from engines.datasets.sampling import draw
from engines.evaluation.method import asking_method, marking_method
from engines.evidence import EvidenceStore, media_hashes, portable
from engines.models import sources
from engines.models.interface import ModelIdentity, ModelSource
from engines.settings import Settings, with_delivery_of
from engines.standards.catalogue import find_task
from engines.standards.deviations import shortfalls


class Order(Struct, frozen=True, kw_only=True):
    task: str
    data: Path
    model: ModelSource
    settings: Settings = Settings()
    runs: int = 3
    sample: int | None = None
    seed: int = 0  # The same for every model unless it is changed, so that they get the same draw.
    again: bool = False
    is_synthetic: bool = False


def _check_images(item: Item) -> None:
    for file in item.media:
        if file.kind == "image":
            open_image(file.path, file.path)


def _draft(order: Order, store: EvidenceStore) -> tuple[DataVersion, Test, list[str]]:
    """Everything is checked before anything is stored. Also returns the evidence files that were written."""
    task = find_task(order.task)
    is_imported = order.model.kind == sources.IMPORTED
    traits = None if is_imported else sources.driver_of(order.model).traits(order.model)
    dataset = load_dataset(order.data, task, order.settings)
    items = draw(dataset.items, order.sample, order.seed)
    if traits:
        method, deviations = asking_method(task, dataset, items, order.settings, traits, order.seed)
    else:
        method, deviations = marking_method(task, dataset, order.settings)
    imported = load_predictions(Path(order.model.location), dataset, task, order.settings) if is_imported else []
    runs = len(imported) or order.runs
    with ThreadPoolExecutor() as threads:
        list(threads.map(_check_images, [item for item in (*items, *method.examples) if item.media]))
    identity = sources.identify(order.model)

    pool, examples = store.put_media(dataset.items), store.put_media(method.examples)
    outputs = [dict(zip(run, portable(store.put_media(list(run.values()))), strict=True)) for run in imported]
    data = DataVersion(
        name="/".join(order.data.absolute().parts[-2:]) if order.data.is_file() else order.data.absolute().name,
        sha256=store.put_items(pool),
        size=len(pool),
        classes=dataset.classes,
        is_synthetic=order.is_synthetic,
    )
    test = Test(
        number=0,
        data=0,
        items=data.sha256 if len(items) == len(pool) else store.put_items(draw(pool, order.sample, order.seed)),
        item_count=len(items),
        seed=order.seed,
        runs=runs,
        model=identity,
        method=replace(method, examples=tuple(portable(examples))),
        deviations=(*shortfalls(task, items, len(pool), runs), *deviations),
        outputs=tuple(store.put(msgspec.json.encode(run)) for run in outputs),
    )
    media = media_hashes([*pool, *examples, *(response for run in outputs for response in run.values())])
    return data, test, [data.sha256, test.items, *test.outputs, *media]


def _check_loads(identity: ModelIdentity) -> None:
    sources.load(identity)


def _is_same_test(draft: Test, stored: Test) -> bool:
    method = replace(draft.method, settings=with_delivery_of(draft.method.settings, stored.method.settings))
    alike = replace(draft, number=stored.number, model=stored.model, method=method)
    return alike == stored and draft.model.is_same_model(stored.model)


def prepare_test(workspace: Workspace, worker: Worker, order: Order) -> Stored[Test]:
    """The same order finds the same test, unless it says `again`."""
    data, draft, evidence = worker.call(_draft, order, workspace.evidence)
    with workspace.change("add data set") as change:
        change.add_evidence(evidence)
        known = (
            stored for stored in workspace.all(DataVersion) if replace(data, name=stored.value.name) == stored.value
        )
        draft = replace(draft, data=(next(known, None) or change.add(data)).id)

    def existing() -> Stored[Test] | None:
        tests = [] if order.again else reversed(workspace.all(Test))
        return next((test for test in tests if _is_same_test(draft, test.value)), None)

    if test := existing():
        return test
    if not draft.outputs:
        worker.call(_check_loads, draft.model)
    with workspace.change("add test") as change:
        return existing() or change.add(replace(draft, number=len(workspace.all(Test)) + 1))
