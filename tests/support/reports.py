"""A signed report on some tests, for tests that want to see what it says."""

import subprocess

from app.reports.sample import issue_sample


def pdf_text(path):
    """With single spaces. A table's cells come one after another, and may break where their lines do."""
    return " ".join(subprocess.check_output(["pdftotext", "-raw", path, "-"], text=True).split())


def report_text(workspace, worker, tests, language="en"):
    """Issues report.pdf beside the workspace, on a list of Stored[Test], and returns its text."""
    report = workspace.folder.parent / "report.pdf"
    issue_sample(workspace, worker, tests, report, report.with_name("root.pem"), [language], validate=False)
    return pdf_text(report)
