"""The evidence archive: a report with the rows and files behind it, from which every figure can be recomputed."""

import hashlib
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZipFile

import msgspec

from app.record.bundles import extract, new_bundle, open_bundle
from app.record.workspace import Workspace
from app.reports.manifest import CHUNK_BYTES, TABLES, Manifest, digests_of, member_chunks
from app.reports.register import Entry
from app.reports.results import Results, results_of
from app.work.worker import Worker
from engines.errors import InputError
from engines.files import MAX_FILE_BYTES
from engines.findings import Finding, either, some
from engines.i18n import _

REPORT, MANIFEST = "report.pdf", "manifest.json"


def write_archive(workspace: Workspace, entry: Entry, path: Path) -> None:
    """The record as it stood when the report was prepared. It holds the tested items, so it is the lab's to guard."""
    if not entry.issued:
        raise InputError(_("{number} has not been issued.", number=entry.number))
    listing = workspace.evidence.get(entry.draft.value.manifest)
    manifest, last_entry = (
        msgspec.json.decode(listing, type=Manifest),
        results_of(workspace, entry.draft.value).chain_length,
    )
    with new_bundle(path) as bundle:
        bundle.writestr(REPORT, workspace.evidence.get(entry.sha256))
        bundle.writestr(MANIFEST, listing)
        for name, digests in manifest.given_members.items():
            digest = hashlib.sha256()
            with bundle.open(name, "w", force_zip64=True) as member:
                for chunk in member_chunks(workspace, manifest, name, last_entry):
                    digest.update(chunk)
                    member.write(chunk)
            if digest.hexdigest() != digests.sha256:
                raise InputError(_("Evidence files are changed or missing: {names}", names=name))


@contextmanager
def _opened(path: Path) -> Iterator[ZipFile]:
    with open_bundle(path, Path(tempfile.gettempdir())) as bundle:
        if not {REPORT, MANIFEST} <= set(bundle.namelist()):
            raise InputError(_("{path}: this is not an evidence archive.", path=path))
        yield bundle


def report_in(path: Path) -> bytes:
    with _opened(path) as bundle:
        if bundle.getinfo(REPORT).file_size > MAX_FILE_BYTES:
            raise InputError(
                _("{path}: the file is over the limit of {size} MB.", path=path, size=MAX_FILE_BYTES >> 20)
            )
        return bundle.read(REPORT)


def _chunks(bundle: ZipFile, name: str) -> Iterator[bytes]:
    with bundle.open(name) as member:
        yield from iter(lambda: member.read(CHUNK_BYTES), b"")


def _unpack(bundle: ZipFile, manifest: Manifest, workspace: Workspace) -> None:
    """Into a scratch workspace, under the rows' own ids, so that the usual code can read them."""
    with workspace.connection() as connection:
        connection.execute("BEGIN")
        for table in TABLES:
            places = ", ".join("?" * len(connection.execute(f"SELECT * FROM {table}").description))
            with bundle.open(f"{table}.jsonl") as rows:
                connection.executemany(f"INSERT INTO {table} VALUES ({places})", map(msgspec.json.decode, rows))
        connection.commit()
    for name in manifest.given_members:
        if found := re.fullmatch("evidence/([0-9a-f]{64})", name):
            extract(bundle, name, workspace.evidence.path(found[1]))


def check_archive(path: Path, results: Results, worker: Worker) -> list[Finding]:
    """Against the results of a report whose signed bytes are intact."""
    from app.reports.recomputing import recompute

    with _opened(path) as bundle:
        if digests_of(_chunks(bundle, MANIFEST)) != results.evidence:
            return [Finding("evidence", False, _("This is not the evidence that the report names."))]
        manifest, present = msgspec.json.decode(bundle.read(MANIFEST), type=Manifest), set(bundle.namelist())
        members = manifest.given_members
        bad = [name for name in members if name not in present or digests_of(_chunks(bundle, name)) != members[name]]
        matching = either(
            "evidence",
            not bad,
            _("The evidence matches the report's SHA-256 and SM3 digests. Files: {count}.", count=len(members)),
            _("Evidence files are changed or missing: {names}", names=some(bad)),
        )
        if bad:
            return [matching]
        with tempfile.TemporaryDirectory() as scratch, Workspace(Path(scratch), "verifier") as workspace:
            _unpack(bundle, manifest, workspace)
            return [matching, *recompute(workspace, worker, results)]
