"""From an order to the test that it describes. This is a worker's part: it reads the data, and never the record."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from app.library.finding import load_stored
from app.library.records import DataVersion
from app.library.storing import Kept, store_dataset
from app.testing.records import Test
from engines.answers.kind import Method, kind_of
from engines.datasets.columns import plain_name
from engines.datasets.duplicates import count_duplicates
from engines.datasets.items import DataSet, Item
from engines.datasets.loading import load_dataset
from engines.datasets.media import check_media
from engines.datasets.predictions import Outputs, load_predictions
from engines.errors import InputError
from engines.evaluation.method import asking_method, marking_method
from engines.evidence import EvidenceStore, media_hashes, portable
from engines.i18n import _
from engines.models import sources
from engines.models.interface import ModelIdentity, ModelSource, Response, Traits
from engines.settings import Settings
from engines.standards.catalogue import Task, find_task
from engines.standards.claims import counts_by_ability, draw_for_claims
from engines.standards.deviations import Deviation, shortfalls
from engines.terminals.workstation import as_measured

MAX_TURNS_COUNTED = 100


class Order(Struct, frozen=True, kw_only=True):
    task: str
    data: Path | DataVersion  # A path may also be a starter suite, or a name in the library.
    model: ModelSource
    settings: Settings = Settings()
    runs: int = 3
    sample: int | None = None
    by_ability: bool = False
    abilities: tuple[str, ...] = ()
    seed: int = 0  # The same for every model unless it is changed, so that they get the same draw.
    again: bool = False
    is_synthetic: bool = False


class Drafted(Struct, frozen=True, kw_only=True):
    """Tests on one draw. They lack their numbers, their data's record and their models' digests."""

    kept: Kept
    tests: tuple[Test, ...]
    evidence: list[str]
    item_counts: dict[str, int]  # by ability
    duplicates: int
    calls: tuple[int, ...]  # that each test makes to its model


def _check_columns(data: DataVersion, settings: Settings) -> None:
    for role, column in (("input", settings.input_column), ("reference", settings.reference_column)):
        if column and plain_name(column) != plain_name(data.columns.get(role, "")):
            message = _(
                "The columns of “{name}” were fixed when it was imported. Import it again to use “{column}”.",
                name=data.label,
                column=column,
            )
            raise InputError(message)


def read_draw(order: Order, store: EvidenceStore) -> tuple[DataSet, list[Item]]:
    task = find_task(order.task)
    data = order.data
    if isinstance(data, DataVersion):
        _check_columns(data, order.settings)
    dataset = load_stored(store, data) if isinstance(data, DataVersion) else load_dataset(data, task, order.settings)
    items = draw_for_claims(task, dataset.items, order.abilities, order.sample, order.seed, by_ability=order.by_ability)
    if not items:
        raise InputError(_("{path}: no item is tagged with an ability that the plan claims.", path=dataset.source))
    return dataset, items


def _traits(model: ModelSource) -> Traits | None:
    return None if model.kind == sources.IMPORTED else sources.driver_of(model).traits(model)


def method_for(order: Order, dataset: DataSet, items: Sequence[Item]) -> tuple[Method, list[Deviation]]:
    task = find_task(order.task)
    if not (traits := _traits(order.model)):
        return marking_method(task, dataset, order.settings)
    settings = order.settings
    if order.model.kind == sources.MANUAL and task.procedure and not settings.template:
        settings = replace(settings, template="{input}")  # A phone's translator takes the bare input.
    return asking_method(task, dataset, items, settings, traits, order.seed)


def _imported(order: Order, dataset: DataSet, task: Task) -> list[Outputs]:
    is_imported = order.model.kind == sources.IMPORTED
    return load_predictions(Path(order.model.location), dataset, task, order.settings) if is_imported else []


def _turns(item: Item, method: Method) -> int:
    follow_up, replies = kind_of(item, method).follow_up, [Response("")]
    while follow_up and len(replies) < MAX_TURNS_COUNTED and follow_up(item, method, replies):
        replies.append(Response(""))
    return len(replies)


def draft_tests(orders: Sequence[Order], store: EvidenceStore) -> Drafted:
    """For orders that differ only in their model. Everything is checked before anything is stored."""
    first, task = orders[0], find_task(orders[0].task)
    orders = [replace(order, model=as_measured(task, order.model)) for order in orders]
    dataset, items = read_draw(first, store)
    # A method is learnt from the whole pool, so models that are asked alike share the work.
    traits = [_traits(order.model) for order in orders]
    methods = {at: method_for(orders[at], dataset, items) for at in sorted({*map(traits.index, traits)})}
    checked = [
        (order, *methods[traits.index(own)], _imported(order, dataset, task))
        for order, own in zip(orders, traits, strict=True)
    ]
    examples = [example for _order, method, *_rest in checked for example in method.examples]
    check_media(file for item in (*items, *examples) for file in item.media)

    name = first.data.name if isinstance(first.data, DataVersion) else ""
    kept, pool = store_dataset(store, dataset, task.id, name, is_synthetic=first.is_synthetic)
    ids = {item.id for item in items}
    drawn = [item for item in pool if item.id in ids]
    drawn_file = kept.version.sha256 if len(drawn) == len(pool) else store.put_items(drawn)
    tests, calls, evidence = [], [], [drawn_file]
    for order, method, deviations, imported in checked:
        examples, runs = store.put_media(method.examples), len(imported) or order.runs
        outputs = [dict(zip(run, portable(store.put_media(list(run.values()))), strict=True)) for run in imported]
        test = Test(
            number=0,
            data=0,
            items=drawn_file,
            item_count=len(items),
            seed=order.seed,
            runs=runs,
            model=ModelIdentity(order.model),
            method=replace(method, examples=tuple(portable(examples))),
            deviations=(*shortfalls(task, items, len(pool), runs, order.abilities), *deviations),
            outputs=tuple(store.put(msgspec.json.encode(run)) for run in outputs),
        )
        tests.append(test)
        calls.append(0 if imported else runs * sum(_turns(item, method) for item in items))
        evidence += [*test.outputs, *media_hashes([*examples, *(each for run in outputs for each in run.values())])]
    return Drafted(
        kept=kept,
        tests=tuple(tests),
        evidence=evidence,
        item_counts=counts_by_ability(task, items, first.abilities),
        duplicates=count_duplicates(drawn),
        calls=tuple(calls),
    )


def identified(test: Test) -> Test:
    """Hashing a model takes seconds, so a plan that is only being checked goes without."""
    return replace(test, model=sources.identify(test.model.source))


def check_loads(identity: ModelIdentity) -> None:
    sources.load(identity)
