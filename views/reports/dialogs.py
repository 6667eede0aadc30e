"""Creating a signing identity, and verifying."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from app.reports.checking import verify
from app.reports.identities import create_lab_identity
from app.work.worker import Worker
from engines.errors import InputError
from engines.findings import Finding
from engines.i18n import _
from views.desk import Desk
from views.kit.fields import FormDialog, PathField, line, required

Files = tuple[Path, Path]


def identity_dialog(parent: QWidget, desk: Desk, created: Callable[[Files], object]) -> FormDialog[Files]:
    lab, person, folder = line(), line(text=desk.workspace.operator), PathField(files=None, folders=True)
    password, repeated = line(secret=True), line(secret=True)

    def prepare() -> Callable[[Worker], Files]:
        if password.text() != repeated.text():
            raise InputError(_("The two passwords differ."))
        arguments = (folder.path(), required(lab), required(person), password.text())
        return lambda worker: worker.call(create_lab_identity, *arguments)

    return FormDialog(
        parent,
        desk.jobs,
        title=_("Create a signing identity"),
        explanation=_(
            "This makes your private identity file, and the root certificate with which others verify your reports."
        ),
        fields=[
            (_("Lab"), lab),
            (_("Name"), person),
            (_("Save in"), folder),
            (_("Password"), password),
            (_("Password again"), repeated),
        ],
        action=_("Create"),
        prepare=prepare,
        done=created,
    )


def verify_dialog(
    parent: QWidget, desk: Desk, verified: Callable[[list[Finding]], object]
) -> FormDialog[list[Finding]]:
    subject, root = (
        PathField(files="*.pdf", folders=True),
        PathField(_("Needed for a report"), files="*.pem *.crt *.cer"),
    )
    subject.set_path(desk.workspace.folder)

    def prepare() -> Callable[[Worker], list[Finding]]:
        path, roots = subject.path(), [root.path()] if root.text() else []
        return lambda worker: worker.call(verify, path, roots)

    return FormDialog(
        parent,
        desk.jobs,
        title=_("Verify"),
        explanation=_("Check a report, or a workspace's chain and evidence."),
        fields=[(_("Report or workspace"), subject), (_("Trusted root"), root)],
        action=_("Verify"),
        prepare=prepare,
        done=verified,
    )
