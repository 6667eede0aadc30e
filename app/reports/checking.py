"""Verifying a report or a workspace."""

from collections.abc import Sequence
from pathlib import Path

from app.record.verification import verify_workspace
from app.record.workspace import DATABASE
from engines.findings import Finding


def verify(path: Path, trusted_roots: Sequence[Path] = ()) -> list[Finding]:
    if path.is_dir() or path.name == DATABASE:
        return verify_workspace(path if path.is_dir() else path.parent)
    from engines.reporting.verification import verify_report

    return verify_report(path, trusted_roots)
