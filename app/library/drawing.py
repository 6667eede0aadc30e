"""Seeded draws from a stored data set. A test with the same size and seed gets the same items."""

import msgspec
from msgspec import Struct

from app.library.records import DataVersion, Draw
from app.record.records import Stored
from app.record.workspace import Workspace
from app.testing.records import Test
from app.work.worker import Worker
from engines.datasets.sampling import draw
from engines.errors import InputError
from engines.evidence import EvidenceStore
from engines.i18n import _


class Drawn(Struct, frozen=True):
    """A draw that was made in the library, or by tests."""

    size: int
    seed: int
    tests: list[int]  # by number
    ids: str = ""  # the evidence file that lists them
    items: str = ""  # or the one that holds the items, for a test's

    @property
    def message(self) -> str:
        text = _("{count} items, seed {seed}", count=self.size, seed=self.seed)
        return f"{text} · {_('Test {number}', number=', '.join(map(str, self.tests)))}" if self.tests else text


def _draw_ids(store: EvidenceStore, sha256: str, size: int, seed: int) -> bytes:
    return msgspec.json.encode([item.id for item in draw(store.get_items(sha256), size, seed)])


def make_draw(workspace: Workspace, worker: Worker, data: Stored[DataVersion], size: int, seed: int) -> Drawn:
    if not 1 <= size <= data.value.size:
        raise InputError(
            _("A draw from “{name}” can have 1 to {count} items.", name=data.value.label, count=data.value.size)
        )
    ids = workspace.evidence.put(worker.call(_draw_ids, workspace.evidence, data.value.sha256, size, seed))
    with workspace.change("draw items") as change:
        change.add_evidence([ids])
        if (made := Draw(size=size, seed=seed, ids=ids)) not in [each.value for each in workspace.all(Draw, data.id)]:
            change.add(made, data.id)
    return Drawn(size, seed, [], ids=ids)


def draws_of(workspace: Workspace, data_id: int) -> list[Drawn]:
    draws = [Drawn(each.value.size, each.value.seed, [], ids=each.value.ids) for each in workspace.all(Draw, data_id)]
    by_items: dict[str, Drawn] = {}
    for test in (stored.value for stored in workspace.all(Test) if stored.value.data == data_id):
        by_items.setdefault(test.items, Drawn(test.item_count, test.seed, [], items=test.items)).tests.append(
            test.number
        )
    return [*draws, *by_items.values()]


def drawn_ids(store: EvidenceStore, drawn: Drawn) -> list[str]:
    if drawn.ids:
        return msgspec.json.decode(store.get(drawn.ids), type=list[str])
    return [item.id for item in store.get_items(drawn.items)]
