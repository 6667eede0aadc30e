"""A signed report on some tests, for tests that want to see what it says."""

import subprocess
from functools import cache

from app.reports.issuing import prepare, save_pdf, sign_off
from app.reports.lab import save_lab
from app.reports.records import Lab, Request, Signatory
from app.reports.sample import issue_sample
from engines.files import write_atomically
from engines.reporting.identities import create_identity


def pdf_text(path):
    """With single spaces. A table's cells come one after another, and may break where their lines do."""
    return " ".join(subprocess.check_output(["pdftotext", "-raw", path, "-"], text=True).split())


def report_text(workspace, worker, tests, language="en"):
    """Issues report.pdf beside the workspace, on a list of Stored[Test], and returns its text."""
    report = workspace.folder.parent / "report.pdf"
    issue_sample(workspace, worker, tests, report, report.with_name("root.pem"), [language], validate=False)
    return pdf_text(report)


PASSWORD = "correct horse"
PEOPLE = ("编制人甲", "审核人乙", "批准人丙")


@cache
def lab_keys():
    """A root and three people under it. Keys are slow to make, so a process makes them once."""
    root = create_identity("Test lab root", bits=2048)
    return root, [create_identity(name, root, 2048) for name in PEOPLE]


def set_up_lab(workspace, **details):
    """Names the lab and enrols the three people. Returns the root certificate's file."""
    folder, (root, people) = workspace.folder.parent / "keys", lab_keys()
    save_lab(workspace, Lab(**{"name": "测试实验室", "english_name": "Test lab"} | details))
    write_atomically(folder / "root.pem", root.certificate_pem())
    with workspace.change("set signatory") as change:
        for person in people:
            write_atomically(folder / f"{person.name}.p12", person.locked(PASSWORD))
            change.add(Signatory(person=person.person, file=str(folder / f"{person.name}.p12")))
    return folder / "root.pem"


def issue(workspace, worker, tests=(), **request):
    """Through all three steps. Returns the register's entry and the file."""
    preparer, reviewer, approver = lab_keys()[1]
    request = Request(**{"tests": tuple(test.id for test in tests), "languages": ("en",)} | request)
    number = prepare(workspace, worker, request, preparer, validate=False).number
    sign_off(workspace, worker, number, "review", reviewer)
    entry, path = sign_off(workspace, worker, number, "approve", approver), workspace.folder.parent / f"{number}.pdf"
    save_pdf(workspace, worker, entry, path)
    return entry, path


def faults(findings):
    return {finding.check: finding.message for finding in findings if finding.passed is False}
