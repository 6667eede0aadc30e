"""A sample report, taken through all three steps by throwaway identities."""

from collections.abc import Sequence
from pathlib import Path

from app.record.records import Stored
from app.record.workspace import Workspace
from app.reports.issuing import prepare, save_pdf, sign_off
from app.reports.records import Request
from app.testing.records import Test
from app.work.worker import Worker
from engines.files import write_atomically
from engines.i18n import Language
from engines.reporting.identities import create_identity

KEY_BITS = 2048  # These keys are forgotten at once, and longer ones take seconds to make.


def issue_sample(
    workspace: Workspace,
    worker: Worker,
    tests: Sequence[Stored[Test]],
    report_file: Path,
    root_file: Path,
    languages: Sequence[Language] = ("zh", "en"),
    *,
    validate: bool = True,
) -> None:
    """Writes the report and the root certificate that vouches for its signers."""
    root = create_identity("Hengjian sample root (throwaway)", bits=KEY_BITS)
    names = ("样例编制人 Sample preparer", "样例审核人 Sample reviewer", "样例批准人 Sample approver")
    preparer, reviewer, approver = (create_identity(name, root, KEY_BITS) for name in names)
    request = Request(
        tests=tuple(test.id for test in tests),
        languages=tuple(languages),
        despite_incomplete="样例 Sample",
        is_sample=True,
    )
    number = prepare(workspace, worker, request, preparer, validate=validate).number
    sign_off(workspace, worker, number, "review", reviewer)
    save_pdf(workspace, worker, sign_off(workspace, worker, number, "approve", approver), report_file)
    write_atomically(root_file, root.certificate_pem())
