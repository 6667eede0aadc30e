"""A workspace as one ZIP file, and back."""

import re
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from app.record.bundles import extract, new_bundle, open_bundle
from app.record.verification import verify_workspace
from app.record.workspace import DATABASE, Workspace
from engines.errors import InputError
from engines.evidence import EvidenceStore
from engines.findings import Finding
from engines.i18n import _


def back_up(workspace: Workspace, path: Path) -> list[Finding]:
    """Work may go on meanwhile. A damaged workspace is still copied; the findings tell of it."""
    with new_bundle(path) as bundle, tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        with workspace.connection() as source, closing(sqlite3.connect(Path(scratch) / DATABASE)) as copy:
            source.backup(copy)
            hashes = [sha256 for (sha256,) in copy.execute("SELECT sha256 FROM evidence")]
        bundle.write(Path(scratch) / DATABASE, DATABASE)
        for sha256 in hashes:
            if workspace.evidence.path(sha256).is_file():
                bundle.write(workspace.evidence.path(sha256), f"evidence/{sha256}", compresslevel=0)
    return verify_workspace(workspace.folder)


def restore(path: Path, folder: Path) -> list[Finding]:
    """Only into a new or empty folder, which appears whole or not at all."""
    if folder.exists() and any(folder.iterdir()):
        raise InputError(_("{path} exists already. Choose another folder.", path=folder))
    folder = folder.absolute()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open_bundle(path, folder.parent) as bundle, tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        if DATABASE not in bundle.namelist():
            raise InputError(_("{path}: this is not a backup of a workspace.", path=path))
        draft = Path(scratch) / "workspace"
        extract(bundle, DATABASE, draft / DATABASE)
        for name in bundle.namelist():
            if found := re.fullmatch("evidence/([0-9a-f]{64})", name):
                extract(bundle, name, EvidenceStore(draft / "evidence").path(found[1]))
        findings = verify_workspace(draft)
        if folder.exists():
            folder.rmdir()
        draft.rename(folder)
    return findings
