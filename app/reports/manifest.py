"""A report's evidence: the rows and files behind its numbers, and no other client's."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import msgspec
from cryptography.hazmat.primitives import hashes
from msgspec import Struct

from app.commissions.records import Commission
from app.library.records import DataVersion, Provenance
from app.rating.records import Panel
from app.record.change import as_json
from app.record.records import Stored
from app.record.workspace import Workspace
from app.reports.results import Digests
from app.testing.records import Opinion, Test
from engines.errors import InputError
from engines.evidence import media_hashes
from engines.i18n import _

FORMAT_VERSION = 1
CHUNK_BYTES = 1 << 20

_IN = "IN (SELECT value FROM json_each(:{}))"
_RECORDS = f"FROM records WHERE id {_IN.format('records')}"
_RESPONSES = f"FROM responses WHERE test {_IN.format('tests')} AND entry <= :last"
_ANSWERS = f"FROM answers WHERE response IN (SELECT id {_RESPONSES}) AND entry <= :last"
_AUDIT = (
    f"FROM audit WHERE id IN (SELECT entry {_RECORDS} UNION SELECT entry {_RESPONSES} UNION SELECT entry {_ANSWERS})"
)
TABLES = {"audit": _AUDIT, "records": _RECORDS, "responses": _RESPONSES, "answers": _ANSWERS}


class Manifest(Struct, frozen=True, kw_only=True):
    version: int = FORMAT_VERSION
    tests: list[int]
    records: list[int]
    members: dict[str, Digests] = {}  # by name in the archive: `TABLE.jsonl` or `evidence/SHA256`
    withheld: list[str] = []  # members that no export may hold, such as faces

    @property
    def given_members(self) -> dict[str, Digests]:
        withheld = set(self.withheld)
        return {name: digests for name, digests in self.members.items() if name not in withheld}


def digests_of(chunks: Iterable[bytes]) -> Digests:
    sha256, sm3 = hashlib.sha256(), hashes.Hash(hashes.SM3())
    for chunk in chunks:
        sha256.update(chunk)
        sm3.update(chunk)
    return Digests(sha256.hexdigest(), sm3.finalize().hex())


def member_chunks(workspace: Workspace, manifest: Manifest, name: str, last_entry: int) -> Iterator[bytes]:
    """Rows are only added, so those up to an entry read the same for ever."""
    if name.startswith("evidence/"):
        with workspace.evidence.path(name.removeprefix("evidence/")).open("rb") as file:
            yield from iter(lambda: file.read(CHUNK_BYTES), b"")
        return
    parameters = {"records": as_json(manifest.records), "tests": as_json(manifest.tests), "last": last_entry}
    with workspace.connection() as connection:
        rows = connection.execute(f"SELECT * {TABLES[name.removesuffix('.jsonl')]} ORDER BY id", parameters)
        while batch := rows.fetchmany(500):
            yield msgspec.json.Encoder().encode_lines(batch)


def _record_ids(workspace: Workspace, tests: Sequence[Stored[Test]]) -> list[int]:
    panels = {opinion.value.panel for test in tests for opinion in workspace.all(Opinion, test.id)}
    families = workspace.query(
        "WITH RECURSIVE family(id) AS (SELECT value FROM json_each(?) "
        "UNION SELECT records.id FROM records JOIN family ON parent = family.id) SELECT id FROM family",
        [as_json([*panels, *(test.id for test in tests)])],
    )
    ancestors = workspace.query(
        "WITH RECURSIVE line(id) AS (SELECT value FROM json_each(?) "
        "UNION SELECT parent FROM records JOIN line USING (id) WHERE parent IS NOT NULL) SELECT id FROM line",
        [as_json([record_id for test in tests for record_id in (test.id, test.value.data)])],
    )
    details = [stored.id for (parent,) in ancestors for stored in workspace.all(Provenance, parent)]
    details += [stored.id for (parent,) in ancestors for stored in workspace.all(Commission, parent)]
    details += [test_id for panel in panels for test_id in workspace.get(Panel, panel).value.tests]
    return sorted({*details, *(record_id for (record_id,) in (*families, *ancestors))})


def _files(workspace: Workspace, tests: Sequence[Stored[Test]], manifest: Manifest, last_entry: int) -> list[str]:
    """Those that its rows name, and the tested items' media. The pool's other items stay secret."""
    named: set[str] = set()
    for name in ("records.jsonl", "responses.jsonl"):
        for chunk in member_chunks(workspace, manifest, name, last_entry):
            named.update(each.decode() for each in re.findall(rb'"([0-9a-f]{64})\\"', chunk))
    named -= {workspace.get(DataVersion, test.value.data).value.sha256 for test in tests}
    for items in {test.value.items for test in tests}:
        named.update([items, *media_hashes(workspace.evidence.get_items(items))])
    query = "SELECT sha256 FROM evidence WHERE sha256 IN (SELECT value FROM json_each(?)) ORDER BY sha256"
    return [f"evidence/{sha256}" for (sha256,) in workspace.query(query, [as_json(named)])]


def _withheld(workspace: Workspace, tests: Sequence[Stored[Test]]) -> list[str]:
    hidden = [test.value for test in tests if test.value.method.task.hides_images]
    items = [item for test in hidden for item in (*workspace.evidence.get_items(test.items), *test.method.examples)]
    return sorted({f"evidence/{sha256}" for sha256 in media_hashes(items)})


def manifest_of(workspace: Workspace, tests: Sequence[Stored[Test]]) -> bytes:
    """As the record stands now. Every file is read, so a damaged one stops the report."""
    manifest = Manifest(tests=sorted(test.id for test in tests), records=_record_ids(workspace, tests))
    last_entry = workspace.chain_head()[0]
    names = [*(f"{table}.jsonl" for table in TABLES), *_files(workspace, tests, manifest, last_entry)]
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda name: digests_of(member_chunks(workspace, manifest, name, last_entry)), names)
        members = dict(zip(names, found, strict=True))
    for name, digests in members.items():
        if name.startswith("evidence/") and name != f"evidence/{digests.sha256}":
            path = workspace.evidence.path(name.removeprefix("evidence/"))
            raise InputError(_("{path}: this evidence file has been changed.", path=path))
    return msgspec.json.encode(msgspec.structs.replace(manifest, members=members, withheld=_withheld(workspace, tests)))
