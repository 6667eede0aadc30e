"""A sample report, signed by throwaway identities."""

from collections.abc import Sequence
from pathlib import Path

from app.record.records import Stored
from app.record.workspace import Workspace
from app.reports.issuing import issue_report, save_report
from app.testing.records import Test
from app.work.worker import Worker
from engines.files import write_atomically
from engines.i18n import Language
from engines.reporting.identities import create_identity


def issue_sample(
    workspace: Workspace,
    worker: Worker,
    tests: Sequence[Stored[Test]],
    report_file: Path,
    root_file: Path,
    languages: Sequence[Language] = ("zh", "en"),
) -> None:
    """Writes the report and the root certificate that vouches for its signers."""
    root = create_identity("Hengjian sample root (throwaway)")
    signer = create_identity("Hengjian sample signer (throwaway)", root)
    save_report(workspace, issue_report(workspace, worker, tests, signer, languages, is_sample=True).value, report_file)
    write_atomically(root_file, root.certificate_pem())
